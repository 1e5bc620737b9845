package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/cli/term"
)

func TestJSONKeepsAnyTextAndIsInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\u009b\u202e\x7f"
		var out bytes.Buffer
		var back string
		if err := writeJSON(&term.Writer{Raw: &out}, text); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(out.Bytes(), &back); err != nil || back != text {
			t.Fatalf("came back as %q, %v", back, err)
		}
		if strings.ContainsFunc(strings.TrimSuffix(out.String(), "\n"), term.IsActive) {
			t.Fatalf("not inert: %q", &out)
		}
	})
}

func TestCollectGathersPagesUpToTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := make([]int, rapid.IntRange(0, 2500).Draw(t, "total"))
		for i := range all {
			all[i] = i
		}
		limit := rapid.IntRange(0, 3000).Draw(t, "limit")
		got, err := Collect(api.Paging{Limit: limit}, func(p api.Paging) (page api.List[int], _ error) {
			start, _ := strconv.Atoi(p.Cursor)
			end := min(start+p.Size(), len(all))
			if page.Items = all[start:end]; end < len(all) {
				page.NextCursor = strconv.Itoa(end)
			}
			return page, nil
		})
		want := all
		if limit > 0 {
			want = all[:min(limit, len(all))]
		}
		if err != nil || got.Items == nil || !slices.Equal(got.Items, want) || (got.NextCursor == "") != (len(want) == len(all)) {
			t.Fatalf("got %d items and cursor %q, %v", len(got.Items), got.NextCursor, err)
		}
	})
}

func TestConfirmTakesOnlyAYesFromATerminal(t *testing.T) {
	for _, c := range []struct {
		answer           string
		terminal, agreed bool
	}{{"y\n", true, true}, {" YES\r\n", true, true}, {"\n", true, false}, {"", true, false}, {"no\n", true, false}, {"y\n", false, false}} {
		app := &App{In: strings.NewReader(c.answer), InIsTerminal: c.terminal, Err: &term.Writer{Raw: io.Discard, IsTerminal: true}}
		if err := app.Confirm(t.Context(), "go on"); (err == nil) != c.agreed || err != nil && !artifact.Is(err, artifact.CodeForbidden) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
