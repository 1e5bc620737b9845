package workflow

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/api"
	"github.com/offprint-dev/offprint/artifact"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

const remoteScript = `export const meta = {name: 'far', description: 'd', phases: [{title: 'Go'}]}
phase('Go')
const said = []
for (const prompt of args) said.push(await agent(prompt, prompt === 'edit' ? {isolation: 'worktree'} : {}))
if (args.includes('edit')) log((await publish({file: 'page.md'})).url)
return said.join(' ')`

// remoteAgent notes each call, and holds the call "slow" for as long as the file "hold" exists.
const remoteAgent = `read -r p
echo "$p" >>"$NOTES/calls"; pwd >"$NOTES/dir"
[ "$p" = edit ] && echo changed >page.md
[ "$p" = slow ] && [ -e "$NOTES/hold" ] && echo $$ >"$NOTES/pid" && while [ -e "$NOTES/hold" ]; do sleep 0.02; done
echo "$p:$WHO:$(cat pushed)"`

// farm is a server, a pushed checkout, and the folder in which the workers' agents leave notes.
type farm struct {
	*testbin.Home
	t                 *testing.T
	server            *testbin.Process
	url, token, notes string
}

type remoteRun struct {
	ID         string `json:"run_id"`
	ScriptPath string `json:"script_path"`

	Status, URL, Result string
	Reused              int
	Warnings            []artifact.Warning
}

