package service

import (
	"encoding/base64"
	"encoding/json"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// Page fetches one page of a list. Its cursors are opaque spellings of a
// position P: fetch gets the zero P for the first page, else that of the last
// item on the page before.
func Page[T, P any](paging api.Paging, position func(T) P, fetch func(after P, limit int) ([]T, error)) (api.List[T], error) {
	var after P
	if paging.Cursor != "" {
		raw, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
		if err != nil || json.Unmarshal(raw, &after) != nil {
			return api.List[T]{}, artifact.Errorf(artifact.CodeInvalid, "the cursor is not one that this list gave").
				WithHint("Pass next_cursor from the page before, unchanged.")
		}
	}
	size := paging.Size()
	items, err := fetch(after, size+1)
	if err != nil || len(items) <= size {
		return api.List[T]{Items: items}, err
	}
	raw, err := json.Marshal(position(items[size-1]))
	return api.List[T]{Items: items[:size], NextCursor: base64.RawURLEncoding.EncodeToString(raw)}, err
}
