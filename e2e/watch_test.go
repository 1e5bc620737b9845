package e2e

import (
	"os"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestWatchFollowsAcrossARestartUntilDeleted(t *testing.T) {
	h := newHome(t)
	h.Write("page.md", "# One")
	id := h.Publish("page.md").ID
	watch := h.Start("watch", "page.md", "--since", "0")
	expect := func(kind api.EventType, version int) {
		t.Helper()
		var e api.Event
		if watch.Next(&e); e.Type != kind || e.Version != version || e.Artifact != id {
			t.Fatalf("want %s %d, got %+v", kind, version, e)
		}
	}
	expect(api.EventConnected, 0)
	expect(api.EventVersion, 1)

	h.OK("stop")
	h.Write("page.md", "# Two")
	h.Publish("page.md")
	expect(api.EventVersion, 2)

	h.OK("delete", "page.md", "--yes")
	expect(api.EventDeleted, 0)
	if r := watch.Wait(); r != (testbin.Result{}) {
		t.Errorf("it ended with %+v", r)
	}
}

func TestPublishWatchSendsEachSave(t *testing.T) {
	h := newHome(t)
	h.Write("page.md", "# One")
	watch := h.Start("publish", "page.md", "--watch", "--new")
	var first, second testbin.Published
	watch.Next(&first)
	h.Write("page.md", "# Two")
	if watch.Next(&second); second.ID != first.ID || second.Version != 2 || second.Title != "Two" {
		t.Errorf("after a save: %+v", second)
	}
	if r := watch.End(os.Interrupt); r.Exit != 130 {
		t.Errorf("after Ctrl-C: %+v", r)
	}
}
