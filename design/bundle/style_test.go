package bundle_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/assert"
	"github.com/offprint-dev/offprint/internal/designtest"
)

func TestCSSModules(t *testing.T) {
	r := newRepo(t, files{
		"src/index.ts":       `export { default as a } from "./a/x.module.css"; export { default as b } from "./b/x.module.css"`,
		"src/a/x.module.css": `.root { color: red } .is-big { composes: root; composes: root from "../b/x.module.css"; width: 9px } :global(.page) { margin: 0 }`,
		"src/b/x.module.css": `.root { color: blue }`,
	})
	names := r.evaluate("[m.a.root, m.b.root]")
	a, b, _ := strings.Cut(strings.Trim(names, `["]`), `","`)
	if a == b {
		t.Fatalf("both files' classes are %s", a)
	}
	contains(t, r.css(), "."+a+"{color:red}", "."+b+"{color:", ".page{margin:0}")
	contains(t, r.evaluate("m.a.isBig"), a, b)

	r.write(files{"src/a/x.module.css": `.first { top: 0 } .root { color: green }`})
	r.expect("[m.a.root, m.b.root]", names)
}

func TestAssets(t *testing.T) {
	r := newRepo(t, files{
		"src/index.ts": `import "./main.css"; export { default as logo } from "./Lögo 1.png";
			export { default as url } from "./note.js?url"; export { default as raw } from "./note.js?raw"`,
		"src/main.css":       `@import "./fonts/face.css" layer(base); a { background: url("./Lögo 1.png") }`,
		"src/fonts/face.css": `@font-face { font-family: F; src: url(./f.woff2?v=1) }`,
		"src/fonts/f.woff2":  "font\r\n",
		"src/Lögo 1.png":     "image",
		"src/note.js":        "not </script> code",
	})
	out := r.build()
	var got []string
	for _, match := range regexp.MustCompile(`url\("?([^")]+)`).FindAllStringSubmatch(string(out.Files[design.BundleCSS]), -1) {
		got = append(got, string(out.Files[design.BundleDir+match[1]]))
	}
	if strings.Join(got, "|") != "font\r\n|image" {
		t.Errorf("the sheet's URLs lead to %q", got)
	}
	r.expect(`await import("node:fs").then((fs) => [m.raw, ...[m.logo, m.url].map((url) => fs.readFileSync(new URL(url), "utf8"))])`,
		`["not </script> code","image","not </script> code"]`)
}

func TestPostCSS(t *testing.T) {
	r := newRepo(t, files{
		"postcss.config.cjs": `const { brand } = require("./brand.cjs");
			module.exports = { plugins: [{ postcssPlugin: "brand", Declaration(d) { if (d.value === "brand") d.value = brand } }] }`,
		"brand.cjs":    `exports.brand = "teal"`,
		"src/index.ts": `import "./a.css"`,
		"src/a.css":    `@import "./b.css";`,
		"src/b.css":    `b { color: brand }`,
	})
	contains(t, r.css(), "b{color:teal}")
	r.write(files{"brand.cjs": `exports.brand = "navy"`})
	contains(t, r.css(), "b{color:navy}")
}

func TestTailwind(t *testing.T) {
	for name, tree := range map[string]files{
		"3": {
			"postcss.config.js":  `export default { plugins: { tailwindcss: {} } }`,
			"tailwind.config.js": `export default { content: ["./src/**/*.tsx"] }`,
			"src/a.css":          `@tailwind utilities;`,
		},
		"4 with PostCSS": {
			"postcss.config.js": `export default { plugins: { "@tailwindcss/postcss": {} } }`,
			"src/a.css":         `@import "tailwindcss";`,
		},
		"4 alone": {"src/a.css": `@import "tailwindcss";`},
	} {
		t.Run(name, func(t *testing.T) {
			tree["src/index.ts"], tree["src/a.tsx"] = `import "./a.css"`, `<b className="italic" />`
			r := newRepo(t, tree)
			if name == "3" {
				link := filepath.Join(r.sys.Workspace, "node_modules", "tailwindcss")
				assert.OK(t, os.Remove(link))
				assert.OK(t, os.Symlink(filepath.Join(designtest.Root(), "node_modules", "tailwindcss3"), link))
			}
			contains(t, r.css(), ".italic{")
			r.write(files{"src/a.tsx": `<b className="truncate" />`})
			contains(t, r.css(), ".truncate{")
			r.write(files{"src/new/b.tsx": `<b className="uppercase" />`})
			contains(t, r.css(), ".uppercase{")
		})
	}
}

