package e2e

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// together runs n commands at once.
func together(n int, run func(i int) testbin.Result) []testbin.Result {
	results := make([]testbin.Result, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { results[i] = run(i) })
	}
	wg.Wait()
	return results
}

func versions(h *testbin.Home, ref string) []artifact.Version {
	var list api.List[artifact.Version]
	h.JSON(&list, "versions", ref)
	return list.Items
}

func TestOneOfSixteenPublishersWins(t *testing.T) {
	const n = 16
	h := newHome(t)
	h.Write("page.md", "# Base\n")
	p := h.Publish("page.md")
	for i := range n {
		h.OK("pull", p.ID, fmt.Sprint(i))
		h.Write(fmt.Sprintf("%d/page.md", i), fmt.Sprintf("# Writer %d\n", i))
	}

	results := together(n, func(i int) testbin.Result { return h.Run("publish", fmt.Sprint(i)) })

	winner := slices.IndexFunc(results, func(r testbin.Result) bool { return r.Exit == 0 })
	for i, r := range results {
		if i != winner && r.Exit != 3 {
			t.Errorf("writer %d lost to %d, yet: %+v", i, winner, r)
		}
	}
	if got := versions(h, p.ID); len(got) != 2 || got[0].Title != fmt.Sprint("Writer ", winner) {
		t.Errorf("writer %d won, and the history is %+v", winner, got)
	}
}
