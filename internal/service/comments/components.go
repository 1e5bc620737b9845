package comments

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/design"
)

// project holds what a design project has to comment on: each component by its
// name in lower case, and each preview by that and its id.
type project map[[2]string]part

type part struct{ component, file string }

func (v version) project(ctx context.Context) (project, error) {
	return v.projects.Get(ctx, v.digest, func(ctx context.Context) (project, error) {
		p := project{}
		f, ok := v.Find(design.CatalogPath)
		if !ok {
			return p, nil
		}
		data, err := v.core.Blobs.Read(ctx, v.id, f)
		if err != nil {
			return nil, err
		}
		var catalog design.Catalog
		_ = json.Unmarshal(data, &catalog) // a file of that name which is no catalog has no components
		for _, c := range catalog.Components {
			name, whole := strings.ToLower(c.Name), part{component: c.Name, file: c.Source}
			for _, shot := range c.Shots {
				whole.file = cmp.Or(whole.file, shot.Source)
				preview := part{c.Name, cmp.Or(shot.Source, c.Source)}
				id := strings.TrimSuffix(shot.ID, "@"+shot.Variant)
				p[[2]string{name, id}], p[[2]string{"", id}] = preview, preview
			}
			p[[2]string{name, ""}] = whole
		}
		return p, nil
	})
}

func (p project) find(a api.Anchor) (part, bool) {
	found, ok := p[[2]string{strings.ToLower(a.Component), a.Preview}]
	return found, ok
}

func (v version) componentOrigin(ctx context.Context, a api.Anchor) (api.Origin, error) {
	p, err := v.project(ctx)
	if err != nil {
		return api.Origin{}, err
	}
	found, ok := p.find(a)
	if !ok {
		return api.Origin{}, artifact.Errorf(artifact.CodeInvalid, "there is no component or preview %q in this version", strings.TrimSpace(a.Component+" "+a.Preview)).
			WithHint("A design project lists its components and their previews in %s.", design.CatalogPath)
	}
	return api.Origin{Anchor: api.Anchor{Component: found.component, Preview: a.Preview, Quote: a.Quote}}, nil
}

func (v version) placeComponent(ctx context.Context, t *api.Thread) error {
	p, err := v.project(ctx)
	found, ok := p.find(t.Anchor)
	t.File, t.Outdated = found.file, !ok
	return err
}
