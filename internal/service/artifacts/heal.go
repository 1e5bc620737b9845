package artifacts

import (
	"context"
	"errors"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/store"
)

// unchanged answers a publish of what the head already is. If any of its files are marked as corrupt, it takes their bytes again.
func (p *publication) unchanged(ctx context.Context, t target) (api.Published, error) {
	out := p.published(t, api.Unchanged, t.artifact, t.head)
	missing, err := p.missing(ctx, t)
	switch {
	case err != nil:
		return api.Published{}, err
	case len(missing) == 0 || p.in.DryRun:
		out.Missing = missing
		return out, p.confirmSync(ctx, t)
	case !p.sendsAll(missing):
		out.Status, out.Missing = api.Incomplete, missing
		return out, nil
	}
	if err := p.receive(ctx); err != nil {
		return api.Published{}, err
	}
	// First, since it can lose a race, and no try may follow one that named the pack.
	if err := p.confirmSync(ctx, t); err != nil {
		return api.Published{}, err
	}
	if err = p.Store.Heal(ctx, t.artifact.ID, p.pack); errors.Is(err, store.ErrNotFound) {
		return api.Published{}, store.ErrMoved
	}
	p.referenced = true
	return out, err
}
