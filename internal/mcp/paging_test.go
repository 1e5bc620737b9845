package mcp

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
)

func TestPagesFitAndLoseNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(6, 6))
	for range 8 {
		want := make([]string, random.IntN(130))
		for i := range want {
			size := random.IntN(200)
			if random.IntN(40) == 0 {
				size = random.IntN(Budget)
			}
			want[i] = strings.Repeat([]string{"a", "é", "😀", "\"", "<\x01", "\u2028"}[random.IntN(6)], size)
		}
		var got []string
		var joined, cursor string
		for more := true; more; more = cursor != "" {
			page, err := Page(cursor, Whole(want, 1))
			if err != nil {
				t.Fatal(err)
			}
			if size := len(jsonOf(page)); size > Budget+200 {
				t.Fatalf("a page has %d bytes", size)
			}
			got, cursor = append(got, page.Items...), page.NextCursor
			if page.Part == nil {
				continue
			}
			if joined = joined[:page.Part.Offset] + page.Part.JSON; len(joined) == page.Part.Size {
				got = append(got, "")
				if err := json.Unmarshal([]byte(joined), &got[len(got)-1]); err != nil {
					t.Fatal(err)
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%d items came back as %d others", len(want), len(got))
		}
	}
}

func TestCursorOfAChangedList(t *testing.T) {
	t.Parallel()
	items := []string{strings.Repeat("a", 2*Budget), "b"}
	first, _ := Page("", Whole(items, 1))
	items[0] += "c"
	if next, err := Page(first.NextCursor, Whole(items, 1)); err != nil || next.Part.Offset != 0 {
		t.Errorf("a changed item did not start again: %v", err)
	}
	many := make([]int, 2*mostItems)
	page, _ := Page("", Whole(many, 1))
	if _, err := Page(page.NextCursor, Whole(many, 2)); !artifact.Is(err, artifact.CodeStale) {
		t.Errorf("another edition: %v", err)
	}
	if _, err := Page("nonsense", Whole(many, 1)); !artifact.Is(err, artifact.CodeInvalid) {
		t.Errorf("a made-up cursor: %v", err)
	}
}
