package documents

import (
	"context"
	"errors"
	"fmt"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/document"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

// Limits on all of an artifact's collections together.
const (
	maxDocuments = 500_000
	maxBytes     = 512 * artifact.MiB
)

func (h handlers) set(ctx context.Context, call service.Call, in api.SetDocumentInput) (api.Document, error) {
	data, err := document.Compact(in.Data)
	if err != nil {
		return api.Document{}, err
	}
	return h.change(ctx, call, in.ChangeDocumentInput, data)
}

func (h handlers) delete(ctx context.Context, call service.Call, in api.ChangeDocumentInput) (api.None, error) {
	_, err := h.change(ctx, call, in, nil)
	return api.None{}, err
}

// change sets a document or, with no data, deletes it.
func (h handlers) change(ctx context.Context, call service.Call, in api.ChangeDocumentInput, data []byte) (api.Document, error) {
	rule, err := h.open(ctx, call, in.Collection, in.ID)
	if err != nil {
		return api.Document{}, err
	}
	editor := call.Role.Includes(artifact.RoleEditor)
	if rule == artifact.RuleEditors && !editor {
		return api.Document{}, artifact.Errorf(artifact.CodeForbidden, "only editors can write to the collection %q", in.Collection).
			WithHint("Ask %s, who owns the page.", call.Artifact.Owner.Name)
	}
	allow := func(current api.Document) error {
		exists := current.Revision > 0
		switch {
		case exists && rule == artifact.RuleOwn && !editor && current.Author.ID != call.Actor.User.ID:
			return artifact.Errorf(artifact.CodeForbidden, "the document %q is %s's, and in %q you can change only your own", in.ID, current.Author.Name, in.Collection)
		case in.IfRevision != nil && *in.IfRevision != current.Revision:
			return lost(in, current.Revision)
		case !exists && data == nil:
			return missing(in.DocumentInput)
		}
		return nil
	}
	d, err := h.core.Store.ChangeDocument(ctx, store.DocumentChange{
		Artifact: call.Artifact.ID, Collection: in.Collection, ID: in.ID, Data: data, Fields: document.Terms(data),
		Actor: call.Actor, Unnamed: rule == "", Allow: allow, Fits: fits,
	})
	if errors.Is(err, store.ErrNotFound) {
		err = service.NotFound(call.Artifact.ID)
	}
	return d, err
}

func lost(in api.ChangeDocumentInput, revision int64) error {
	state := fmt.Sprintf("is at revision %d, not %d", revision, *in.IfRevision)
	if revision == 0 {
		state = "does not exist"
	} else if *in.IfRevision == 0 {
		state = fmt.Sprintf("already exists, at revision %d", revision)
	}
	return artifact.Errorf(artifact.CodeConflict, "the document %q in %q %s", in.ID, in.Collection, state).
		WithHint("Nothing was changed. Read it again, and redo your change.")
}

func fits(after store.DocumentUsage) error {
	var limit string
	switch {
	case after.Collections > artifact.MaxCollections:
		limit = fmt.Sprintf("%d collections", artifact.MaxCollections)
	case after.Documents > maxDocuments:
		limit = fmt.Sprintf("%d documents", maxDocuments)
	case after.Size > maxBytes:
		limit = artifact.FormatSize(maxBytes) + " of documents"
	default:
		return nil
	}
	return artifact.Errorf(artifact.CodeLimit, "this would take the artifact over its limit of %s", limit).
		WithHint("Nothing was changed. Export and delete the documents that are no longer needed.")
}
