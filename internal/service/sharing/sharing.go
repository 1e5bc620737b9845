// Package sharing answers the operations on who can open an artifact: named
// people, everyone signed in, secret links and their guests, and the public.
package sharing

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/service/decisions"
	"github.com/offprint-dev/offprint/internal/site"
	"github.com/offprint-dev/offprint/internal/store"
)

const maxNameLength = 200

type handlers struct {
	*service.Core
	requests *service.Limiter
}

// Register adds this area's operations to the core.
func Register(c *service.Core) {
	h := handlers{c, service.NewLimiter("requests for access", 0.1, 20)}
	service.Handle(c, api.GetSharing, func(ctx context.Context, _ service.Call, in api.Target) (api.Sharing, error) {
		return h.after(ctx, in.Artifact, nil)
	})
	service.Handle(c, api.SetHistory, func(ctx context.Context, _ service.Call, in api.HistoryInput) (api.Sharing, error) {
		return h.after(ctx, in.Artifact, c.Store.SetHistory(ctx, in.Artifact, in.Open))
	})
	service.Handle(c, api.Share, h.share)
	service.Handle(c, api.Unshare, h.unshare)
	service.Handle(c, api.RequestAccess, h.request)
	service.Handle(c, api.OpenLink, func(ctx context.Context, call service.Call, in api.OpenLinkInput) (api.Target, error) {
		id, err := Follow(ctx, c, call.Actor, in.Secret)
		return api.Target{Artifact: id}, err
	})
	service.Handle(c, api.NameGuest, h.nameGuest)
}

// after describes an artifact's sharing, unless the change to it failed.
func (h handlers) after(ctx context.Context, id string, err error) (out api.Sharing, _ error) {
	if err == nil {
		out, err = h.Store.Sharing(ctx, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = service.NotFound(id)
	}
	out.URL, out.Loopback = h.Site.ArtifactURL(id), site.IsLoopback(h.Site.Viewer.Hostname())
	return out, err
}

func (h handlers) share(ctx context.Context, call service.Call, in api.ShareInput) (out api.Sharing, err error) {
	if err := checkShare(in); err != nil {
		return out, err
	}
	if in.People, err = cleanNames(in.People); err != nil {
		return out, err
	}
	for _, name := range in.People {
		if err := artifact.CheckUserName(name); err != nil {
			return out, err
		}
	}
	grant := store.Grant{Role: cmp.Or(in.Role, artifact.RoleCommenter)}
	link, secret := store.Link{ID: artifact.NewID(), Artifact: in.Artifact, Grant: grant}, strings.ToLower(rand.Text())
	if in.ExpiresIn > 0 {
		link.Expires = time.Now().Add(time.Duration(in.ExpiresIn) * time.Second)
	}
	out, err = h.after(ctx, in.Artifact, h.Store.Share(ctx, call.Actor, in, link, secret))
	if err == nil && len(in.People) > 0 {
		decisions.Ask(ctx, h.Core, in.Artifact, call.Actor)
	}
	if in.Link {
		out.Link = h.Site.URL(site.LinkPath + secret)
		out.URL, out.LinkID = out.Link, link.ID
	}
	return out, err
}

func checkShare(in api.ShareInput) error {
	switch {
	case len(in.People) == 0 && !in.Everyone && !in.Public && !in.Link:
		return artifact.Errorf(artifact.CodeUsage, "no one is named to share with").WithHint("Give people, everyone, link or public.")
	case in.Public && in.Role != "" && in.Role != artifact.RoleViewer:
		return artifact.Errorf(artifact.CodeInvalid, "the public can only view, and cannot be given the role %s", in.Role).
			WithHint("A secret link (--link) lets outsiders comment.")
	case in.Link && in.Role == artifact.RoleEditor:
		return artifact.Errorf(artifact.CodeInvalid, "a secret link can give the role viewer or commenter, not editor").
			WithHint("Name each editor with --with.")
	case in.ExpiresIn != 0 && (!in.Link || len(in.People) > 0 || in.Everyone || in.Public):
		return artifact.Errorf(artifact.CodeUsage, "only a secret link can expire").WithHint("Give --expires with --link alone.")
	}
	return nil
}

func (h handlers) unshare(ctx context.Context, _ service.Call, in api.UnshareInput) (out api.Sharing, err error) {
	if len(in.People)+len(in.Links)+len(in.Requests) == 0 && !in.Everyone && !in.Public && !in.AllLinks && !in.All {
		return out, artifact.Errorf(artifact.CodeUsage, "no one is named to take access from").WithHint("Give people, everyone, links, public or all.")
	}
	if in.People, err = cleanNames(in.People); err != nil {
		return out, err
	}
	if in.Requests, err = cleanNames(in.Requests); err != nil {
		return out, err
	}
	return h.after(ctx, in.Artifact, h.Store.Unshare(ctx, in))
}

// cleanNames trims names and drops repeats. It refuses what no user could be called.
func cleanNames(names []string) (clean []string, _ error) {
	for _, name := range names {
		name = strings.TrimSpace(name)
		if name == "" || len([]rune(name)) > maxNameLength || name != artifact.CleanTitle(name) {
			return nil, artifact.Errorf(artifact.CodeInvalid, "%.80q cannot be a user's name", name).
				WithHint("Give a name or an email address of 1 to %d characters, with no control characters or double spaces.", maxNameLength)
		}
		if strings.Count(name, "@") > 1 && strings.ContainsAny(name, ",; ") {
			return nil, artifact.Errorf(artifact.CodeInvalid, "%.80q is more than one address", name).WithHint("Give --with once for each person.")
		}
		if !slices.ContainsFunc(clean, func(other string) bool { return strings.EqualFold(name, other) }) {
			clean = append(clean, name)
		}
	}
	return clean, nil
}

// request answers alike whether or not the artifact exists.
func (h handlers) request(ctx context.Context, call service.Call, in api.RequestAccessInput) (none api.None, _ error) {
	if err := h.requests.Allow(call.Actor.User.ID); err != nil || !artifact.IsID(in.Artifact) {
		return none, err
	}
	wanted := cmp.Or(in.Role, artifact.RoleCommenter)
	var held artifact.Role
	a, err := h.Store.Artifact(ctx, in.Artifact)
	if err == nil {
		held, err = h.RoleOf(ctx, call.Actor, a)
	}
	if err == nil && !held.Includes(wanted) {
		err = h.Store.RequestAccess(ctx, call.Actor, a, wanted)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return none, err
}
