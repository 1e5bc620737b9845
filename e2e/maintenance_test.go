package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

func TestMaintenance(t *testing.T) {
	h := newHome(t)
	h.Write("page.md", "# Page\n\nShip in March.")
	id := h.Publish("page.md").ID
	says := func(want string, args ...string) {
		t.Helper()
		if out := h.OK(args...).Stdout; !strings.Contains(out, want) {
			t.Errorf("%v printed %q", args, out)
		}
	}
	packs, err := filepath.Glob(filepath.Join(h.Dir, "*", "packs", "*"))
	assert.OK(t, err)
	assert.OK(t, os.WriteFile(packs[0], []byte("# Page\n\nShip in Marsh."), 0o600))
	if r := h.Run("admin", "check"); r.Exit != 6 || !strings.Contains(r.Stdout, "page.md, versions [1]") {
		t.Errorf("%+v", r)
	}
	says(`"unchanged"`, "publish", "page.md", "--json")
	says("0 problems", "admin", "check")
	says("removed 0 packs", "admin", "gc")

	says("publisher undelete "+id, "delete", "page.md", "--yes")
	says(id, "list", "--deleted")
	says("Brought back", "undelete", id)
	h.Fails(4, "delete", id, "--purge")
	h.OK("delete", id, "--yes")
	says("Purged", "delete", id, "--purge", "--yes")
	h.Fails(1, "undelete", id)
}