func TestSass(t *testing.T) {
	r := newRepo(t, files{
		"src/index.ts":       `import "./a.scss"`,
		"src/a.scss":         `@use "colors"; a { b { color: colors.$main; top: $gap } }`,
		"theme/_colors.scss": `$main: teal;`,
	})
	r.sys.SassPaths, r.sys.SassPrelude = []string{"theme"}, "$gap: 3px;\n"
	contains(t, r.css(), "a b{color:teal;top:3px}")
	r.write(files{"theme/_colors.scss": `$main: navy;`})
	contains(t, r.css(), "color:navy")
	r.write(files{"theme/_colors.scss": "\n$main: $missing;"})
	problemAt(t, r.try().Problem, "theme/_colors.scss", 2, "Undefined variable")
}

func TestSVGR(t *testing.T) {
	r := newRepo(t, files{
		"src/index.ts": `export { default as Icon } from "./i.svg?react"; export { default as url } from "./i.svg"`,
		"src/i.svg":    `<svg stroke-width="2"/>`,
	})
	r.expect(`[m.Icon({}).props.strokeWidth, m.url.endsWith(".svg")]`, `[2,true]`)
	r.write(files{"src/i.svg": `<svg stroke-width="3"/>`})
	r.expect(`m.Icon({}).props.strokeWidth`, `3`)
}

func TestAnImportedSheetIsInThePagesKey(t *testing.T) {
	r := newRepo(t, files{"a.stories.ts": `import "./a.css"`, "a.css": `@import "./deep.css";`, "deep.css": `a { top: 0 }`})
	before := r.build().Pages["a.stories.ts"]
	r.write(files{"deep.css": `a { top: 1px }`})
	if r.build().Pages["a.stories.ts"].Key == before.Key {
		t.Error("the key stayed the same")
	}
}

func TestTokens(t *testing.T) {
	out := newRepo(t, files{
		"src/index.ts":   `import "./tokens.css"`,
		"src/tokens.css": `:root { --ink: #123; --text: var(--ink); --gap: 4px } .dark { --ink: #eee } .button { --own: 1px }`,
	}).build()
	want := []design.Token{
		{Name: "--gap", Value: "4px", Kind: "size"},
		{Name: "--ink", Value: "#123", Kind: "color", Themes: map[string]string{".dark": "#eee"}},
		{Name: "--text", Value: "var(--ink)", Kind: "color"},
	}
	if !reflect.DeepEqual(out.Tokens, want) {
		t.Errorf("tokens = %v", out.Tokens)
	}
}

func TestStylesFromPackagesAndAsValues(t *testing.T) {
	r := newRepo(t, files{
		"package.json": `{"name": "fixture", "devDependencies": {"@svgr/webpack": "8"}}`,
		"src/index.ts": `import "./a.css"; export * as s from "./b.module.scss"; export { default as text } from "./c.css?inline";
			export { ReactComponent as Icon } from "./i.svg"`,
		"src/a.css": `@import "kit";`, "src/c.css": `u { top: 0 }`, "src/i.svg": `<svg/>`,
		"src/b.module.scss":             `@use "~kit/vars"; .a { &-b { top: vars.$gap } } :export { gap: vars.$gap }`,
		"node_modules/kit/package.json": `{"name": "kit", "main": "index.js", "style": "kit.css"}`,
		"node_modules/kit/kit.css":      `i { top: 1px }`, "node_modules/kit/_vars.scss": `$gap: 2px;`,
	})
	r.expect(`[m.s.default.gap, m.s["a-b"].endsWith("a-b"), m.text.trim(), m.Icon({}).type]`, `["2px",true,"u{top:0}","svg"]`)
	contains(t, r.css(), "i{top:1px}", "a-b{top:2px}")
}
