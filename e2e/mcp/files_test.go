package mcp

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/internal/assert"
)

func TestFilesThatAreClosedToAgents(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		const private = "not for the agent"
		p := d.page("plan.md")
		away := d.As("publisher", t.TempDir())
		away.Write("notes.md", private)
		away.Write("twin.md", private)
		outside := filepath.Join(away.Work, "notes.md")
		climbing, err := filepath.Rel(d.Work, outside)
		assert.OK(t, err)
		for _, name := range []string{".env", ".env.local", "id_ed25519", "tls.key", "drafts/next.md"} {
			d.Write(name, private)
		}
		assert.OK(t, os.Symlink(outside, filepath.Join(d.Work, "link.md")))
		assert.OK(t, os.Symlink(".env", filepath.Join(d.Work, "alias.md")))
		assert.OK(t, os.Link(filepath.Join(away.Work, "twin.md"), filepath.Join(d.Work, "twin.md")))

		// No yes could open them, so nothing is asked.
		a := d.connect(client{}, "--deny", "drafts/**")
		for _, path := range []string{
			outside, climbing, "link.md", "alias.md", "twin.md", ".env", ".env.local", "id_ed25519", "tls.key", "drafts/next.md",
			os.DevNull, "//127.0.0.1/share/page.md", `\\127.0.0.1\share\page.md`,
		} {
			for _, use := range []struct {
				tool      string
				arguments object
			}{
				{"publish", object{"file_path": path}},
				{"publish", object{"file_path": "plan.md", "files": []string{path}}},
				{"check", object{"file_path": path}},
				{"upload_asset", object{"file_path": path, "url": p.URL}},
			} {
				lacks(t, a.call(use.tool, use.arguments).refused("unsafe_path"), private)
			}
		}
		a.call("pull", object{"url": p.URL, "dir": filepath.Join(away.Work, "copy")}).refused("unsafe_path")
		for _, tool := range []string{"design_check", "design_sync"} {
			a.call(tool, object{"dir": away.Work}).refused("unsafe_path")
		}

		d.Write("gallery.html", `<h1>Gallery</h1><script src="twin.js"></script>`)
		assert.OK(t, os.Link(filepath.Join(away.Work, "twin.md"), filepath.Join(d.Work, "twin.js")))
		a.call("publish", object{"file_path": "gallery.html"}).refused("hard link")

		root := url.URL{Scheme: "file", Path: filepath.ToSlash(away.Work)}
		d.connect(client{roots: []string{root.String()}}).call("publish", object{"file_path": outside}).accepted("notes.md").gives(`"created"`)
	})
}

func TestAFileChangedDuringTheQuestionIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		p := d.page("plan.md")
		a := d.connect(client{})
		for tool, arguments := range map[string]object{"publish": {}, "upload_asset": {"url": p.URL}} {
			for how, change := range map[string]func(name string){
				"rewritten": func(name string) { d.Write(name, "# Later\n") },
				"swapped": func(name string) {
					d.Write("other", "# Later\n")
					assert.OK(t, os.Rename(filepath.Join(d.Work, "other"), filepath.Join(d.Work, name)))
				},
			} {
				name := tool + "-" + how + ".md"
				arguments := maps.Clone(arguments)
				arguments["file_path"] = name
				d.Write(name, "# Shown\n")
				asked := a.call(tool, arguments).asks(name, "8 B")
				change(name)
				asked.answer("accept").refused("file_changed")
				a.call(tool, arguments).declined(name)
			}
		}
		lacks(t, d.OK("list").Stdout, "Later")
		lacks(t, d.OK("asset", "list", p.ID, "--json").Stdout, `"id"`)
	})
}

func TestAStalePublishCannotBeForced(t *testing.T) {
	onBoth(t, func(t *testing.T, d desk) {
		p := d.page("plan.md")
		ann := d.colleague("ann", "editor", p)
		a := d.connect(client{mute: true}, "--allow", "publish,read")

		ann.OK("edit", p.URL, "--replace", "Monday", "--with", "Tuesday")
		d.Write("plan.md", d.Read("plan.md")+"\n## Risks\n\nNone.\n")
		a.call("publish", object{"file_path": "plan.md"}).refused("stale")
		a.call("publish", object{"file_path": "plan.md", "force": true}).refused("force")
		a.call("publish", object{"file_path": "plan.md", "base": 2}).refused(`"unread"`)
		a.call("read", object{"url": p.URL}).gives("Tuesday")
		a.call("publish", object{"file_path": "plan.md", "base": 2}).gives(`"version":3`)

		ann.OK("edit", p.URL, "--replace", "Monday", "--with", "Friday")
		d.Write("plan.md", d.Read("plan.md")+"\nOr few.\n")
		a.call("publish", object{"file_path": "plan.md"}).refused("stale")
		a.call("pull", object{"url": p.URL, "dir": "."}).ok()
		a.call("publish", object{"file_path": "plan.md"}).gives(`"version":5`)
		a.call("read", object{"url": p.URL}).gives("Friday", "Or few.")
	})
}
