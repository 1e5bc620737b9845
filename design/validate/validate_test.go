package validate

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/bundle"
	"github.com/offprint-dev/offprint/design/sheets"
	"github.com/offprint-dev/offprint/internal/designtest"
)

func built(t *testing.T) (*design.System, design.Files) {
	t.Helper()
	dir := designtest.Repo(t, map[string]string{
		"index.jsx":  `import "./own.css"; export const Button = () => <b />, Dialog = { Root: Button }, Tag = Object.assign(() => <i />, { Part: Button })`,
		"own.css":    ":root { --color-brand: red; --space-1: 4px }\n.b { --button-gap: 0; background: url(./dot.svg) }",
		"unused.css": "\n@font-face { font-family: A; src: url('./lost.woff2') }",
		"dot.svg":    `<svg xmlns="http://www.w3.org/2000/svg"/>`,
	})
	sys := &design.System{Shape: design.Package, Name: "fixture", Workspace: dir, Dir: ".", Entries: []string{"index.jsx"}, Components: []design.Component{
		{Name: "Button", Module: "index.jsx", Export: "Button", Previews: []design.Preview{{Name: "Primary"}}},
		{Name: "Dialog.Root", Module: "index.jsx", Export: "Dialog.Root"},
	}}
	out, err := bundle.Build(t.Context(), bundle.Options{System: sys, CacheDir: t.TempDir()})
	if err != nil || out.Problem != nil {
		t.Fatal(err, out)
	}
	docs := map[string]design.Doc{"Button": {Description: "Not a Carousel.", Props: []design.Prop{{Name: "look", Type: "Appearance"}}}}
	files := sheets.Write(sys, docs, out.Tokens, out.Exports, nil)
	maps.Copy(files, out.Files)
	return sys, files
}

func TestFiles(t *testing.T) {
	sys, good := built(t)
	if errs, warnings := Check(sys, good, nil); len(errs)+len(warnings) > 0 {
		t.Fatal(errs, warnings)
	}
	js := string(good[design.BundleJS])
	if len(closingExports(good[design.BundleJS])) != 3 {
		t.Error("a sound bundle would have to be parsed on every sync")
	}
	const declarations = "components/Button/Button.d.ts"
	for _, c := range []struct{ file, content, err, warning string }{
		{design.BundleJS, "export const Button = 1", "header cannot be read", ""},
		{design.BundleJS, strings.Replace(js, `"Button"`, `"Ghost"`, 1), "does not export: Ghost", ""},
		{design.BundleJS, js + "export const Extra = 1", "does not list: Extra", ""},
		{design.BundleJS, js + "}{", "does not parse", ""},
		{design.BundleImports, `{"react": "gone.js"}`, "gone.js", ""},
		{design.TokensPath, `{}`, "tokens.json: it is not the JSON", ""},
		{"components/Old/Old.md", "x", "stale", ""},
		{"components/Button/Button.md", "", "lacks this file", ""},
		{"components/Button/Button.json", `{"props": [{}]}`, "no name", ""},
		{declarations, "\nexport interface A { a: ; }", "Button.d.ts:2: the declarations do not parse", ""},
		{declarations, "/* open", "do not parse", ""},
		{"static/../x", "x", "static/../x", ""},
		{design.BundleCSS, `@font-face { src: url(./lost.woff2) }`, "unused.css:2: the font ./lost.woff2", ""},
		{design.BundleCSS, `a { background: url(../img/theirs.png) }`, "", "theirs.png"},
		{design.BundleCSS, `a { background: url(data:,x), url(#a), url(https://example.com/a.png), url("index.js?v=1#a") } /* url(no.png) */`, "", ""},
	} {
		files := maps.Clone(good)
		files[c.file] = []byte(c.content)
		errs, warnings := Check(sys, files, nil)
		if (len(errs) == 0) != (c.err == "") || !strings.Contains(fmt.Sprint(errs), c.err) || (len(warnings) == 0) != (c.warning == "") || !strings.Contains(fmt.Sprint(warnings), c.warning) {
			t.Errorf("%s = %.60q: %v, %v", c.file, c.content, errs, warnings)
		}
	}
}

func TestConventions(t *testing.T) {
	sys, files := built(t)
	for text, want := range map[string]string{
		"# Rules\n\nUse 'Buton' for actions.":                    ":3: the system has no component Buton. Did you mean Button?",
		"Use 'Carousel'.":                                        "no component Carousel",
		"Use '<Ghost size=\"s\" />'.":                            "no component Ghost",
		"Use <Ghost /> here.":                                    "no component Ghost",
		"Use 'Button.Root'.":                                     "no component Button.Root",
		"Use 'Tag.Foo'.":                                         "no component Tag.Foo",
		"See 'Button.Props' and 'Tag.Part'.":                     "",
		"Use 'Dialog.Rot'.":                                      "Did you mean Dialog.Root?",
		"'''jsx\n<Button>\n<Button><Ghost/></Button>\n'''":       ":3: the system has no component Ghost",
		"'''js\nimport {\n  Button,\n  Ghost } from \"fixture\"": ":4: the system has no component Ghost",
		"- a\n- '--color-brnd'":                                  ":2: the system has no token --color-brnd. Did you mean --color-brand?",
		"Use '--no-such-token'.":                                 "no token --no-such-token",
		"Use '--radius-*'.":                                      "no token --radius-*",
		"Paint with var(--color-nope).":                          "no token --color-nope",
		"'''css\na { color: var(--ink) }\n'''":                   "no token --ink",
		"Use 'Button', 'Dialog', '<Dialog.Root>' and 'Primary'.": "",
		"'--color-brand', '--space-*', '--space-{n}', '--button-gap', 'var(--maybe, 0)'":                                "",
		"Press 'Enter'. Read 'README', 'ButtonProps', 'Appearance', 'ReactNode', 'useState<Item>()', 'React.Fragment'.": "",
		"Run it with '--update-snapshots'.\n\n'--force' and 'git push --tags' -- Design Rules --- <!-- <Ghost/> -->":    "",
		"'''tsx\nimport { Link } from \"router\";\nfunction Page() { return <Link><MyThing /><Page /></Link> }\n'''":    "",
		"'''css\na { --mine: 1; top: var(--mine) }\n'''\n\n'''sh\ntool --flag <Name>\n'''":                              "",
	} {
		errs, _ := Check(sys, files, []byte(strings.ReplaceAll(text, "'", "`")))
		if len(errs) != min(len(want), 1) || !strings.Contains(fmt.Sprint(errs), want) {
			t.Errorf("%q: got %v, want %q", text, errs, want)
		}
	}
}
