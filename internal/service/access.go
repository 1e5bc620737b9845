package service

import (
	"context"
	"errors"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/store"
)

// Admit refuses an actor who may not call the operation on any artifact.
// Transports call it before reading a body.
func Admit(spec api.Spec, actor artifact.Actor) error {
	forbid := func(why string) *artifact.Error { return artifact.Errorf(artifact.CodeForbidden, "%s", why) }
	switch {
	case actor.Plugin != "" && closedToPlugins(spec):
		return forbid("a plugin may not do this: it concerns accounts, sharing or the server itself, or takes a person")
	case spec.Access == api.Plugin && !actor.SignedIn():
		return errSignedOut()
	case spec.Access == api.Plugin && actor.Plugin == "":
		return forbid("only a plugin may do this")
	case spec.Access == api.Anyone || spec.Role != "" && !spec.Write:
		return nil // a public artifact needs no sign-in
	case !actor.SignedIn():
		return errSignedOut()
	case actor.Guest && spec.Role == "" && spec.Access != api.Guests:
		return forbid("a guest may act only on what was shared with them")
	case spec.Access == api.Admin && !actor.Admin:
		return forbid("only an administrator may do this")
	case spec.Access == api.Browser && actor.Browser && actor.Agent:
		return forbid("only a person can do this, and this browser was signed in by an agent's link: run `publisher open` yourself")
	case spec.Access == api.Browser && !actor.Browser:
		return forbid("only a person can do this, in the viewer")
	case spec.Execute && actor.Agent:
		return forbid("an agent may not send work to its person's workers").WithHint("Ask your person to start it, or run it on this machine.")
	case spec.Worker && actor.Agent:
		return forbid("an agent may not work on its person's runs").WithHint("Ask your person to start the worker, with a token that is not an agent's.")
	case !actor.Scope.Includes(spec.Scope()):
		return artifact.Errorf(artifact.CodeForbidden, "this takes a token with the scope %s, and this one has %s", spec.Scope(), actor.Scope).
			WithHint("Make one with `publisher token create --scope %s`.", spec.Scope())
	}
	return nil
}

// admit is the one check that every operation passes.
func (c *Core) admit(ctx context.Context, spec api.Spec, actor artifact.Actor, in any) (call Call, err error) {
	call.Actor = actor
	if err := Admit(spec, actor); err != nil {
		return call, err
	}
	if err := c.pace(spec, actor); err != nil || spec.Role == "" {
		return call, err
	}
	var id string
	if target, ok := in.(interface{ ArtifactID() string }); ok {
		id = target.ArtifactID()
	}
	if call.Artifact, call.Role, err = c.Authorize(ctx, actor, id, spec.Role); err == nil && spec.History {
		err = CheckHistory(call.Artifact, call.Role)
	}
	if err == nil && spec.Write && actor.Guest && actor.User.Name == artifact.UnnamedGuest {
		err = artifact.Errorf(artifact.CodeForbidden, "a guest needs a name before changing anything").
			WithHint("Set one in the viewer, or with the operation %s.", api.NameGuest.Name)
	}
	return call, err
}

// Authorize returns the artifact and the actor's role on it, if that includes need.
// To someone with no role, an artifact looks like one that does not exist.
func (c *Core) Authorize(ctx context.Context, actor artifact.Actor, id string, need artifact.Role) (a artifact.Artifact, role artifact.Role, err error) {
	if artifact.IsID(id) {
		if a, err = c.Store.Artifact(ctx, id); err == nil {
			role, err = c.RoleOf(ctx, actor, a)
		}
	}
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
	case role.Includes(need) && role != "":
		return a, role, nil
	case !actor.SignedIn():
		err = errSignedOut()
	case role == "":
		err = NotFound(id)
	default:
		err = artifact.Errorf(artifact.CodeForbidden, "this takes the role %s, and yours is %s", need, role).
			WithHint("Ask %s, who owns it.", a.Owner.Name)
	}
	return artifact.Artifact{}, "", err
}

// RoleOf is the highest role that the actor has on an artifact by any route.
func (c *Core) RoleOf(ctx context.Context, actor artifact.Actor, a artifact.Artifact) (_ artifact.Role, err error) {
	var grants []store.Grant
	if actor.SignedIn() && actor.User.ID != a.Owner.ID {
		grants, err = c.Store.Grants(ctx, a.ID, actor.User.ID)
	}
	return RoleGiven(actor, a, grants), err
}

// RoleGiven is RoleOf for a caller who has already read the actor's grants.
func RoleGiven(actor artifact.Actor, a artifact.Artifact, grants []store.Grant) (role artifact.Role) {
	if a.Audience == artifact.AudiencePublic {
		role = artifact.RoleViewer
	}
	switch {
	case !actor.SignedIn():
		return role
	case actor.User.ID == a.Owner.ID:
		return artifact.RoleOwner
	case actor.Plugin != "":
		role = role.Or(a.Everyone).Or(actor.Everywhere)
	case !actor.Guest:
		role = role.Or(a.Everyone)
	}
	for _, g := range grants {
		if g.Expires.IsZero() || time.Now().Before(g.Expires) {
			role = role.Or(g.Role)
		}
	}
	return role
}

// CheckHistory refuses a role that may see only the latest version.
func CheckHistory(a artifact.Artifact, role artifact.Role) error {
	if a.OpenHistory || role.Includes(artifact.RoleEditor) {
		return nil
	}
	return artifact.Errorf(artifact.CodeForbidden, "only editors can see the other versions of artifact %s", a.ID).
		WithHint("Open the latest, or ask %s to open its history.", a.Owner.Name)
}

// Version returns a version that the role may see: for 0 the latest, and below 0 a proposal.
func (c *Core) Version(ctx context.Context, a artifact.Artifact, role artifact.Role, number int) (*store.Snapshot, error) {
	if number == 0 || number == a.Head {
		v, err := c.Store.Version(ctx, a.ID, a.Head)
		if number == 0 && errors.Is(err, store.ErrRemoved) { // a later version has just taken its place
			if now, _ := c.Store.Artifact(ctx, a.ID); now.Head > a.Head {
				return c.Version(ctx, now, role, 0)
			}
		}
		return v, err
	}
	if err := CheckHistory(a, role); err != nil {
		return nil, err
	}
	if err := c.Store.CheckKept(ctx, a.ID, number); err != nil {
		return nil, err
	}
	return c.Store.Version(ctx, a.ID, number)
}

// NotFound is the answer about an artifact that is missing, deleted or hidden.
func NotFound(id string) error {
	return artifact.Errorf(artifact.CodeNotFound, "there is no artifact %.40q that you can open", id).
		WithHint("It may have been deleted, or not be shared with you. `publisher list` shows what you can open.")
}

func errSignedOut() error {
	return artifact.Errorf(artifact.CodeUnauthorized, "you are not signed in").
		WithHint("Run `publisher login URL`, or set OFFPRINT_TOKEN.")
}
