//go:build unix

// Package workflow tests `publisher workflow` from outside, with an agent that is a shell script.
package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/plugintesting"
	"github.com/offprint-dev/offprint/internal/testbin"
	"github.com/offprint-dev/offprint/plugin"
)

const agent = "sh agent.sh"

var bins testbin.Binaries

func TestMain(m *testing.M) {
	plugintesting.Main(func(string) *plugin.Plugin { return plugin.New() })
	testbin.Main(m, &bins)
}

var dependOnSources = sync.OnceValue(func() error { return testbin.DependOn("../..") })

// desk is a person's machine, with the scripted agent in its working folder.
type desk struct {
	*testbin.Home
	t *testing.T
}

func newDesk(t *testing.T) desk {
	t.Helper()
	assert.OK(t, dependOnSources())
	t.Parallel()
	source, err := os.ReadFile("testdata/agent.sh")
	assert.OK(t, err)
	// The developer's own workflows have names too.
	d := desk{testbin.NewHome(t, bins).With("HOME=" + t.TempDir()), t}
	d.Write("agent.sh", string(source))
	return d
}

func script(name, body string) string {
	return fmt.Sprintf("export const meta = {name: %q, description: 'Is tested'}\n%s\n", name, body)
}

// settings replaces the user's own.
func (d desk) settings(text string) {
	d.As("publisher", d.Dir).Write("workflows.json", text)
}

// run is the output of `workflow run` and `workflow status`.
type run struct {
	ID                             string `json:"run_id"`
	ScriptPath                     string `json:"script_path"`
	Status                         string
	Result                         json.RawMessage
	Calls, Reused, Failed, Dropped int
	Error                          artifact.Error
	Warnings                       []artifact.Warning
}

func (d desk) arguments(body string, flags ...string) []string {
	d.Write("flow.js", script("flow", body))
	return append([]string{"workflow", "run", "flow.js", "--yes", "--agent", agent}, flags...)
}

// launch starts a run, which is stopped when the test ends.
func (d desk) launch(body string, flags ...string) (r run) {
	d.t.Helper()
	d.JSON(&r, d.arguments(body, flags...)...)
	d.t.Cleanup(func() { d.Run("workflow", "stop", r.ID) })
	return r
}

// complete waits for a run that must return want, which is JSON.
func (d desk) complete(body, want string, flags ...string) (r run) {
	d.t.Helper()
	d.JSON(&r, append(d.arguments(body, flags...), "--wait")...)
	d.returned(r, want)
	return r
}

func (d desk) returned(r run, want string) {
	d.t.Helper()
	if got, _ := json.Marshal(r.Result); r.Status != "completed" || string(got) != want {
		d.t.Fatalf("the run is %s with %s (%s), want completed with %s", r.Status, got, r.Error.Message, want)
	}
}

// fail waits for a run that must fail.
func (d desk) fail(body string, flags ...string) (r run) {
	d.t.Helper()
	out := d.Run(append(d.arguments(body, flags...), "--wait", "--json")...)
	if json.Unmarshal([]byte(out.Stdout), &r) != nil || r.Status != "failed" || out.Exit == 0 {
		d.t.Fatalf("want a failed run, got %+v", out)
	}
	return r
}

// ended waits for a run to end.
func (d desk) ended(id string) (r run) {
	d.t.Helper()
	testbin.Eventually(d.t, "the run ends", func() bool {
		d.JSON(&r, "workflow", "status", id)
		return r.Status != "running"
	})
	return r
}

// asked checks the prompts that agents have had since the last check, in any order.
func (d desk) asked(want ...string) {
	d.t.Helper()
	text, err := os.ReadFile(filepath.Join(d.Work, "calls"))
	if !errors.Is(err, fs.ErrNotExist) {
		assert.OK(d.t, err)
	}
	got := slices.Sorted(strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' }))
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		d.t.Fatalf("the agents were asked %q, want %q", got, want)
	}
	d.Write("calls", "")
}

// held waits for an agent to reach a "hold", and returns the run's process, the agent and the agent's child.
func (d desk) held() (pids [3]int) {
	d.t.Helper()
	testbin.Eventually(d.t, "an agent holds", func() bool {
		text, _ := os.ReadFile(filepath.Join(d.Work, "held"))
		_, err := fmt.Sscan(string(text), &pids[0], &pids[1], &pids[2])
		return err == nil
	})
	return pids
}

// alive does not count a zombie, which a container's first process may never collect.
func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func (d desk) gone(pids [3]int) {
	d.t.Helper()
	testbin.Eventually(d.t, "the run's processes are gone", func() bool { return !slices.ContainsFunc(pids[:], alive) })
}
