package mcp

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/testbin"
)

// The relay holds every result to its tool's schema, so a tool that is called here has been checked.
func TestEveryToolKeepsToItsSchema(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		d.Home = d.As("publisher", designtest.Repo(t, map[string]string{
			".storybook/main.ts":  `export default { stories: ["../src/*.stories.tsx"] };`,
			"src/index.ts":        `export * from "./Tag";`,
			"src/Tag.tsx":         `export function Tag({ label }: { label: string }) { return <b>{label}</b>; }`,
			"src/Tag.stories.tsx": `import { Tag } from "./Tag"; export default { title: "Tag", component: Tag }; export const New = { args: { label: "New" } };`,
			"figures.csv":         "day,orders\n",
		}))
		example, err := os.ReadFile("../../examples/decision.md")
		assert.OK(t, err)
		d.Write("plan.md", "---\ncapabilities: [db, assets, data]\n---\n"+string(example)+"\nWe ship on Monday.\n")

		a := d.connect(client{})
		a.agrees = true
		testbin.Contains(t, a.Instructions, "window.offprint")
		var url any
		called := map[string]bool{}
		use := func(tool string, arguments object, parts ...string) result {
			t.Helper()
			called[tool] = true
			return a.call(tool, arguments).gives(parts...)
		}
		about := func(tool string, arguments object, parts ...string) result {
			t.Helper()
			arguments["url"] = url
			return use(tool, arguments, parts...)
		}
		url = use("publish", object{"file_path": "plan.md"}, `"created"`).fields["url"]
		thread := comment(d.Home, "plan.md", "Why Monday?")
		about("watch", object{}, thread)
		about("comments", object{}, "Why Monday?")
		about("reply", object{"thread": thread, "text": "It is quiet."}, thread)
		about("resolve", object{"thread": thread}, `"resolved":true`)
		about("live_edit", object{"old": "on Monday", "new": "on Friday"}, `"version":2`)
		about("read", object{}, "on Friday")
		about("diff", object{}, "+We ship on Friday.")
		about("pull", object{"dir": "copy"}, "plan.md")
		about("check", object{}, `"ok":true`)
		about("read_page_data", object{}, `"days":22`)
		about("read_decisions", object{}, "first-release")
		about("write_db", object{"collection": "votes", "id": "a", "data": object{"yes": 1}}, `"revision"`)
		about("read_db", object{"collection": "votes"}, `"yes":1`)
		asset := about("upload_asset", object{"file_path": "figures.csv"}).fields["id"]
		about("list_assets", object{}, "figures.csv")
		about("read_asset", object{"id": asset}, "day,orders")
		about("delete_asset", object{"id": asset}, "deleted")
		about("share", object{"link": true}, `"link"`)
		d.Start("watch", "plan.md", "--reply-with", "true").Next(&object{})
		d.OK("watch", "plan.md", "--pause")
		about("resume_replies", object{}, `"resumed":1`)
		use("list", object{}, url.(string))
		use("status", object{}, `"watching"`)
		about("unwatch", object{}, `"stopped":true`)

		finish := func(tool string) result {
			r := use(tool, object{"wait_seconds": 0})
			for r.fields["status"] == "running" {
				r = use(tool, object{"run_id": r.fields["run_id"]})
			}
			testbin.Contains(t, r.text, `"ok":true`)
			return r
		}
		finish("design_check")
		url = finish("design_sync").fields["url"]
		testbin.Contains(t, a.agreed, "send the design system")
		if r := about("design_component", object{"name": "Tag"}, "label"); len(r.png) == 0 {
			t.Error("the component came with no screenshot")
		}

		d.OK("workflow", "config", "set", "agent.command", "cat")
		run := use("workflow_run", object{"script": script("echo", `return agent("hello")`)}, "async_launched").fields["run_id"]
		use("workflow_status", object{"run_id": run}, `"result":"hello"`)

		for _, tool := range a.Tools {
			if !called[tool.Name] {
				t.Errorf("%s was not called", tool.Name)
			}
		}
	})
}

func TestDesignSyncAsksBeforeItRunsAndReadsOnlyWhatIsOpen(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		d.Home = d.As("publisher", designtest.Repo(t, map[string]string{
			".storybook/main.ts":  `export default { stories: ["../src/*.stories.tsx"] };`,
			"src/Tag.stories.tsx": `import { label } from "./label"; export default { title: "Tag" }; export const New = () => <b>{label}</b>;`,
		}))
		away := d.As("publisher", t.TempDir())
		away.Write("label.ts", `export const label = "not for the agent";`)
		assert.OK(t, os.Link(filepath.Join(away.Work, "label.ts"), filepath.Join(d.Work, "src", "label.ts")))

		a, mute := d.connect(client{}), d.connect(client{mute: true})
		for _, tool := range []string{"design_check", "design_sync"} {
			mute.call(tool, object{}).refused("--allow design")
			a.call(tool, object{}).declined(d.Work, "code")
		}
		lacks(t, a.call("design_check", object{}).accepted().gives(`"ok":false`, "hard link").text, "not for the agent")
	})
}
