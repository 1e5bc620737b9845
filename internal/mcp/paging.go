package mcp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
)

// mostItems is how many items a page starts from, before it is fitted.
const mostItems = 100

// Paged, embedded in a result, is one page of a list: whole items, or a part of one that is over the budget.
type Paged[T any] struct {
	Items      []T    `json:"items"`
	Part       *Part  `json:"part,omitempty"`
	NextCursor string `json:"next_cursor"`

	// Shown is the items that the page holds, or the one that it holds a part of.
	Shown []T `json:"-"`
}

// Part is a stretch of one item's JSON. The parts from offset 0 to the size join into the whole.
type Part struct {
	JSON   string `json:"json"`
	Offset int    `json:"offset"`
	Size   int    `json:"size"`
}

// Source gives a page of a list, no longer than the limit.
type Source[T any] func(api.Paging) (api.List[T], error)

// bookmark is what a cursor holds.
type bookmark struct {
	Cursor string `json:"c,omitempty"`
	// Offset is how much has been read of the next item, while that item has this Digest.
	Offset uint32 `json:"o,omitempty"`
	Digest string `json:"d,omitempty"`
}

func (p bookmark) String() string {
	if p == (bookmark{}) {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString([]byte(jsonOf(p)))
}

func errCursor() error {
	return artifact.Errorf(artifact.CodeInvalid, "the cursor is not one of this list's").WithHint("Give next_cursor as it came, with the same other arguments.")
}

// Page returns as much as fits the budget of what follows the cursor.
func Page[T any](cursor string, source Source[T]) (Paged[T], error) {
	var at bookmark
	if text, err := base64.RawURLEncoding.DecodeString(cursor); err != nil || cursor != "" && json.Unmarshal(text, &at) != nil {
		return Paged[T]{}, errCursor()
	}
	paging := api.Paging{Cursor: at.Cursor, Limit: mostItems}
	if at.Offset > 0 {
		paging.Limit = 1
	}
	for {
		list, err := source(paging)
		if err != nil {
			return Paged[T]{}, err
		}
		page := Paged[T]{Items: []T{}, Shown: list.Items, NextCursor: bookmark{Cursor: list.NextCursor}.String()}
		switch n := Fit(list.Items); {
		case n == len(list.Items):
			page.Items = append(page.Items, list.Items...)
			return page, nil
		case len(list.Items) == 1:
			page.divide(at)
			return page, nil
		default:
			// Asking for fewer gets the source's own cursor, which holds its place as the list changes.
			paging.Limit = max(n, 1)
		}
	}
}

// divide gives the page the next part of its one item. An item that has changed starts again.
func (p *Paged[T]) divide(at bookmark) {
	text := jsonOf(p.Shown[0])
	digest := artifact.Sum([]byte(text)).String()[:16]
	if at.Digest != digest || int(at.Offset) >= len(text) {
		at.Digest, at.Offset = digest, 0
	}
	p.Part = &Part{JSON: FitText(text[at.Offset:]), Offset: int(at.Offset), Size: len(text)}
	if at.Offset += uint32(len(p.Part.JSON)); int(at.Offset) < len(text) { //nolint:gosec // A part is within the budget.
		p.NextCursor = at.String()
	}
}

// Whole is the Source of a list that is all at hand. Its cursors count items, so they
// are refused once the edition, such as the number of a version, is another.
func Whole[T any](items []T, edition any) Source[T] {
	prefix := fmt.Sprint(edition, ":")
	return func(paging api.Paging) (list api.List[T], _ error) {
		number, same := strings.CutPrefix(cmp.Or(paging.Cursor, prefix+"0"), prefix)
		if !same {
			return list, artifact.Errorf(artifact.CodeStale, "the list has changed since that cursor was given").WithHint("Start again, with no cursor.")
		}
		start, err := strconv.Atoi(number)
		if err != nil || start < 0 || start > len(items) {
			return list, errCursor()
		}
		end := min(start+paging.Size(), len(items))
		if list.Items = items[start:end]; end < len(items) {
			list.NextCursor = prefix + strconv.Itoa(end)
		}
		return list, nil
	}
}
