package service

import (
	"context"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cache"
)

// Drafts holds the unsaved text that editors are previewing. It is never stored: a browser keeps its own draft.
type Drafts struct {
	held *cache.Cache[draftKey, []byte]
}

type draftKey struct {
	artifact string
	digest   artifact.Digest
}

func newDrafts() Drafts {
	return Drafts{cache.New[draftKey](20*artifact.MiB, func(text []byte) int64 { return int64(cap(text)) + 1024 })}
}

// Hold keeps text until newer drafts crowd it out, and returns its name.
func (d Drafts) Hold(id string, text []byte) artifact.Digest {
	digest := artifact.Sum(text)
	d.held.Put(draftKey{id, digest}, text)
	return digest
}

// Get returns text that is still held.
func (d Drafts) Get(ctx context.Context, id string, digest artifact.Digest) ([]byte, error) {
	return d.held.Get(ctx, draftKey{id, digest}, func(context.Context) ([]byte, error) {
		return nil, artifact.Errorf(artifact.CodeNotFound, "this preview has expired").WithHint("Type to see it again.")
	})
}
