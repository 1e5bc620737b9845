package bundle_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/design/bundle"
	"github.com/offprint-dev/offprint/internal/designtest"
)

func component(name, text string) string {
	return `import { forwardRef } from "react"; import s from "./` + name + `.module.css";
export const ` + name + ` = forwardRef(() => <b className={s.root}>` + text + "</b>);\n" + name + `.displayName = "` + name + `";`
}

func twoComponents() files {
	tree := files{"src/index.ts": "export * from './A';\nexport * from './B';\n"}
	for _, name := range []string{"A", "B"} {
		tree["src/"+name+".tsx"] = component(name, "one")
		tree["src/"+name+".module.css"] = ".root {\n  color: red;\n}\n"
		tree["src/"+name+".stories.tsx"] = "import { " + name + " } from '.';\nexport default { component: " + name + " };\nexport const One = {};\n"
	}
	return tree
}

func TestAnEditChangesOnlyThePagesThatUseIt(t *testing.T) {
	r := newRepo(t, twoComponents())
	before := r.build()
	for _, step := range []struct {
		edit files
		want string
	}{
		{files{"src/A.tsx": component("A", "two")}, "A"},
		{files{"src/B.module.css": ".root { color: blue }"}, "B"},
		{files{"src/A.tsx": "/** Docs. */\ntype T = 1;\n" + component("A", "two")}, ""},
		{files{
			"src/C.tsx": component("C", "one"), "src/C.module.css": ".root { top: 0 }", "src/C.stories.tsx": "import './C'; import './c.css'",
			"src/c.css": "b { top: 0 }", "src/index.ts": "export * from './C'; export * from './A'; export * from './B'",
		}, ""},
		{files{"src/C.tsx": "document.title = 'set on import'; export const C = 1"}, "AB"},
	} {
		r.write(step.edit)
		after, got := r.build(), ""
		for _, name := range []string{"A", "B"} {
			file := "src/" + name + ".stories.tsx"
			if after.Pages[file].Key != before.Pages[file].Key {
				got += name
			}
		}
		if got != step.want {
			t.Errorf("after %v, pages %q changed; want %q", step.edit, got, step.want)
		}
		before = after
	}
}

func TestAnotherCheckoutBuildsTheSame(t *testing.T) {
	tree := twoComponents()
	first := newRepo(t, tree).build()
	for name, text := range tree {
		tree[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	clone := serialRepo(t, tree)
	for _, run := range []string{"cold", "warm"} {
		if other := clone.build(); !reflect.DeepEqual(first.Pages, other.Pages) || !maps.EqualFunc(first.Files, other.Files, bytes.Equal) {
			t.Errorf("the %s build differs", run)
		}
	}
	if exports, err := bundle.Header(first.Files[design.BundleJS]); err != nil || !slices.Equal(exports, []string{"A", "B"}) {
		t.Errorf("the header has %v, %v", exports, err)
	}
}

func TestKindsOfImport(t *testing.T) {
	r := newRepo(t, files{
		"tsconfig.json": `{"compilerOptions": {/* paths */ "paths": {"@/*": ["./src/*"],}}}`,
		"src/index.ts": `import raw from "@/note.txt?raw"; import s from "./a.module.css"; import * as fs from "node:fs"; import "./theme.scss";
			export { default as Icon } from "./icon.svg?react"; export { Old } from "./old";
			const all = import.meta.glob("./parts/*.ts", { eager: true, import: "n" });
			export const got = [raw, all, s.b.split(" ").length, typeof fs, import.meta.env.PROD, process.env.PATH ?? null];`,
		"src/other.ts": "export const got = 2", "src/old.js": "export const Old = () => <i />", "src/note.txt": "hi", "src/parts/x.ts": "export const n = 1",
		"src/a.module.css": ".b { composes: c from './c.module.css' }", "src/c.module.css": ".c { top: 0 }",
		"src/icon.svg": `<svg xmlns="http://www.w3.org/2000/svg"/>`, "src/theme.scss": `@use "sub/part";`,
		"src/sub/_part.scss": "$c: #123456; :root { --ink: #{$c} } @font-face { font-family: f; src: url(f.woff2) }", "src/sub/f.woff2": "font",
	})
	r.sys.Entries = append(r.sys.Entries, "src/other.ts")
	r.expect("[m.got, m.Srcgot, m.Icon({}).type, m.Old().type]", `[["hi",{"./parts/x.ts":1},2,"object",true,null],2,"svg","i"]`)
	contains(t, r.css(), "url(assets/f-")
}

func TestPrivateFilesStayOut(t *testing.T) {
	outside := t.TempDir()
	designtest.Write(t, outside, files{"x.css": "b { content: 'hush-hush' }"})
	far := filepath.ToSlash(filepath.Join(outside, "x.css"))
	tree := twoComponents()
	maps.Copy(tree, files{
		".env": "hush-hush", "public/.env": "hush-hush", "public/ok.txt": "ok", "public/k.txt": "-----BEGIN PRIVATE KEY-----\nhush-hush",
		"src/url.css": "\nb { background: url(link.css) }", "src/far.scss": "\n@use 'link';",
	})
	bad := files{
		"env": "import '../.env?raw'",
		"key": "import '../public/k.txt?raw'", "outside": "import '" + far + "'", "link": "import './link.css'", "url": "import './url.css'", "sass": "import './far.scss'",
	}
	for name, text := range bad {
		tree["src/"+name+".stories.tsx"] = "\n" + text
	}
	r := newRepo(t, tree)
	dir := r.sys.Workspace
	for _, link := range []string{"src/link.css", "public/link.css"} {
		if err := os.Symlink(far, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	r.sys.Static = []design.StaticDir{{From: "public", To: "/"}}
	out := r.try()
	for name := range bad {
		if p := out.Pages["src/"+name+".stories.tsx"].Problem; p == nil || !strings.HasPrefix(p.File, "src/") || p.Line == 0 || !strings.Contains(p.Message, "may not be published") {
			t.Errorf("%s: %v", name, p)
		}
	}
	if out.Problem != nil || out.Pages["src/A.stories.tsx"].Path == "" || out.Files["static/ok.txt"] == nil {
		t.Errorf("the rest did not build: %v", out.Problem)
	}
	for name, data := range out.Files {
		if bytes.Contains(data, []byte("hush-hush")) || bytes.Contains(data, []byte(dir)) {
			t.Errorf("%s leaks", name)
		}
	}
}

func TestAWarmBuildNeedsNoNode(t *testing.T) {
	r := serialRepo(t, files{"src/index.ts": `import "./a.css"; export const a = "underline"`, "src/a.css": `@import "tailwindcss";`})
	r.build()
	t.Setenv("PATH", "")
	contains(t, r.css(), ".underline{")
}
