package content

import (
	"context"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// draft returns the unsaved text that an editor's preview asks for in place of the page, if it does.
func (x *exchange) draft() (digest artifact.Digest) {
	if x.r.URL.RawQuery == "" || digest.UnmarshalText([]byte(x.r.URL.Query().Get(api.DraftQuery))) != nil {
		return artifact.Digest{}
	}
	return digest
}

// pageSource reads what a key's page is rendered from.
func (h *Handler) pageSource(ctx context.Context, key bodyKey) ([]byte, error) {
	if !key.draft.IsZero() {
		return h.core.Drafts.Get(ctx, key.artifact, key.draft)
	}
	return h.core.Blobs.Read(ctx, key.artifact, key.file)
}
