package design

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/proctree"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/internal/testserver"
)

// commandLine is empty for a process that has ended.
func commandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return string(line)
}

func TestKilledSyncLeavesNoBrowserAndTheRemoteWhole(t *testing.T) {
	s := testserver.Start(t)
	r := newRepo(t, kit()).on(s.URL, s)
	r.OK("consent")
	first := r.start()
	before := r.head(first.URL).Digest

	r.write(files{"src/Stuck.stories.tsx": `export default { title: "Stuck" };
export const Forever = { render: () => { for (;;); } };`})
	for signal, exit := range map[os.Signal]int{os.Kill: -1, os.Interrupt: 130} {
		sync := r.Start("sync")
		var started []int
		testbin.Eventually(t, "a page is being rendered", func() bool {
			started = proctree.Below(sync.PID())
			return slices.ContainsFunc(started, func(pid int) bool { return strings.Contains(commandLine(pid), "--type=renderer") })
		})
		equal(t, "exit on "+signal.String(), sync.End(signal).Exit, exit)
		testbin.Eventually(t, "all that the sync started is gone", func() bool {
			return !slices.ContainsFunc(started, func(pid int) bool { return commandLine(pid) != "" })
		})
	}
	assert.OK(t, os.Remove(filepath.Join(r.Work, "src/Stuck.stories.tsx")))

	r.commit(painted("Tag", "red"))
	g := newGate(t, s)
	gated := r.on(g.url, s)
	gated.OK("consent")
	sync := gated.Start("sync", "--accept-changes")
	request := g.wait(t)
	sync.End(os.Kill)
	// The server gets the start of what was being sent.
	request.Body = io.NopCloser(io.LimitReader(request.Body, request.ContentLength/2))
	close(g.open)

	equal(t, "the head", r.head(first.URL).Digest, before)
	r.OK("export", first.URL, t.TempDir())
	equal(t, "the next version", r.verdict(0, "sync", "--accept-changes").Version, first.Version+1)
	equal(t, "the tier after it", r.clone().verdict(0, "check").Tier, design.Skip)
}
