//go:build unix

package workflow

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

func TestKillAndResumeRepeatsNoFinishedCall(t *testing.T) {
	d := newDesk(t)
	const body = `const found = await pipeline(['a', 'b', 'c'], x => agent('find ' + x), (_, x) => agent('check ' + x))
return [...found, await agent('hold on'), await agent('merge')]`
	const want = `["re: check a","re: check b","re: check c","re: hold on","re: merge"]`
	r := d.launch(body)
	pids := d.held()
	assert.OK(t, syscall.Kill(pids[0], syscall.SIGKILL))
	d.gone(pids)
	if got := d.ended(r.ID); got.Status != "failed" {
		t.Errorf("the killed run is %s", got.Status)
	}
	d.asked("find a", "find b", "find c", "check a", "check b", "check c", "hold on")

	d.Write("release", "")
	if r = d.complete(body, want, "--resume", r.ID); r.Reused != 6 {
		t.Errorf("%d calls were reused", r.Reused)
	}
	d.asked("hold on", "merge")
	d.complete(body, want, "--resume", r.ID)
	d.asked()
}

func TestATornJournalCostsOneCall(t *testing.T) {
	d := newDesk(t)
	const body, want = `return [await agent('a'), await agent('b'), await agent('c')]`, `["re: a","re: b","re: c"]`
	r := d.complete(body, want)
	d.asked("a", "b", "c")
	journal := filepath.Join(filepath.Dir(r.ScriptPath), "journal.jsonl")
	whole, err := os.ReadFile(journal)
	assert.OK(t, err)
	assert.OK(t, os.Truncate(journal, int64(bytes.LastIndex(whole, []byte("re: c")))))

	r = d.complete(body, want, "--resume", r.ID)
	d.asked("c")
	// What was written after the tear is whole.
	d.complete(body, want, "--resume", r.ID)
	d.asked()
}

func TestAnEditRunsOnlyWhatChanged(t *testing.T) {
	d := newDesk(t)
	r := d.complete(`return [await agent('a'), await agent('b'), await agent('c'), await agent('d'), await agent('e')].join()`,
		`"re: a,re: b,re: c,re: d,re: e"`)
	d.asked("a", "b", "c", "d", "e")
	// A new call, a moved one, a changed prompt, a changed option and a second occurrence.
	d.complete(`return [await agent('new'), await agent('e'), await agent('a'), await agent('B'), await agent('c', {model: 'other'}), await agent('d'), await agent('a')].join()`,
		`"re: new,re: e,re: a,re: B,re: c,re: d,re: a"`, "--resume", r.ID)
	d.asked("new", "B", "c", "a")
}

func TestAFailedCallIsCountedAndRunsAgain(t *testing.T) {
	d := newDesk(t)
	const body = `return pipeline(['steady', 'flaky'], x => agent(x), (_, x) => agent('after ' + x))`
	r := d.complete(body, `["re: after steady",null]`)
	if r.Failed != 1 || r.Dropped != 1 {
		t.Errorf("%d failed and %d dropped", r.Failed, r.Dropped)
	}
	d.asked("steady", "flaky", "after steady")
	d.Write("release", "")
	d.complete(body, `["re: after steady","re: after flaky"]`, "--resume", r.ID)
	d.asked("flaky", "after flaky")
}
