package service

import (
	"context"
	"errors"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cache"
	"github.com/offprint-dev/offprint/internal/store"
)

// Drafts holds the unsaved text that editors are previewing. It does not last: a browser keeps its own draft.
type Drafts struct {
	store *store.Store
	held  *cache.Cache[draftKey, []byte]
}

type draftKey struct {
	artifact string
	digest   artifact.Digest
}

func newDrafts(s *store.Store) Drafts {
	return Drafts{s, cache.New[draftKey](20*artifact.MiB, func(text []byte) int64 { return int64(cap(text)) + 1024 })}
}

// Hold keeps text until newer drafts crowd it out, and returns its name.
func (d Drafts) Hold(ctx context.Context, call Call, text []byte) (artifact.Digest, error) {
	id, digest := call.Artifact.ID, artifact.Sum(text)
	d.held.Put(draftKey{id, digest}, text)
	return digest, d.store.ShareDraft(ctx, id, call.Actor.User.ID, digest, text)
}

// Get returns text that is still held.
func (d Drafts) Get(ctx context.Context, id string, digest artifact.Digest) ([]byte, error) {
	return d.held.Get(ctx, draftKey{id, digest}, func(ctx context.Context) ([]byte, error) {
		if text, err := d.store.Draft(ctx, id, digest); !errors.Is(err, store.ErrNotFound) {
			return text, err
		}
		return nil, artifact.Errorf(artifact.CodeNotFound, "this preview has expired").WithHint("Type to see it again.")
	})
}
