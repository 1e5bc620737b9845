package e2e

import (
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestAWatcherResumesAfterARestore(t *testing.T) {
	old, file := newHome(t), filepath.Join(t.TempDir(), "a.backup")
	old.Write("page.md", "# One")
	id := old.Publish("page.md").ID
	old.OK("admin", "backup", file)

	h := testbin.NewHome(t, bins)
	h.OK("admin", "restore", file)
	// The old server may have got this far after the backup.
	watch := h.Start("watch", id, "--since", "40")
	expect := func(kind api.EventType) {
		t.Helper()
		var e api.Event
		if watch.Next(&e); e.Type != kind || e.Seq < 40 {
			t.Fatalf("want %s, got %+v", kind, e)
		}
	}
	expect(api.EventConnected)
	expect(api.EventReset)
	h.OK("stop")
	h.OK("comment", id, "Still mine")
	expect(api.EventComment)
	h.OK("delete", id, "--yes")
	expect(api.EventDeleted)
	watch.Wait()
}
