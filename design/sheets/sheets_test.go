package sheets

import (
	"bytes"
	"flag"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/designtest"
	"github.com/offprint-dev/offprint/internal/npmtool"
)

func write(doc design.Doc, conventions string) design.Files {
	sys := &design.System{Name: "@acme/ui", Components: []design.Component{
		{Name: "Button", Module: "src/Button.tsx", Export: "default", Previews: []design.Preview{{Name: "Primary"}, {Name: "With Icon"}}},
		{Name: "Dialog.Root", Module: "src/index.ts", Export: "Dialog.Root"},
		{Name: "Dialog", Module: "src/index.ts", Export: "Dialog"},
		{Name: "2 Columns"},
	}}
	docs := map[string]design.Doc{"Button": doc, "Dialog.Root": {}, "Dialog": {Root: "Root", Parts: []string{"Root", "Title"}}}
	return Write(sys, docs, []design.Token{{Name: "--brand"}}, []string{"Button", "Dialog"}, []byte(conventions))
}

func button() design.Doc {
	return design.Doc{Description: "Starts an action.", Extends: "ButtonHTMLAttributes<HTMLButtonElement>", Props: []design.Prop{
		{Name: "label", Type: "string", Required: true, Sample: `"Label"`},
		{Name: "size", Type: `"sm" | "md"`, Default: `"md"`, Description: "How big."},
		{Name: "color", Type: "Responsive<Theme.Color, { A: 1; }>", Deprecated: true},
		{Name: "data-x", Type: "(e: MouseEvent<HTMLElement, MouseEvent>) => typeof thing"},
		{Name: "odd", Type: "one of these"},
		{Name: "children", Type: "ReactNode"},
	}}
}

func TestSheets(t *testing.T) {
	files := write(button(), "\ufeff# Rules\r\n\r\nBe kind.\r\n")
	for file, wants := range map[string][]string{
		"components/Button/Button.md": {
			"# Rules\n\nBe kind.\n\n---\n\n# Button\n", `import { Button } from "@acme/ui";`, `<Button label="Label" size="sm">…</Button>`,
			"| `size` | `\"sm\" \\| \"md\"` | `\"md\"` | How big. |", "Primary, With Icon",
		},
		"components/Dialog.Root/Dialog.Root.md":   {"import { Dialog } from", "<Dialog.Root />"},
		"components/Dialog.Root/Dialog.Root.json": {`"props": []`},
		"components/Dialog/Dialog.md":             {"<Dialog.Root />", "`Dialog.Title`"},
		"components/Button/Button.d.ts":           {`@default "md"`, "@deprecated", "odd?: unknown;"},
		"README.md":                               {"Be kind.", "--design URL", `"react-dom/client"`, `createElement(Button, { label: "Label"`, "(components/2%20Columns/2%20Columns.md)", "var(--brand)"},
	} {
		for _, want := range wants {
			if !strings.Contains(string(files[file]), want) {
				t.Errorf("%s lacks %q:\n%s", file, want, files[file])
			}
		}
	}
}

func TestDeclarationsTypeCheck(t *testing.T) {
	repo := map[string]string{
		"tsconfig.json": `{"compilerOptions": {"strict": true, "noEmit": true, "jsx": "react-jsx", "types": [], "skipDefaultLibCheck": true}}`,
		"use.tsx": `import { Button } from "./components/Button/Button.js";
			export const good = <Button label="a" size="sm" disabled />;
			// @ts-expect-error
			export const bad = <Button label="a" size="huge" />;`,
	}
	for path, content := range write(button(), "") {
		repo[path] = string(content)
	}
	tool, err := npmtool.TypeScript().Dir(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(filepath.Join(tool, "lib", "tsc"), "-p", designtest.Repo(t, repo)).CombinedOutput(); err != nil {
		t.Errorf("%v: %s\n%s", err, out, repo["components/Button/Button.d.ts"])
	}
}

func TestTextStaysText(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := rapid.SampledFrom([]string{"*/", "/*", "//", "`", "```", "|", `\`, "\n", "\n\n", "\r", "\u2028", "<img src=x>", "![a](b)", "# ", "1. ", "~~~", "}", "{", ";", `"`, "'", "a", " ", "; } export const leak = 1; interface Z { a: 1"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table))
	rapid.Check(t, func(t *rapid.T) {
		files := write(design.Doc{Description: text.Draw(t, "about"), Extends: text.Draw(t, "extends"), Props: []design.Prop{
			{Name: "a" + text.Draw(t, "name"), Type: text.Draw(t, "type"), Default: text.Draw(t, "default"), Description: text.Draw(t, "description") + " last"},
			{Name: "b", Type: "string", Required: true, Sample: text.Draw(t, "sample")},
		}}, rapid.SampledFrom([]string{"", "```js\nopen", "<!-- open", "~~~~\n```\n"}).Draw(t, "conventions"))

		declared := files["components/Button/Button.d.ts"]
		if out := api.Transform(string(declared), api.TransformOptions{Loader: api.LoaderTS}); len(out.Errors) > 0 || bytes.Contains(out.Code, []byte("leak")) {
			t.Fatalf("%v\n%s", out.Errors, declared)
		}
		var html bytes.Buffer
		if err := markdown.Convert(files["components/Button/Button.md"], &html); err != nil {
			t.Fatal(err)
		}
		for tag, want := range map[string]int{"<h1>": 1, "<h2>": 2, "<td>": 8, "<img": 0, "<ol": 0, "<td>required</td>": 1} {
			if strings.Count(html.String(), tag) != want {
				t.Fatalf("want %d of %s in\n%s", want, tag, &html)
			}
		}
		if _, sheet, _ := strings.Cut(html.String(), "<h1>"); strings.Contains(sheet, "raw HTML omitted") {
			t.Fatalf("markup in\n%s", sheet)
		}
	})
}
