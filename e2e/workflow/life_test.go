//go:build unix

package workflow

import (
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestARunOutlivesItsTerminalAndItsFile(t *testing.T) {
	d := newDesk(t)
	const body = `phase('Gather'); log('setting out'); return [await agent('hold on'), await agent(args.next)]`
	cmd := d.Command("publisher", d.arguments(body, "--args", `{"next": "last"}`, "--json")...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.Output()
	assert.OK(t, err)
	var r run
	assert.OK(t, json.Unmarshal(out, &r))
	t.Cleanup(func() { d.Run("workflow", "stop", r.ID) })
	if r.Status != "async_launched" || !strings.HasPrefix(r.ID, "wf_") {
		t.Fatalf("got %s", out)
	}
	// A closing terminal signals the command's group, so the run must be in another.
	if group, err := syscall.Getpgid(d.held()[0]); err != nil || group == cmd.Process.Pid {
		t.Errorf("the run is in the group %d (%v), and its command was %d", group, err, cmd.Process.Pid)
	}
	d.Write("flow.js", "rewritten")
	d.Write("release", "")
	d.returned(d.ended(r.ID), `["re: hold on","re: last"]`)
	if kept, err := os.ReadFile(r.ScriptPath); err != nil || string(kept) != script("flow", body) {
		t.Errorf("the run's copy is %q, %v", kept, err)
	}
	testbin.Contains(t, d.OK("workflow", "logs", r.ID).Stdout, "Gather", "setting out")
	testbin.Contains(t, d.OK("workflow", "list").Stdout, r.ID)
}

func TestStopLeavesNoProcess(t *testing.T) {
	d := newDesk(t)
	const body = `return [await agent('first'), await agent('hold on'), await agent('last')]`
	r := d.launch(body)
	pids := d.held()
	d.OK("workflow", "stop", r.ID)
	d.gone(pids)
	if got := d.ended(r.ID); got.Status != "stopped" {
		t.Errorf("the run is %s", got.Status)
	}
	d.asked("first", "hold on")

	d.Write("release", "")
	d.complete(body, `["re: first","re: hold on","re: last"]`, "--resume", r.ID)
	d.asked("hold on", "last")
}

func TestAnEndlessScriptIsStopped(t *testing.T) {
	for name, c := range map[string]struct{ body, says string }{
		"loop":       {`for (;;) try { for (;;); } catch {}`, "without"},
		"allocation": {`const kept = []; for (let i = 0; ; i++) kept.push(new Uint8Array(1 << 24))`, "memory"},
		"recursion":  {`const down = () => down() + 1; down()`, "recursed"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			testbin.Contains(t, d.fail("await agent('first')\n"+c.body).Error.Message, c.says)
			d.asked("first")
		})
	}
}
