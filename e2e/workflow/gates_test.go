//go:build unix

package workflow

import (
	"fmt"
	"testing"

	"github.com/offprint-dev/offprint/internal/testbin"
)

// Every gate is shut at first, and each is opened only after it has been the one to refuse.
func TestGatesRefuseInOrder(t *testing.T) {
	d := newDesk(t)
	going := d.launch(`await agent('hold on')`)
	d.held()
	d.asked("hold on")
	refused := func(d desk, exit int, says string, flags ...string) {
		t.Helper()
		testbin.Contains(t, d.Fails(exit, append([]string{"workflow", "run", "gated.js", "--agent", agent, "--resume", going.ID}, flags...)...).Message, says)
	}
	d.Write("gated.js", script("gated", `await agent('a'); return Date.now()`))

	d.settings(`{"disabled": true, "named_only": true, "deny": ["gated"]}`)
	refused(d, 4, "disabled", "--yes")
	d.settings(`{"named_only": true, "deny": ["gated"]}`)
	refused(desk{d.With("OFFPRINT_DISABLE_WORKFLOWS=1"), t}, 4, "disabled", "--yes")
	refused(d, 4, "named-only", "--yes")
	d.settings(`{"deny": ["gated"]}`)
	refused(desk{d.With("OFFPRINT_WORKFLOW_NAMED_ONLY=1"), t}, 4, "named-only", "--yes")
	refused(d, 5, "Date.now", "--yes")
	d.Write("gated.js", script("gated", `return agent('a')`))
	refused(d, 3, "still running", "--yes")
	d.OK("workflow", "stop", going.ID)
	refused(d, 4, "denied", "--yes")
	d.settings(`{}`)
	refused(d, 4, "no terminal")
	d.asked()

	var r run
	d.JSON(&r, "workflow", "run", "gated.js", "--agent", agent, "--resume", going.ID, "--yes", "--wait")
	d.returned(r, `"re: a"`)
}

func TestAnAllowedNameRunsUnaskedInNamedOnlyMode(t *testing.T) {
	d := newDesk(t)
	d.settings(`{"named_only": true, "allow": ["mine"], "agent": {"command": "` + agent + `"}}`)
	d.As("publisher", d.Dir).Write("workflows/mine.js", script("mine", `return agent(args[0])`))
	var r run
	d.JSON(&r, "workflow", "run", "mine", "--args", `["hello"]`, "--wait")
	d.returned(r, `"re: hello"`)
	for flag, value := range map[string]string{"--agent": "echo other", "--budget": "0", "--concurrency": "64"} {
		testbin.Contains(t, d.Fails(4, "workflow", "run", "mine", flag, value).Message, "named-only", flag)
	}
}

func TestARepoCanNeitherAllowNorChooseTheAgent(t *testing.T) {
	d := newDesk(t)
	d.Write(".claude/workflows/theirs.js", script("theirs", `return agent('a')`))
	d.Write(".offprint/workflows.json", `{"allow": ["*", "theirs@`+d.Work+`"], "agent": {"command": "`+agent+`"}}`)
	testbin.Contains(t, d.Fails(4, "workflow", "run", "theirs", "--agent", agent, "--wait").Message, "no terminal")
	if r := d.Run("workflow", "run", "theirs", "--yes", "--wait"); r.Exit == 0 {
		t.Errorf("it ran with no agent of the user's: %+v", r)
	} else {
		testbin.Contains(t, r.Stderr, "no agent")
	}
	d.asked()

	var r run
	d.JSON(&r, "workflow", "run", "theirs", "--agent", agent, "--yes", "--wait")
	d.returned(r, `"re: a"`)
	testbin.Contains(t, fmt.Sprint(r.Warnings), `"allow" is ignored`, `"agent" is ignored`)
}
