package bundle_test

import (
	"testing"

	"github.com/offprint-dev/offprint/design"
)

func TestModulesBehaveAsESModules(t *testing.T) {
	cases := map[string]struct {
		tree files
		want string
	}{
		"a cycle through a barrel": {files{
			"src/index.ts":     `import { a } from "./all"; export const result = a()`,
			"src/all/index.ts": `export * from "./a"; export * from "./b"`,
			"src/all/a.ts":     `import { b } from "."; export const a = () => "a" + b`,
			"src/all/b.ts":     `export const b = "b"`,
		}, `"ab"`},
		"a function hoisted in a cycle": {files{
			"src/index.ts": `export { result } from "./a"`,
			"src/a.ts":     `import { early } from "./b"; export default function a() { return 1 }; export const result = early`,
			"src/b.ts":     `import a from "./a"; export const early = a()`,
		}, `1`},
		"stars in a cycle of modules that also declare": {files{
			"src/index.ts": `import { viaOuter } from "./inner"; export const result = viaOuter()`,
			"src/inner.ts": `import * as outer from "./outer"; export * from "./leaf"; export const viaOuter = () => [outer.leaf, outer.own]`,
			"src/outer.ts": `export * from "./inner"; export const own = 2`,
			"src/leaf.ts":  `export const leaf = 1`,
		}, `[1,2]`},
		"barrels that pass each other on": {files{
			"src/index.ts": `export { result } from "./a"`,
			"src/a.ts":     `export * from "./b"; export * from "./c"`,
			"src/b.ts":     `export * from "./a"; export * from "./c"`,
			"src/c.ts":     `export const result = 1`,
		}, `1`},
		"a star gives way, and leaves out the default": {files{
			"src/index.ts": `import * as all from "./all"; export const result = [Object.keys(all).sort(), all.x, all.space.x]`,
			"src/all.ts":   `export * from "./a"; export { x } from "./b"; export * as space from "./a"`,
			"src/a.ts":     `export const x = "a", y = 0; export default 0`,
			"src/b.ts":     `export const x = "b"`,
		}, `[["space","x","y"],"b","a"]`},
		"live bindings": {files{
			"src/index.ts": `import { n, add } from "./all"; add(); add(); export const result = n`,
			"src/all.ts":   `export * from "./a"`,
			"src/a.ts":     `export let n = 0; export function add() { n++ }`,
		}, `2`},
		"effects run once and in order": {files{
			"src/index.ts": `import { log } from "./log"; import "./z"; import { b } from "./all"; import "./a"; export const result = [...log, b]`,
			"src/log.ts":   `export const log = []`,
			"src/all.ts":   `export * from "./y"; export * from "./b"; import "./z"`,
			"src/a.ts":     `import { log } from "./log"; log.push("a")`,
			"src/b.ts":     `import { log } from "./log"; log.push("b"); export const b = 0`,
			"src/y.ts":     `import { log } from "./log"; log.push("y"); export const unused = 0`,
			"src/z.ts":     `import { log } from "./log"; log.push("z")`,
		}, `["z","y","b","a",0]`},
		"defaults of CommonJS": {files{
			"src/index.ts":   `import p from "./plain.cjs"; import m from "./marked.cjs"; import n from "./named.cjs"; import { q, x } from "./all"; export const result = [p(), m, n.x, q, x]`,
			"src/all.ts":     `export { default as q } from "./marked.cjs"; export * from "./named.cjs"`,
			"src/plain.cjs":  `module.exports = () => 1`,
			"src/marked.cjs": `exports.__esModule = true; exports.default = 2`,
			"src/named.cjs":  `Object.defineProperty(exports, "__esModule", { value: true }); exports.x = 3`,
		}, `[1,2,3,2,3]`},
		"a namespace is one object, in the repo and in a package": {files{
			"src/index.ts": `import * as a from "./a"; import * as c from "plain"; import { A, C } from "lib"; import * as lib from "lib/own.js";
				export const result = [a === require("./a"), c === C(), lib === A(), { ...c }.x]`,
			"src/a.ts":                    `export const a = 1`,
			"node_modules/plain/index.js": `exports.x = 1`,
			"node_modules/lib/own.js":     `export const own = 1`,
			"node_modules/lib/index.js":   `import * as a from "./own.js"; import * as c from "plain"; export const A = () => a, C = () => c`,
		}, `[true,true,true,1]`},
		"CommonJS that gains an export, and one that is no object": {files{
			"src/index.ts":   `import * as early from "./core.cjs"; import "./plugin.cjs"; import { late } from "./late"; import n from "./none.cjs"; export const result = [early.a, late, n]`,
			"src/late.ts":    `import * as core from "./core.cjs"; export const late = core.b`,
			"src/core.cjs":   `exports.a = 1`,
			"src/plugin.cjs": `require("./core.cjs").b = 2`,
			"src/none.cjs":   `module.exports = null`,
		}, `[1,2,null]`},
		"a dynamic import waits, and gets everything": {files{
			"src/index.ts": `import { a } from "./all"; const before = globalThis.ran ?? 0;
				export const result = Promise.all([import("./all"), import("./late")]).then(([all, late]) => [before, a, all.b, late.default])`,
			"src/all.ts":  `export * from "./a"; export * from "./b"`,
			"src/a.ts":    `export const a = 1`,
			"src/b.ts":    `export const b = 2`,
			"src/late.ts": `globalThis.ran = 1; export default 3`,
		}, `[0,1,2,3]`},
		"a type among a barrel's exports": {files{
			"src/index.ts": `export { Props, result } from "./a"`,
			"src/a.ts":     `export interface Props {}; export const result = 1`,
		}, `1`},
		"import.meta.glob and templates": {files{
			"src/index.ts": "const eager = import.meta.glob(['./p/*.ts', '!./p/b.ts'], { eager: true, import: 'default' }), lazy = import.meta.glob('./p/*.txt', { query: '?raw', import: 'default' }), name = String('b');" +
				"export const result = Promise.all([eager, lazy['./p/c.txt'](), import(`./p/${name}.ts`).then((m) => m.default)])",
			"src/p/a.ts": `export default 1`, "src/p/b.ts": `export default 2`, "src/p/c.txt": "c\r\n",
		}, `[{"./p/a.ts":1},"c\n",2]`},
		"require.context": {files{
			"src/index.ts": `const all = require.context("./p", true, /\.TS$/i); export const result = all.keys().map((key) => [key, all(key).default])`,
			"src/p/a.ts":   `export default 1`, "src/p/deep/b.ts": `export default 2`, "src/p/c.txt": "",
		}, `[["./a.ts",1],["./deep/b.ts",2]]`},
		"TypeScript's own syntax": {files{
			"src/index.ts": `import old = require("./old"); import { Size, type T } from "./size"; import { U } from "./types"; export const result: T | U = [old, Size.Big]`,
			"src/old.ts":   `export = 1`, "src/size.ts": `export const enum Size { Small, Big }; export type T = 1`, "src/types.d.ts": `export type U = 1`,
		}, `[1,1]`},
		"UMD, and a module with nothing in it": {files{
			"src/index.ts": `import umd from "./umd.js"; import * as none from "./none"; export const result = [umd.n, none.x ?? 0]`,
			"src/umd.js":   `(function (root) { root.n = 1 })(this) // no line end`, "src/none.ts": "",
		}, `[1,0]`},
		"JSON": {files{
			"src/index.ts": `import a, { n } from "./a.json"; import b from "./b.json" with { type: "json" }; export const result = [a, n, b]`,
			"src/a.json":   "\ufeff{\"n\": 1}", "src/b.json": `[2]`,
		}, `[{"n":1},1,[2]]`},
		"a namespace passed on, and used in a cycle": {files{
			"src/index.ts": `import { Parts } from "./all"; export const result = Parts.twice()`,
			"src/all.ts":   `import * as Parts from "./parts"; export { Parts }; export { default } from "./one"`,
			"src/parts.ts": `"use client"; import one from "./all"; export const twice = () => one * 2`,
			"src/one.ts":   `export default 1`,
		}, `2`},
		"a barrel that is both imported and required": {files{
			"src/index.ts": `import { a } from "./all"; export const result = [a, require("./all").b]`,
			"src/all.ts":   `export * from "./a"; export * from "./b"`,
			"src/a.ts":     `export const a = 1`, "src/b.ts": `export const b = 2`,
		}, `[1,2]`},
		"a package that registers its parts in declarations": {files{
			"src/index.ts":                  `import { list } from "lib"; export const result = list`,
			"node_modules/lib/package.json": `{"name": "lib", "sideEffects": ["./part.js"]}`,
			"node_modules/lib/index.js":     `export * from "./list.js"; export * from "./part.js"`,
			"node_modules/lib/list.js":      `export const list = []`,
			"node_modules/lib/part.js":      `import { list } from "./list.js"; export const id = list.push(1)`,
		}, `[1]`},
		"a package's conditions": {files{
			"src/index.ts":                   `export { result } from "dual/part"`,
			"node_modules/dual/package.json": `{"name": "dual", "exports": {"./*": {"node": "./node.js", "import": "./esm/*.js"}}}`,
			"node_modules/dual/esm/part.js":  `export const result = process.env.NODE_ENV`,
		}, `"production"`},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { newRepo(t, c.tree).expect("await m.result", c.want) })
	}
}

