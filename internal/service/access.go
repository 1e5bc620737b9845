package service

import (
	"context"
	"errors"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/store"
)

// Admit refuses an actor who may not call the operation on any artifact.
// Transports call it before reading a body.
func Admit(spec api.Spec, actor artifact.Actor) error {
	switch {
	case spec.Access != api.Anyone && !actor.SignedIn():
		return errSignedOut()
	case spec.Access == api.Admin && !actor.Admin:
		return artifact.Errorf(artifact.CodeForbidden, "only an administrator may do this")
	}
	return nil
}

// admit is the one check that every operation passes.
func (c *Core) admit(ctx context.Context, spec api.Spec, actor artifact.Actor, in any) (call Call, err error) {
	call.Actor = actor
	if err := Admit(spec, actor); err != nil || spec.Role == "" {
		return call, err
	}
	var id string
	if target, ok := in.(interface{ ArtifactID() string }); ok {
		id = target.ArtifactID()
	}
	call.Artifact, call.Role, err = c.Authorize(ctx, actor, id, spec.Role)
	return call, err
}

// Authorize returns the artifact and the actor's role on it, if that includes need.
// To someone with no role, an artifact looks like one that does not exist.
func (c *Core) Authorize(ctx context.Context, actor artifact.Actor, id string, need artifact.Role) (artifact.Artifact, artifact.Role, error) {
	if !actor.SignedIn() {
		return artifact.Artifact{}, "", errSignedOut()
	}
	if !artifact.IsID(id) {
		return artifact.Artifact{}, "", NotFound(id)
	}
	a, err := c.Store.Artifact(ctx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return artifact.Artifact{}, "", err
	}
	role := RoleOf(actor, a)
	switch {
	case role == "":
		return artifact.Artifact{}, "", NotFound(id)
	case !role.Includes(need):
		return artifact.Artifact{}, "", artifact.Errorf(artifact.CodeForbidden, "this takes the role %s, and yours is %s", need, role)
	}
	return a, role, nil
}

// RoleOf is the actor's role on an artifact.
func RoleOf(actor artifact.Actor, a artifact.Artifact) artifact.Role {
	if actor.SignedIn() && actor.User.ID == a.Owner.ID {
		return artifact.RoleOwner
	}
	return ""
}

// NotFound is the answer about an artifact that is missing, deleted or hidden.
func NotFound(id string) error {
	return artifact.Errorf(artifact.CodeNotFound, "there is no artifact %.40q that you can open", id).
		WithHint("It may have been deleted, or belong to someone else. `publisher list` shows yours.")
}

func errSignedOut() error {
	return artifact.Errorf(artifact.CodeUnauthorized, "you are not signed in").
		WithHint("Set OFFPRINT_TOKEN to a token from `publisher token create`.")
}
