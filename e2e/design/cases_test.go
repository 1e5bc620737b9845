package design

import (
	"image/color"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/image/font/gofont/gomono"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/config"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/testbin"
)

func TestAwkwardStories(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/awkward.txtar")
	assert.OK(t, err)
	content := files{".storybook/main.ts": storybookMain, "public/late.ttf": string(gomono.TTF)}
	for _, f := range archive.Files {
		content[f.Name] = string(f.Data)
	}
	r := newRepo(t, content)

	first := r.verdict(6, "check")
	if _, err := os.Stat(r.Dir); err == nil {
		equal(t, "stopping the server after a check", r.publisher().OK("stop", "--json").Stdout, `{"stopped":false}`+"\n")
	}
	for _, same := range [][2]string{{"font--late", "font--ready"}, {"motion--fade", "motion--still"}, {"play--clicked", "play--open"}} {
		equal(t, same[0]+" beside "+same[1], first.pixels(same[0]), first.pixels(same[1]))
	}
	for _, apart := range [][2]string{{"font--ready", "font--fallback"}, {"loud--text", "quiet--text"}} {
		if first.pixels(apart[0]) == first.pixels(apart[1]) {
			t.Errorf("%s looks like %s", apart[0], apart[1])
		}
	}
	equal(t, "the dialog's middle", color.RGBAModel.Convert(first.screenshot("portal--dialog").At(400, 250)), color.Color(color.RGBA{R: 255, A: 255}))
	first.preview("data-display-typed-meta--with-2-items", design.OK)
	first.preview("broken--nothing", design.Blank)
	testbin.Contains(t, first.preview("broken--throws", design.Error).String(), "src/broken.stories.tsx:5: ", "no such colour")
	testbin.Contains(t, first.preview("play--fails", design.Error).String(), "the door is stuck")

	// With no cache, and without the file that brings global CSS, everything is rendered again and looks the same.
	assert.OK(t, os.RemoveAll(config.CacheDir(r.Work)))
	assert.OK(t, os.Remove(filepath.Join(r.Work, "src/loud.stories.tsx")))
	second := r.verdict(0, "sync", "--skip-broken")
	for id, p := range second.previews() {
		equal(t, id+" was captured again", p.Captured, true)
		equal(t, id, p.SHA256, first.previews()[id].SHA256)
	}

	r.write(files{"src/inner.css": ".imported { color: purple; }"})
	third := r.verdict(6, "sync")
	equal(t, "captured after an edit behind @import", third.captured(), "imported--text")
	equal(t, "changes", len(third.PendingGrades), 1)
}

func TestFactoriesAndTheirExtensions(t *testing.T) {
	r := newRepo(t, files{
		".storybook/main.ts": `import { defineMain } from "@storybook/react-vite/node";
export default defineMain({ stories: ["../src/*.stories.tsx"] });`,
		".storybook/preview.ts": `import { definePreview } from "@storybook/react-vite";
export default definePreview({});`,
		"src/Chip.stories.tsx": `import preview from "../.storybook/preview";
const meta = preview.meta({ title: "Chip", component: ({ text, colour }) => <b style={{ color: colour }}>{text}</b> });
export const Base = meta.story({ args: { text: "Chip", colour: "navy" } });
export const Extended = Base.extend({ args: { colour: "red" } });
export const Spelled = meta.story({ args: { text: "Chip", colour: "red" } });`,
	})
	v := r.verdict(0, "check")
	equal(t, "the extended story", v.pixels("chip--extended"), v.pixels("chip--spelled"))
	if v.pixels("chip--extended") == v.pixels("chip--base") {
		t.Error("the extension's args were not used")
	}
}
