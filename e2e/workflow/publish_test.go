//go:build unix

package workflow

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestPublishIsJournalledAndKeepsToWhatAnAgentMayRead(t *testing.T) {
	d := newDesk(t)
	elsewhere := d.As("publisher", t.TempDir())
	elsewhere.Write("private.md", "# Private\n")
	d.Write("notes.md", "# Notes\n")
	body := fmt.Sprintf(`const report = await publish({text: '# Report\n\n' + await agent('findings')})
const notes = await publish({file: 'notes.md'})
const refused = await publish({file: %q}).then(() => '', e => e.message)
return {report: report.url, notes: notes.title, refused}`, filepath.Join(elsewhere.Work, "private.md"))

	var r run
	var got struct{ Report, Notes, Refused string }
	d.JSON(&r, d.arguments(body, "--wait")...)
	assert.OK(t, json.Unmarshal(r.Result, &got))
	if got.Notes != "Notes" {
		t.Errorf("got %s", r.Result)
	}
	testbin.Contains(t, got.Refused, "private.md", "outside")
	d.OK("pull", got.Report, "pulled")
	testbin.Contains(t, d.Read("pulled/report.md"), "# Report\n\nre: findings")

	// The file has changed, but its call has not.
	d.Write("notes.md", "# Other notes\n")
	want, err := json.Marshal(r.Result)
	assert.OK(t, err)
	d.complete(body, string(want), "--resume", r.ID)
	d.asked("findings")
	var list struct {
		Items []struct {
			Version  int
			Audience string
		}
	}
	d.JSON(&list, "list")
	if got := fmt.Sprint(list.Items); got != "[{1 private} {1 private}]" {
		t.Errorf("the artifacts' versions and audiences are %s", got)
	}
}
