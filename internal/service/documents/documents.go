// Package documents keeps an artifact's collections of JSON documents, under
// the rules that its latest version declares.
package documents

import (
	"cmp"
	"context"
	"slices"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/document"
	"github.com/offprint-dev/offprint/internal/service"
	"github.com/offprint-dev/offprint/internal/store"
)

// maxPageBytes bounds the data in one page of a list. It holds several of the largest documents.
const maxPageBytes = 4 * artifact.MiB

type handlers struct{ core *service.Core }

// Register adds this area's operations to the core.
func Register(core *service.Core) {
	h := handlers{core}
	service.Handle(core, api.GetDocument, h.get)
	service.Handle(core, api.SetDocument, h.set)
	service.Handle(core, api.DeleteDocument, h.delete)
	service.Handle(core, api.ListDocuments, h.list)
	service.Handle(core, api.ListCollections, h.collections)
}

func (h handlers) declared(ctx context.Context, call service.Call) (artifact.Capabilities, error) {
	head, err := h.core.Version(ctx, call.Artifact, call.Role, 0)
	if err != nil {
		return artifact.Capabilities{}, err
	}
	return head.Manifest.Capabilities, nil
}

// open returns the rule of a collection that the caller may read: "" for an undeclared one, which takes an editor.
func (h handlers) open(ctx context.Context, call service.Call, collection string, ids ...string) (artifact.Rule, error) {
	if err := document.CheckName(collection, ids...); err != nil {
		return "", err
	}
	declared, err := h.declared(ctx, call)
	if err != nil {
		return "", err
	}
	rule := declared.Rule(collection)
	if rule == "" && !call.Role.Includes(artifact.RoleEditor) {
		return "", artifact.Errorf(artifact.CodeForbidden, "the page does not declare the collection %q, so only editors can use it", collection).
			WithHint("Ask %s to declare it under capabilities, as db: {%s: commenters}.", call.Artifact.Owner.Name, collection)
	}
	return rule, nil
}

func (h handlers) get(ctx context.Context, call service.Call, in api.DocumentInput) (api.Document, error) {
	list, err := h.list(ctx, call, api.ListDocumentsInput{Collection: in.Collection, IDs: []string{in.ID}})
	if err != nil || len(list.Items) == 0 {
		return api.Document{}, cmp.Or(err, missing(in))
	}
	return list.Items[0], nil
}

func missing(in api.DocumentInput) error {
	return artifact.Errorf(artifact.CodeNotFound, "there is no document %q in %q", in.ID, in.Collection).
		WithHint("`publisher db list` shows what the collection holds.")
}

func (h handlers) list(ctx context.Context, call service.Call, in api.ListDocumentsInput) (list api.List[api.Document], err error) {
	if _, err := h.open(ctx, call, in.Collection, in.IDs...); err != nil {
		return list, err
	}
	filter := store.DocumentFilter{Artifact: call.Artifact.ID, Collection: in.Collection, IDs: in.IDs, MaxBytes: maxPageBytes}
	for name, value := range in.Where {
		term, ok := document.Term(name, value)
		if !ok {
			return list, artifact.Errorf(artifact.CodeInvalid, "the filter on %.80q is an array or an object", name).
				WithHint("Filter on a string, a number, a boolean or null.")
		}
		filter.Fields = append(filter.Fields, term)
	}
	var cut bool
	position := func(d api.Document) string { return d.ID }
	list, err = service.Page(in.Paging, position, func(after string, limit int) (found []api.Document, err error) {
		filter.After, filter.Limit = after, limit
		found, cut, err = h.core.Store.Documents(ctx, filter)
		return found, err
	})
	if err != nil || !cut || list.NextCursor != "" {
		return list, err
	}
	// The document that went over the bound starts the next page.
	return service.Page(api.Paging{Limit: len(list.Items) - 1}, position, func(string, int) ([]api.Document, error) { return list.Items, nil })
}

func (h handlers) collections(ctx context.Context, call service.Call, _ api.Target) (list api.List[api.Collection], err error) {
	declared, err := h.declared(ctx, call)
	if err != nil {
		return list, err
	}
	found, err := h.core.Store.Collections(ctx, call.Artifact.ID)
	for name := range declared.DB {
		if name != artifact.AnyCollection && !slices.ContainsFunc(found, func(c api.Collection) bool { return c.Name == name }) {
			found = append(found, api.Collection{Name: name})
		}
	}
	list.Items = []api.Collection{}
	for _, c := range found {
		if c.Rule = declared.Rule(c.Name); c.Rule != "" || call.Role.Includes(artifact.RoleEditor) {
			list.Items = append(list.Items, c)
		}
	}
	slices.SortFunc(list.Items, func(a, b api.Collection) int { return cmp.Compare(a.Name, b.Name) })
	return list, err
}