func newFarm(t *testing.T) *farm {
	assert.OK(t, dependOnSources())
	t.Parallel()
	f := &farm{Home: testbin.NewHome(t, bins), t: t, notes: t.TempDir()}
	f.Env = append(f.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "XDG_CACHE_HOME="+t.TempDir(), "NOTES="+f.notes)
	f.Write("far.js", remoteScript)
	f.Write("pushed", "v1")
	f.Write("page.md", "# Page")
	f.Write("agent.sh", "echo the repo chose this")
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q --bare "$0"; git init -q -b main; git add -A
		git -c user.name=t -c user.email=t@example.test commit -qm x; git remote add origin "$0"; git push -q origin main; touch "$NOTES/hold"`, t.TempDir())
	cmd.Dir, cmd.Env = f.Work, f.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	f.server, f.url = f.Serve("--listen", "127.0.0.1:0")
	f.token = f.Token()
	return f
}

// machine is another home, with the same server.
func (f *farm) machine(who, token string) *testbin.Home {
	h := testbin.NewHome(f.t, bins)
	h.Write("agent.sh", remoteAgent)
	return h.With("GIT_CONFIG_GLOBAL="+os.DevNull, "XDG_CACHE_HOME="+f.t.TempDir(), "NOTES="+f.notes, "WHO="+who, "OFFPRINT_SERVER="+f.url, "OFFPRINT_TOKEN="+token)
}

func (f *farm) work(h *testbin.Home, flags ...string) *testbin.Process {
	p := h.Start(append([]string{"workflow", "worker", "--agent", "sh agent.sh"}, flags...)...)
	f.hear(p, "ready")
	return p
}

// hear reads a worker's notes up to the first that is of the type, which must come before any other end.
func (f *farm) hear(p *testbin.Process, want string) string {
	f.t.Helper()
	for {
		var note struct{ Type, Text string }
		if p.Next(&note); note.Type == want {
			return note.Text
		} else if note.Type != "leased" && note.Type != "warning" {
			f.t.Fatalf("the worker said %+v before %s", note, want)
		}
	}
}

func (f *farm) run(args ...string) (r remoteRun) {
	f.t.Helper()
	f.JSON(&r, append([]string{"workflow"}, args...)...)
	return r
}

func (f *farm) launch(args string) remoteRun {
	return f.run("run", "far.js", "--remote", "--yes", "--args", args)
}

func (f *farm) note(name string) string {
	text, _ := os.ReadFile(filepath.Join(f.notes, name))
	return strings.Join(strings.Fields(string(text)), " ")
}

func (f *farm) awaitSlow() {
	testbin.Eventually(f.t, "the slow call has begun", func() bool { return f.note("pid") != "" })
}

func (f *farm) awaitSlowGone() {
	testbin.Eventually(f.t, "the slow agent is gone", func() bool {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%s/cmdline", f.note("pid")))
		return len(line) == 0
	})
}

func (f *farm) letGo() {
	assert.OK(f.t, os.Remove(filepath.Join(f.notes, "hold")))
}

func (f *farm) expect(id, result, calls string) remoteRun {
	f.t.Helper()
	r := f.run("status", id, "--wait")
	if r.Status != "completed" || r.Result != result || f.note("calls") != calls {
		f.t.Fatalf("got %+v after the calls %q", r, f.note("calls"))
	}
	return r
}

func TestRemoteRunIsOnlyForItsPersonsWorker(t *testing.T) {
	f := newFarm(t)
	f.Fails(4, "workflow", "run", "far.js", "--remote")
	f.Write("pushed", "v2")
	r := f.launch(`["a", "edit"]`)
	script, _ := os.ReadFile(r.ScriptPath)
	if r.Status != "remote_launched" || !strings.HasSuffix(r.URL, r.ID) || string(script) != remoteScript || len(r.Warnings) != 1 || r.Warnings[0].Code != "uncommitted_changes" {
		t.Fatalf("%+v", r)
	}
	f.Fails(3, "workflow", "run", "--remote", "--yes", "--resume", r.ID)

	var theirs api.NewToken
	f.OK("user", "add", "other")
	f.JSON(&theirs, "token", "create", "--user", "other")
	stranger := f.machine("stranger", theirs.Token)
	idle := f.work(stranger)
	stranger.Fails(1, "workflow", "status", r.ID)

	w := f.work(f.machine("A", f.token), "--once")
	kept := f.hear(w, "kept")
	done := f.expect(r.ID, "a:A:v1 edit:A:v1", "a edit")
	if page, _ := os.ReadFile(filepath.Join(kept, "page.md")); string(page) != "changed\n" || !strings.Contains(fmt.Sprint(done.Warnings), kept) {
		t.Errorf("%s holds %q; %+v", kept, page, done)
	}
	if end := w.Wait(); end.Exit != 0 {
		t.Errorf("%+v", end)
	}
	if end := idle.End(os.Interrupt); end.Stdout != "" {
		t.Errorf("another person's worker: %+v", end)
	}
	if logs, list := f.OK("workflow", "logs", r.ID).Stdout, f.OK("workflow", "list").Stdout; !strings.Contains(logs, "/a/") || !strings.Contains(list, r.ID) {
		t.Errorf("logs:\n%s\nlist:\n%s", logs, list)
	}
	f.Fails(2, "workflow", "transcript", r.ID, "1")
	f.OK("workflow", "delete", r.ID, "--yes")
	f.Fails(1, "workflow", "status", r.ID)
}

func TestRemoteRunOutlivesItsWorker(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			f := newFarm(t)
			r := f.launch(`["a", "b", "slow", "c"]`)
			// An interrupted worker hands the run back, so nobody waits for its lease.
			first := f.work(f.machine("A", f.token), "--lease", map[bool]string{true: "3s", false: "5m"}[signal == syscall.SIGKILL])
			f.awaitSlow()
			first.End(signal)
			f.awaitSlowGone()
			f.letGo()
			f.work(f.machine("B", f.token))
			if done := f.expect(r.ID, "a:A:v1 b:A:v1 slow:B:v1 c:B:v1", "a b slow slow c"); done.Reused != 2 {
				t.Errorf("%+v", done)
			}
			if _, err := os.Stat(f.note("dir")); err == nil {
				t.Error("the clone is still there")
			}
		})
	}
}

func TestFrozenWorkersLateWritesAreRefused(t *testing.T) {
	f := newFarm(t)
	r := f.launch(`["a", "slow", "c"]`)
	frozen := f.work(f.machine("A", f.token), "--lease", "3s")
	f.awaitSlow()
	assert.OK(t, syscall.Kill(frozen.PID(), syscall.SIGSTOP))
	testbin.Eventually(t, "the lease has ended", func() bool { return f.run("status", r.ID).Status == "waiting" })
	f.letGo()
	f.awaitSlowGone()
	f.work(f.machine("B", f.token))
	f.expect(r.ID, "a:A:v1 slow:B:v1 c:B:v1", "a slow slow c")
	assert.OK(t, syscall.Kill(frozen.PID(), syscall.SIGCONT))
	f.hear(frozen, "lost")
	frozen.End(os.Interrupt)
	// Resuming replays the server's journal, in which a late line would show.
	f.run("run", "--remote", "--yes", "--resume", r.ID)
	f.expect(r.ID, "a:A:v1 slow:B:v1 c:B:v1", "a slow slow c")
}

func TestNextWorkerInAHomeTakesUpWhatWasLeft(t *testing.T) {
	f := newFarm(t)
	r := f.launch(`["slow", "c"]`)
	machine := f.machine("A", f.token)
	first := f.work(machine, "--lease", "3s")
	f.awaitSlow()
	clone := f.note("dir")
	assert.OK(t, syscall.Kill(first.PID(), syscall.SIGSTOP))
	f.letGo()
	testbin.Eventually(t, "the call has finished, unsent", func() bool {
		return strings.Contains(machine.OK("workflow", "logs", r.ID+"-1").Stdout, "finished")
	})
	first.End(os.Kill)
	f.work(machine.With("WHO=B"))
	f.expect(r.ID, "slow:A:v1 c:B:v1", "slow c")
	if _, err := os.Stat(clone); err == nil {
		t.Error("the killed worker's clone is still there")
	}
}

func TestWorkerRidesOutAnOutage(t *testing.T) {
	f := newFarm(t)
	r := f.launch(`["a", "slow", "c"]`)
	w := f.work(f.machine("A", f.token), "--lease", "3s")
	f.awaitSlow()
	f.server.End(os.Kill)
	f.hear(w, "warning")
	f.letGo()
	f.awaitSlowGone()
	f.Serve("--listen", "127.0.0.1"+f.url[strings.LastIndex(f.url, ":"):])
	f.expect(r.ID, "a:A:v1 slow:A:v1 c:A:v1", "a slow c")
}

func TestRemoteRunIsStoppedDeniedAndResumedHere(t *testing.T) {
	f := newFarm(t)
	machine := f.machine("A", f.token)
	w := f.work(machine)
	waiting := f.Start("workflow", "run", "far.js", "--remote", "--yes", "--wait", "--args", `["a", "slow"]`)
	f.awaitSlow()
	var all api.List[remoteRun]
	f.JSON(&all, "workflow", "list")
	id := all.Items[0].ID
	f.run("stop", id)
	f.hear(w, "stopped")
	f.awaitSlowGone()
	var stopped remoteRun
	if end := waiting.Wait(); end.Exit != 1 || json.Unmarshal([]byte(end.Stdout), &stopped) != nil || stopped.Status != "stopped" {
		t.Errorf("%+v", end)
	}

	machine.OK("workflow", "config", "add", "deny", "far")
	if e := f.Fails(4, "workflow", "run", "--remote", "--yes", "--wait", "--resume", id); !strings.Contains(e.Message, "refuses the run") {
		t.Errorf("%+v", e)
	}
	if here := f.run("run", "--resume", id, "--yes", "--wait", "--agent", "echo here"); here.Result != "a:A:v1 here" {
		t.Errorf("%+v", here)
	}
}
