// Package artifacts answers the operations that publish, read and manage artifacts and their versions.
package artifacts

import (
	"context"
	"errors"
	"strconv"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

type handlers struct{ *service.Core }

// Register adds this area's operations to the core.
func Register(c *service.Core) {
	h := handlers{c}
	service.Handle(c, api.Publish, h.publish)
	service.Handle(c, api.Rollback, h.rollback)
	service.Handle(c, api.ListArtifacts, h.list)
	service.Handle(c, api.GetArtifact, h.get)
	service.Handle(c, api.DeleteArtifact, h.delete)
	service.Handle(c, api.ListVersions, h.listVersions)
	service.Handle(c, api.GetVersion, h.getVersion)
	service.Handle(c, api.ReadFiles, h.readFiles)
	service.Handle(c, api.DiffVersions, h.diff)
	service.Handle(c, api.ListEvents, h.listEvents)
}

func (h handlers) listed(role artifact.Role, a artifact.Artifact) api.Listed {
	return api.Listed{Artifact: a, Version: a.Head, URL: h.Site.ArtifactURL(a.ID), Role: role}
}

// describe gives the content URL of the latest version.
func (h handlers) describe(role artifact.Role, a artifact.Artifact, v *store.Snapshot) api.Artifact {
	listed := h.listed(role, a)
	if listed.Title = v.Title; v.Number > 0 {
		listed.Version = v.Number
	}
	return api.Artifact{
		Listed: listed, ContentURL: h.Site.ContentURL(a.ID, 0),
		Digest: v.Digest, Entry: v.Manifest.Entry, Files: v.Files, Size: v.Size, Actor: v.Actor,
		Contract: api.Contract{Runtime: artifact.RuntimeVersion, Capabilities: v.Manifest.Capabilities, Design: v.Manifest.Design},
	}
}

// version returns the numbered version of the call's artifact, or for 0 its latest.
func (h handlers) version(ctx context.Context, call service.Call, number int) (*store.Snapshot, error) {
	return h.Version(ctx, call.Artifact, call.Role, number)
}

func (h handlers) get(ctx context.Context, call service.Call, in api.VersionInput) (api.Artifact, error) {
	v, err := h.version(ctx, call, in.Number())
	if err != nil {
		return api.Artifact{}, err
	}
	out := h.describe(call.Role, call.Artifact, v)
	out.ContentURL = h.Site.ContentURL(out.ID, in.Number())
	return out, nil
}

func (h handlers) list(ctx context.Context, call service.Call, in api.ListArtifactsInput) (api.List[api.Listed], error) {
	position := func(l api.Listed) store.Position { return store.Position{Time: l.Updated, ID: l.ID} }
	return service.Page(in.Paging, position, func(after store.Position, limit int) ([]api.Listed, error) {
		found, err := h.find(ctx, call.Actor, in, after, limit)
		items := make([]api.Listed, len(found))
		for i, a := range found {
			role, err := h.RoleOf(ctx, call.Actor, a)
			if err != nil {
				return nil, err
			}
			if items[i] = h.listed(role, a); in.Authors && role == artifact.RoleOwner {
				others, err := h.Store.VersionsNotBy(ctx, a.ID, a.Owner.ID, a.Head+1, 1)
				if err != nil {
					return nil, err
				}
				items[i].OwnWork = len(others) == 0
			}
		}
		return items, err
	})
}

func (h handlers) find(ctx context.Context, actor artifact.Actor, in api.ListArtifactsInput, after store.Position, limit int) ([]artifact.Artifact, error) {
	switch {
	case in.Name == "":
		return h.Store.Artifacts(ctx, store.ArtifactFilter{
			User: actor.User.ID, Owned: in.Scope != "shared", Granted: in.Scope != "mine", ForEveryone: in.Scope != "mine" && !actor.Guest,
			Others: in.Scope != "mine" && actor.Everywhere != "", Query: in.Query, After: after, Limit: limit,
		})
	case in.Scope == "shared" || artifact.CheckName(in.Name) != nil:
		return nil, nil
	}
	a, err := h.Store.ArtifactByName(ctx, actor.User.ID, in.Name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return []artifact.Artifact{a}, err
}

func (h handlers) delete(ctx context.Context, _ service.Call, in api.Target) (api.None, error) {
	err := h.Store.DeleteArtifact(ctx, in.Artifact)
	if errors.Is(err, store.ErrNotFound) {
		err = service.NotFound(in.Artifact)
	}
	return api.None{}, err
}

func (h handlers) listEvents(ctx context.Context, call service.Call, in api.ListEventsInput) (api.List[api.Event], error) {
	size := api.Paging{Limit: in.Limit}.Size()
	events, err := h.Store.Events(ctx, call.Artifact.ID, in.Since, size+1)
	if len(events) > size {
		return api.List[api.Event]{Items: events[:size], NextCursor: strconv.FormatInt(events[size-1].Seq, 10)}, err
	}
	return api.List[api.Event]{Items: events}, err
}
