package comments

import (
	"context"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

func (h handlers) read(ctx context.Context, call service.Call, in api.ReadMessagesInput) (api.List[api.Message], error) {
	t, err := h.get(ctx, call, in.ThreadInput)
	if err != nil {
		return api.List[api.Message]{}, err
	}
	position := func(m api.Message) store.Position { return store.Position{Time: m.Created, ID: m.ID} }
	return service.Page(in.Paging, position, func(after store.Position, limit int) ([]api.Message, error) {
		rest := slices.DeleteFunc(t.Messages, func(m api.Message) bool {
			return m.Created.Before(after.Time) || m.Created.Equal(after.Time) && m.ID <= after.ID
		})
		return rest[:min(limit, len(rest))], nil
	})
}

func (h handlers) participants(ctx context.Context, call service.Call, in api.ThreadInput) (out api.List[api.Member], err error) {
	t, err := h.withRoles(ctx, call, in)
	for _, m := range t.Messages {
		member := api.Member{ID: m.AuthorID, Name: m.Author, Kind: m.Kind, Role: t.Roles[m.AuthorID]}
		if m.Imported {
			member.ID, member.Role = "", "" // they are the importer's
		}
		if !slices.Contains(out.Items, member) {
			out.Items = append(out.Items, member)
		}
	}
	return out, err
}

func (h handlers) members(ctx context.Context, call service.Call, in api.Target) (out api.List[api.Member], err error) {
	if err := h.checkReader(ctx, call); err != nil {
		return out, err
	}
	people, err := h.Store.Collaborators(ctx, in.Artifact, artifact.RoleViewer)
	if err != nil {
		return out, err
	}
	plugins, err := h.Store.Plugins(ctx)
	if err != nil {
		return out, err
	}
	grants, err := h.Store.NamedGrants(ctx, in.Artifact)
	if err != nil {
		return out, err
	}
	for _, u := range people {
		who := store.AmongPlugins(artifact.Actor{User: u}, plugins)
		role := service.RoleGiven(who, call.Artifact, grants[u.ID])
		out.Items = append(out.Items, api.Member{ID: u.ID, Name: u.Name, Kind: api.KindOf(who), Role: role})
		if who.Plugin == "" {
			who.Agent = true
			out.Items = append(out.Items, api.Member{ID: u.ID, Name: who.String(), Kind: api.AuthorAgent, Role: role})
		}
	}
	return out, nil
}
