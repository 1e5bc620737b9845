package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/store"
)

// Call is an authorised call of an operation.
type Call struct {
	Actor artifact.Actor
	// Artifact and Role are set when the operation declares a role.
	Artifact artifact.Artifact
	Role     artifact.Role
}

// Handler is an operation as transports see it.
type Handler struct {
	api.Spec
	In, Out reflect.Type
	// Uploads says that bytes may follow the input.
	Uploads bool
	// Run checks JSON input, authorises and runs the operation.
	Run func(ctx context.Context, actor artifact.Actor, input []byte, upload io.Reader) (any, error)

	typed any // func(context.Context, artifact.Actor, In) (Out, error)
}

type uploader interface{ Stream() *api.Upload }

// Handle sets the function that answers an operation.
func Handle[In, Out any](c *Core, op api.Op[In, Out], fn func(context.Context, Call, In) (Out, error)) {
	fn = audited(c, op.Spec, fn)
	typed := func(ctx context.Context, actor artifact.Actor, in In) (out Out, err error) {
		if named, ok := any(&in).(api.Aimed); ok && op.Role != "" {
			if err := c.retarget(ctx, actor, named.Aim()); err != nil {
				return out, err
			}
		}
		call, err := c.admit(ctx, op.Spec, actor, in)
		if err != nil {
			return out, err
		}
		return fn(store.By(ctx, actor), call, in)
	}
	h := &Handler{Spec: op.Spec, In: reflect.TypeFor[In](), Out: reflect.TypeFor[Out](), typed: typed}
	_, h.Uploads = any(new(In)).(uploader)
	h.Run = func(ctx context.Context, actor artifact.Actor, input []byte, upload io.Reader) (any, error) {
		// An upload's input is a large manifest with checks of its own, not worth parsing twice.
		if !h.Uploads {
			if err := c.schemas.validate(h.In, input); err != nil {
				return nil, err
			}
		}
		var in In
		if err := json.Unmarshal(input, &in); err != nil {
			return nil, invalidJSON(err)
		}
		if u, ok := any(&in).(uploader); ok {
			u.Stream().Body = upload
		}
		return typed(ctx, actor, in)
	}
	c.handlers[op.Name] = h
}

// retarget puts an id in place of the actor's own name for an artifact, which saves a client the trip to look that up.
// What has the form of an id is never a name here: a client that gets an answer goes on to use it as the id.
func (c *Core) retarget(ctx context.Context, actor artifact.Actor, target *api.Target) error {
	if !actor.SignedIn() || artifact.IsID(target.Artifact) || artifact.CheckName(target.Artifact) != nil {
		return nil
	}
	a, err := c.Store.ArtifactByName(ctx, actor.User.ID, target.Artifact)
	if errors.Is(err, store.ErrNotFound) {
		return nil // admit refuses it, as it does any unknown artifact
	}
	target.Artifact = a.ID
	return err
}

// Handler returns the operation of that name, or nil.
func (c *Core) Handler(name string) *Handler { return c.handlers[name] }

// Invoke authorises and runs an operation in this process.
func Invoke[In, Out any](ctx context.Context, c *Core, actor artifact.Actor, op api.Op[In, Out], in In) (out Out, err error) {
	if h := c.handlers[op.Name]; h != nil {
		if run, ok := h.typed.(func(context.Context, artifact.Actor, In) (Out, error)); ok {
			return run(ctx, actor, in)
		}
	}
	return out, fmt.Errorf("the operation %s has no handler", op.Name)
}
