package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

func script(name, body string) string {
	return fmt.Sprintf("export const meta = {name: %q, description: 'A test'}\n%s\n", name, body)
}

// outcome waits for the run that the call started.
func (a *agent) outcome(launch call, parts ...string) result {
	a.t.Helper()
	return a.call("workflow_status", object{"run_id": launch.gives("async_launched").fields["run_id"]}).gives(parts...)
}

func TestAWorkflowNeedsConsent(t *testing.T) {
	on(t, []string{current}, func(t *testing.T, d desk) {
		report := object{"script": script("report", `return publish({text: "# " + await agent(args.title)})`), "args": object{"title": "Findings"}}
		a := d.connect(client{})
		a.call("workflow_run", report).refused("no agent", "config set")
		d.OK("workflow", "config", "set", "agent.command", "cat")
		a.call("workflow_run", object{"name": "research", "agent": "true"}).refused("invalid arguments")
		a.call("workflow_run", object{"script": "return 1"}).refused(`"invalid"`)
		d.Write(".env.js", script("secret", ""))
		a.call("workflow_run", object{"file_path": ".env.js"}).refused("unsafe_path")
		a.call("workflow_run", object{"file_path": "../other.js"}).refused("unsafe_path")
		a.call("workflow_run", report).declined(`Agent: "cat"`, "may publish", "await agent(args.title)", "Findings")
		made := a.outcome(a.call("workflow_run", report).accepted(), `"completed"`, `"title":"Findings"`, "Untrusted")
		a.outcome(a.call("workflow_run", object{"resume": made.fields["run_id"]}).accepted("Findings", "Resumes"), `"completed"`, `"finished":0`)

		d.connect(client{mute: true}).call("workflow_run", report).refused("--allow workflow")
		d.connect(client{}, "--read-only", "--allow", "workflow").call("workflow_run", report).refused("--read-only")
		d.connect(client{}, "--allow", "workflow").call("workflow_run", report).declined("may publish")
		mute := d.connect(client{mute: true}, "--allow", "workflow")
		mute.outcome(mute.call("workflow_run", report), `"failed"`, "may not publish")

		free := d.connect(client{mute: true}, "--allow", "workflow,publish")
		free.outcome(free.call("workflow_run", report), `"completed"`)
		d.Write("take.js", script("take", `return publish({text: "# Mine", url: args})`))
		free.outcome(free.call("workflow_run", object{"file_path": "take.js", "args": d.page("plan.md").ID}), `"failed"`, "did not make")

		d.Write(".offprint/workflows/inner.js", script("inner", `return "inside"`))
		outer := object{"script": script("outer", `return workflow("inner")`)}
		a.outcome(a.call("workflow_run", outer).accepted(`return "inside"`), `"result":"inside"`)
		a.outcome(a.call("workflow_run", object{"script": script("sly", `return workflow(args)`), "args": "inner"}).accepted(), `"failed"`, "nobody has agreed")
		d.OK("workflow", "config", "add", "deny", "inner")
		free.call("workflow_run", object{"name": "inner"}).refused("denied")
		free.outcome(free.call("workflow_run", outer), `"failed"`, "denied")
	})
}

func TestFollowingAWorkflow(t *testing.T) {
	on(t, []string{previous}, func(t *testing.T, d desk) {
		d.OK("workflow", "config", "set", "agent.command", "sleep 300")
		a := d.connect(client{})
		id := a.call("workflow_run", object{"script": script("slow", `await agent("wait")`)}).accepted().ok().fields["run_id"]
		stop := object{"run_id": id, "stop": true}
		a.call("workflow_status", object{"run_id": id, "wait_seconds": 0}).gives(`"status":"running"`)
		a.call("workflow_run", object{"resume": id}).refused("still running")
		d.connect(client{}, "--read-only").call("workflow_status", stop).refused("--read-only")
		d.connect(client{}).call("workflow_status", stop).declined("started elsewhere")
		a.call("workflow_status", stop).gives(`"status":"stopped"`)

		elsewhere := d
		elsewhere.Home = d.As("publisher", t.TempDir())
		elsewhere.connect(client{}).call("workflow_status", object{"run_id": id}).refused("unsafe_path")

		var whole string
		for r := a.outcome(a.call("workflow_run", object{"script": script("long", `return "é".repeat(30000)`)}).accepted()); ; {
			if len(r.text) > 25_000 {
				t.Fatalf("a result of %d bytes", len(r.text))
			}
			whole += r.fields["part"].(object)["json"].(string)
			if r.fields["next_cursor"] == nil {
				break
			}
			r = a.call("workflow_status", object{"run_id": r.fields["run_id"], "cursor": r.fields["next_cursor"]}).gives("Untrusted")
		}
		var joined struct{ Result string }
		assert.OK(t, json.Unmarshal([]byte(whole), &joined))
		if joined.Result != strings.Repeat("é", 30000) {
			t.Errorf("the parts join to %d bytes", len(joined.Result))
		}
	})
}
