package design

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/browsertest"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestExampleSyncsAndAPageImportsIt(t *testing.T) {
	r := newRepo(t, nil)
	example := os.DirFS("../../examples/design-system")
	assert.OK(t, fs.WalkDir(example, ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == "node_modules" || path == config.Cache:
			return fs.SkipDir
		case d.IsDir():
			return nil
		}
		text, err := fs.ReadFile(example, path)
		r.Write(path, string(text))
		return err
	}))
	v := r.verdict(0, "sync")
	equal(t, "components", len(v.Components), 8)
	if len(v.Warnings) > 0 {
		t.Errorf("warnings: %+v", v.Warnings)
	}

	page := r.publisher().Publish("mockup.html", "--design", ".")
	equal(t, "the page's warnings", len(page.Warnings), 0)
	equal(t, "its files", page.Files, 1)
	frame := browsertest.Open(t, page.OpenURL).Frame()
	frame.Click("section button")
	frame.Wait(`document.querySelector("[role=status]")?.textContent.includes("Invitation sent")`)
	equal(t, "the button's colour", frame.Text(`getComputedStyle(document.querySelector("button")).backgroundColor`), "rgb(11, 110, 117)")

	r.Write(filepath.Join(config.Folder, "conventions.md"), "Keep it plain.\n")
	equal(t, "the next version", r.verdict(0, "sync").Version, 2)
	for _, step := range []struct {
		flag   string
		pinned int
	}{{"--title=Kept", 1}, {"--design=" + v.URL, 2}, {"--design=" + v.URL + "?v=1", 1}, {"--design=none", 0}} {
		equal(t, "the pin after "+step.flag, r.publisher().Publish("mockup.html", step.flag).Contract.Design.Version, step.pinned)
	}
	testbin.Contains(t, r.publisher().Fails(5, "publish", "mockup.html", "--design", page.URL).Message, "not a design project")
	testbin.Contains(t, r.publisher().Fails(5, "publish", "mockup.html", "--url", v.URL).Message, "design")
}

func TestPackageWithNoStories(t *testing.T) {
	r := newRepo(t, files{
		"node_modules/widgets/package.json": `{"name": "widgets", "version": "1.0.0", "type": "module", "main": "index.js", "types": "index.d.ts"}`,
		"node_modules/widgets/index.d.ts": `import type { ReactElement } from "react";
export declare function Label(props: { text: string }): ReactElement;
export declare function Item(props: { inMenu?: boolean }): ReactElement;`,
		"node_modules/widgets/index.js": `import { createElement } from "react";
export const Label = ({ text }) => createElement("b", null, text);
export function Item({ inMenu }) {
  if (!inMenu) throw new Error("Item belongs in a Menu");
  return createElement("i", null, "Item");
}`,
	})
	testbin.Contains(t, r.OK("init", "--package", "widgets").Stdout, "widgets")
	first := r.OK("sync")
	testbin.Contains(t, first.Stderr, "Item belongs in a Menu")
	testbin.Contains(t, first.Stdout, "Synced version 1", "2 components")

	var promoted struct{ Path string }
	r.JSON(&promoted, "preview", "promote", "Item")
	testbin.Contains(t, r.Read(promoted.Path), "Item")
	r.Write(promoted.Path, `import { Item } from "widgets";
export default { title: "Item", component: Item };
export const Default = { args: { inMenu: true } };`)
	r.verdict(0, "sync", "--accept-changes").pixels("item--default")
}
