// Package accounts answers the operations on users and their credentials.
package accounts

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

const invitationLifetime = 7 * 24 * time.Hour

type handlers struct{ *service.Core }

// Register adds this area's operations to the core.
func Register(c *service.Core) {
	h := handlers{c}
	service.Handle(c, api.ServerInfo, func(context.Context, service.Call, api.None) (api.Server, error) {
		return api.Server{Level: api.Level}, nil
	})
	service.Handle(c, api.WhoAmI, func(_ context.Context, call service.Call, _ api.None) (api.Identity, error) {
		return api.Identity{Actor: call.Actor, IsAdmin: call.Actor.Admin, IsGuest: call.Actor.Guest}, nil
	})
	service.Handle(c, api.SignOut, func(ctx context.Context, call service.Call, _ api.None) (api.None, error) {
		return api.None{}, c.Store.RevokeCredential(ctx, call.Actor.Credential)
	})
	service.Handle(c, api.CreateToken, h.createToken)
	service.Handle(c, api.CreateSignInLink, h.signInLink)
	service.Handle(c, api.AddUser, h.addUser)
}

// EnsureOwner makes the server's first user, an administrator, and gives them the token.
// The user is the same on every start, whatever name a later one proposes.
func EnsureOwner(ctx context.Context, c *service.Core, name, token string) error {
	id, err := c.Store.Setting(ctx, "owner", artifact.NewID())
	if err != nil {
		return err
	}
	owner, err := c.Store.User(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		owner, err = c.Store.EnsureUser(ctx, artifact.User{ID: id, Name: cmp.Or(artifact.CleanTitle(name), "owner")}, true)
	}
	if err != nil || token == "" {
		return err
	}
	actor := artifact.Actor{User: owner, Credential: artifact.NewID(), Scope: artifact.ScopeFull}
	if err = c.Store.AddCredential(ctx, store.Credential{Actor: actor, Kind: store.KindToken, Label: "local owner"}, token); errors.Is(err, store.ErrExists) {
		return nil
	}
	return err
}

func (h handlers) createToken(ctx context.Context, call service.Call, in api.CreateTokenInput) (api.NewToken, error) {
	user := call.Actor.User
	if in.User != "" {
		named, err := h.Store.UserByName(ctx, artifact.CleanTitle(in.User))
		switch {
		case err != nil && !errors.Is(err, store.ErrNotFound):
			return api.NewToken{}, err
		case named.ID != user.ID && !call.Actor.Admin:
			return api.NewToken{}, artifact.Errorf(artifact.CodeForbidden, "only an administrator may make a token for someone else")
		case err != nil:
			return api.NewToken{}, artifact.Errorf(artifact.CodeNotFound, "there is no user %.200q", in.User).
				WithHint("Add them first, with `publisher user add`.")
		}
		user = named
	}
	token := api.NewToken{ID: artifact.NewID(), Token: service.NewSecret(), User: user}
	actor := artifact.Actor{User: user, Credential: token.ID, Agent: call.Actor.Agent, Scope: artifact.ScopeFull}
	return token, h.Store.AddCredential(ctx, store.Credential{Actor: actor, Kind: store.KindToken, Label: artifact.CleanTitle(in.Label)}, token.Token)
}

func (h handlers) signInLink(ctx context.Context, call service.Call, in api.SignInLinkInput) (api.SignInLink, error) {
	if in.Artifact != "" {
		if _, _, err := h.Authorize(ctx, call.Actor, in.Artifact, artifact.RoleViewer); err != nil {
			return api.SignInLink{}, err
		}
	}
	return h.SignInLink(call.Actor, in.Artifact, service.LinkLifetime), nil
}

// addUser makes a fresh invitation for a user who already exists.
func (h handlers) addUser(ctx context.Context, call service.Call, in api.AddUserInput) (api.AddedUser, error) {
	if in.Name != artifact.CleanTitle(in.Name) {
		return api.AddedUser{}, artifact.Errorf(artifact.CodeInvalid, "the name %q holds control characters or extra spaces", in.Name)
	}
	user, err := h.Store.EnsureUser(ctx, artifact.User{ID: artifact.NewID(), Name: in.Name}, false)
	if err != nil {
		return api.AddedUser{}, err
	}
	link := h.SignInLink(artifact.Actor{User: user, Credential: call.Actor.Credential}, "", invitationLifetime)
	return api.AddedUser{User: user, Invitation: link.URL, Expires: link.Expires}, nil
}
