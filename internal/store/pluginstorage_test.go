package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
)

// storageStep is one call on a key, between two ticks of a shared clock.
type storageStep struct {
	kind          string
	began, ended  int64
	expect        *int64
	revision      int64
	value         string
	lostOrMissing bool
}

// apply plays the step on a register, whose revision is negated while it is deleted.
func (s storageStep) apply(revision int64) (next int64, legal bool) {
	now := max(revision, 0)
	switch {
	case s.kind == "get":
		return revision, s.revision == now
	case s.expect != nil && *s.expect != now:
		return revision, s.lostOrMissing
	case s.lostOrMissing:
		return revision, false
	case s.kind == "delete":
		return -max(revision, -revision), true
	}
	return s.revision, s.revision > max(revision, -revision)
}

// linearizable searches for one order of the callers' steps that both the clock and the register allow.
func linearizable(callers [][]storageStep, revision int64, failed map[string]bool) bool {
	state, horizon := fmt.Sprint(revision), int64(0)
	for _, steps := range callers {
		if state += fmt.Sprint(" ", len(steps)); len(steps) > 0 {
			horizon = min(cmp.Or(horizon, steps[0].ended), steps[0].ended)
		}
	}
	if horizon == 0 || failed[state] {
		return horizon == 0
	}
	failed[state] = true
	for i, steps := range callers {
		if len(steps) == 0 || steps[0].began > horizon {
			continue
		}
		rest := slices.Clone(callers)
		rest[i] = steps[1:]
		if next, legal := steps[0].apply(revision); legal && linearizable(rest, next, failed) {
			return true
		}
	}
	return false
}

func TestTwoWinnersAreNotLinearizable(t *testing.T) {
	win := func(revision int64) []storageStep {
		return []storageStep{{kind: "set", began: 1, ended: 2, expect: new(int64), revision: revision}}
	}
	if linearizable([][]storageStep{win(1), win(2)}, 0, map[string]bool{}) {
		t.Error("the checker lets two callers both create a key")
	}
}

func testStorageIsLinearizable(t *testing.T, f *fixture) {
	var clock atomic.Int64
	var wg sync.WaitGroup
	callers := make([][]storageStep, 5)
	for c := range callers {
		wg.Go(func() {
			random, seen := rand.New(rand.NewPCG(8, uint64(c))), int64(0)
			for i := range 40 {
				s := storageStep{kind: []string{"get", "get", "set", "set", "delete"}[random.IntN(5)], began: clock.Add(1)}
				if random.IntN(4) > 0 {
					s.expect = new(seen)
				}
				var e api.Stored
				var err error
				switch s.kind {
				case "get":
					e, err = f.Stored(t.Context(), "p", "k")
				case "set":
					e, err = f.SetStored(t.Context(), "p", api.SetStoredInput{Key: "k", Value: fmt.Appendf(nil, "[%d,%d]", c, i), IfRevision: s.expect})
				default:
					err = f.DeleteStored(t.Context(), "p", api.DeleteStoredInput{Key: "k", IfRevision: s.expect})
				}
				if s.lostOrMissing = err != nil; err != nil && !errors.Is(err, ErrNotFound) && !artifact.Is(err, artifact.CodeConflict) {
					t.Error(err)
				}
				s.ended, s.revision, s.value, seen = clock.Add(1), e.Revision, string(e.Value), e.Revision
				callers[c] = append(callers[c], s)
			}
		})
	}
	wg.Wait()
	if !linearizable(callers, 0, map[string]bool{}) {
		t.Errorf("no order explains %+v", callers)
	}
	values := map[int64]string{}
	for _, s := range slices.Concat(callers...) {
		if held, ok := values[s.revision]; s.revision > 0 && ok && held != s.value {
			t.Errorf("revision %d was both %s and %s", s.revision, held, s.value)
		}
		values[s.revision] = s.value
	}
}

func testStoragePages(t *testing.T, f *fixture) {
	ctx := t.Context()
	set := func(plugin, key string, size int) (api.Stored, error) {
		return f.SetStored(ctx, plugin, api.SetStoredInput{Key: key, Value: assert.Must(json.Marshal(strings.Repeat("x", size)))})
	}
	keys := []string{"A", "a", "a%", "a/1", "a/2", "a/3", "a/4", "a/5", "a_", "aé", "b"}
	for _, key := range keys {
		assert.Must(set("p", key, strings.Count(key, "/")*250_000))
	}
	assert.Must(set("other", "a/0", 0))
	for _, prefix := range []string{"", "a", "a%", "a/", "aé", "c"} {
		for _, limit := range []int{2, 100} {
			var got []string
			for after, more := "", true; more; {
				var page []api.Stored
				var err error
				if page, more, err = f.ListStored(ctx, "p", prefix, after, limit); err != nil || len(page) > limit || len(assert.Must(json.Marshal(page))) > storedPage {
					t.Fatalf("a page of %d under %q: %v", len(page), prefix, err)
				}
				for _, e := range page {
					got, after = append(got, e.Key), e.Key
				}
			}
			if want := slices.DeleteFunc(slices.Clone(keys), func(k string) bool { return !strings.HasPrefix(k, prefix) }); !slices.Equal(got, want) {
				t.Errorf("under %q, by %d: %q, want %q", prefix, limit, got, want)
			}
		}
	}

	assert.Must(exec(ctx, f.db, `UPDATE plugin_storage_totals SET size = $1 WHERE plugin = 'p'`, api.MaxStorageBytes))
	if _, err := set("p", "c", 0); !artifact.Is(err, artifact.CodeLimit) {
		t.Errorf("a write to full storage: %v", err)
	}
	assert.Must(set("p", "a/1", 0))
	last := assert.Must(set("p", "c", 0))
	assert.Must(0, f.EraseStored(ctx, "p"))
	if _, err := f.Stored(ctx, "p", "c"); !errors.Is(err, ErrNotFound) || assert.Must(set("p", "c", 0)).Revision <= last.Revision {
		t.Errorf("erasing left the key, or let a revision come again: %v", err)
	}
	assert.Must(f.Stored(ctx, "other", "a/0"))
}