func TestPathsAndAliases(t *testing.T) {
	r := newRepo(t, files{
		"tsconfig.json": "{ // shared\n\"extends\": \"./base\", }",
		"base.json":     `{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["none/*", "lib/*"]}}}`,
		"src/index.ts":  `export { a } from "@/a.js"; export { b } from "lib/b"; export { c } from "~lib/c"; export { d } from "icon-d"`,
		"src/lib/a.ts":  `export const a = 1`, "src/lib/b.tsx": `export const b = 2`,
		"src/lib/c/index.js": `export const c = 3`, "src/lib/d.ts": `export const d = 4`,
	})
	r.sys.Aliases = []design.Alias{{Find: "~lib", Replacement: "./src/lib"}, {Find: `^icon-(\w+)$`, Regexp: true, Replacement: "./src/lib/$1"}}
	r.expect("m", `{"a":1,"b":2,"c":3,"d":4}`)
}

func TestGlobSeesANewFile(t *testing.T) {
	r := newRepo(t, files{"src/index.ts": `export const all = Object.keys(import.meta.glob("./p/*.ts"))`, "src/p/a.ts": ""})
	r.build()
	r.write(files{"src/p/b.ts": ""})
	r.expect("m.all", `["./p/a.ts","./p/b.ts"]`)
}

func TestABrokenStoryFileFailsAlone(t *testing.T) {
	tree, cases := twoComponents(), map[string][2]string{
		"src/syntax.stories.tsx":  {"const = 1", "Expected"},
		"src/missing.stories.tsx": {"import './gone'", `cannot find "./gone"`},
		"src/name.stories.tsx":    {"import { Z } from './B'; export default Z", `no export "Z"`},
		"src/await.stories.tsx":   {"export default await 1", "await at the top"},
	}
	for name, c := range cases {
		tree[name] = "\n\n" + c[0]
	}
	out := newRepo(t, tree).try()
	for name, c := range cases {
		problemAt(t, out.Pages[name].Problem, name, 3, c[1])
	}
	if good := out.Pages["src/A.stories.tsx"]; out.Problem != nil || len(out.Files[good.Path]) == 0 {
		t.Errorf("the rest failed too: %v, %v", out.Problem, good.Problem)
	}
}
