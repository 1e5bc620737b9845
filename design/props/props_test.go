package props

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/offprint-dev/offprint/design"
	"github.com/offprint-dev/offprint/internal/designtest"
)

func system(dir string, entries ...string) *design.System {
	return &design.System{Workspace: dir, Dir: ".", Entries: entries}
}

func exported(t *testing.T, sys *design.System) (names []string, docs map[string]design.Doc) {
	t.Helper()
	exports, err := Exports(t.Context(), sys, filepath.Join(sys.Workspace, ".cache"))
	if err != nil {
		t.Fatal(err)
	}
	docs = map[string]design.Doc{}
	for _, e := range exports {
		names, docs[e.Name] = append(names, e.Name), e.Doc
	}
	if all, _ := json.Marshal(exports); strings.Contains(string(all), filepath.ToSlash(sys.Workspace)) {
		t.Errorf("an absolute path in %s", all)
	}
	return names, docs
}

// brief writes props as a declaration would, with each default after "=" and each sample after "~".
func brief(doc design.Doc) string {
	var parts []string
	for _, p := range doc.Props {
		text := p.Name + map[bool]string{true: ": ", false: "?: "}[p.Required] + p.Type
		parts = append(parts, strings.TrimSuffix(strings.TrimSuffix(text+" = "+p.Default, " = ")+" ~ "+p.Sample, " ~ "))
	}
	return strings.TrimSuffix(strings.Join(parts, "; ")+" & "+doc.Extends, " & ")
}

func expect(t *testing.T, docs map[string]design.Doc, want map[string]string) {
	t.Helper()
	for name, text := range want {
		if doc, ok := docs[name]; !ok || brief(doc) != text {
			t.Errorf("%s (found: %v)\n got %s\nwant %s", name, ok, brief(doc), text)
		}
	}
}

func TestKindsOfComponent(t *testing.T) {
	t.Parallel()
	dir := designtest.Repo(t, map[string]string{
		"tsconfig.json": "\ufeff" + `{"files": [], "references": [{"path": "./tsconfig.app.json"}]}`,
		"tsconfig.app.json": `{"extends": "./config/base", // the rest
			"compilerOptions": {"target": "es5", "moduleResolution": "node", "importsNotUsedAsValues": "error",},}`,
		"config/base.json": `{"compilerOptions": {"baseUrl": "../src", "paths": {"@/*": ["./*"]}}}`,
		"src/types.ts":     `export type Size = "sm" | "md" | "lg"; export enum Tone { Warm = "warm", Cold = "cold" }`,
		"src/globals.d.ts": `type Edge = "top" | "bottom"`,
		"src/dialog.tsx":   `export const Root = (p: {open: boolean}) => <dialog />; export const useDialog = () => null`,
		"src/Solo.tsx":     `export default function ({ edge = "top" }: {edge?: Edge}) { return <i /> }`,
		"src/index.tsx": "\ufeff// 🙂 é\r\n" + `
import * as React from "react";
import type { Size } from "@/types";
import { Tone } from "types";
export * as Dialog from "./dialog";
export { default as Solo } from "./Solo";
const USUAL = "md";
interface ButtonProps extends React.ButtonHTMLAttributes<HTMLButtonElement> {
  /** How big. */
  size?: Size;
  /** @deprecated Use size. */
  big?: boolean;
  /** @default 'warm' */
  tone?: Tone;
  /** @internal */
  secret?: string;
}
/** Starts an action. */
export const Button = React.memo(React.forwardRef<HTMLButtonElement, ButtonProps>(({ size: s = USUAL, className = "" }, ref) => <button />));
export const Input = (p: React.ComponentProps<"input">) => <input {...p} />;
export class Clock extends React.Component<{ at: Date; zone?: string; icon: React.JSX.Element }> {
  static defaultProps = { zone: 'UTC' };
  render() { return null; }
}
export function List<T extends { id: number; label: string }>(props: { items: T[]; onPick: (item: T) => void; dense?: boolean }) {
  const { dense = false } = props;
  return <ul />;
}
export function Box<C extends React.ElementType = "a">(p: { as?: C } & React.ComponentPropsWithoutRef<C>) { return <a />; }
export const Pick = (p: { mode: "one"; value: string; max?: never } | { mode: "many"; value: string[]; max: number }) => <b />;
const Title = ({ level = 2 }: { level?: 1 | 2 }) => <h1 />;
export const Card = Object.assign((p: React.PropsWithChildren) => <div />, { Title, Sizes: [1] });
export function Menu() { return <menu />; }
Menu.Item = ({ href, wide = true }: { href: string; wide?: boolean }) => <a />;
declare function cva<V>(c: { variants: V; defaultVariants: object }): (p: { [K in keyof V]?: keyof V[K] }) => string;
const look = cva({ variants: { intent: { solid: "", ghost: "" } }, defaultVariants: { intent: "ghost" } });
export const Chip = (p: Parameters<typeof look>[0]) => <i />;
export const ThemeContext = React.createContext(0);
export const useTheme = () => <i />;
export const SIZES = ["sm"];
export const Format = (n: number) => String(n);
export class Store { get() {} }
export type { ButtonProps };
export default Button;`,
	})
	names, docs := exported(t, system(dir, "src/index.tsx"))
	if want := strings.Fields("Box Button Card Card.Title Chip Clock Dialog.Root Input List Menu Menu.Item Pick Solo"); !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
	expect(t, docs, map[string]string{
		"Button":      `size?: "sm" | "md" | "lg" = "md"; big?: boolean; tone?: "warm" | "cold" = "warm"; children?: ReactNode & ButtonHTMLAttributes<HTMLButtonElement>`,
		"Input":       ` & InputHTMLAttributes<HTMLInputElement>`,
		"Clock":       `at: Date ~ new Date(2024, 0, 15); zone?: string = "UTC"; icon: ReactElement ~ <span>Icon</span>`,
		"Box":         `as?: "a"; children?: ReactNode & AnchorHTMLAttributes<HTMLAnchorElement>`,
		"Pick":        `mode: "one" | "many" ~ "one"; value: string | string[] ~ "item-1"; max?: number`,
		"Card":        `children?: ReactNode`,
		"Card.Title":  `level?: 1 | 2 = 2`,
		"Menu.Item":   `href: string ~ "#"; wide?: boolean = true`,
		"Chip":        `intent?: "solid" | "ghost" = "ghost"`,
		"Dialog.Root": `open: boolean ~ true`,
		"Solo":        `edge?: "top" | "bottom" = "top"`,
	})
	if list := docs["List"].Props; len(list) != 3 || !strings.HasPrefix(list[0].Sample, `[{ id: 1, label: "Label 1" }, { id: 2`) || list[1].Sample != "() => {}" || list[2].Default != "false" {
		t.Errorf("List: %s", brief(docs["List"]))
	}
	sys := system(dir)
	sys.Components = []design.Component{{Name: "Dialog", Module: "src/index.tsx", Export: "Dialog"}}
	whole, _, err := Extract(t.Context(), sys, "")
	if d := whole["Dialog"]; err != nil || d.Root != "Root" || brief(d) != brief(docs["Dialog.Root"]) || !slices.Equal(docs["Card"].Parts, []string{"Title"}) {
		t.Errorf("parts: %+v, %v, %v", d, docs["Card"].Parts, err)
	}
	if b := docs["Button"]; b.Description != "Starts an action." || b.Props[0].Description != "How big." || !b.Props[1].Deprecated || !strings.Contains(b.Props[1].Description, "Use size.") {
		t.Errorf("comments: %+v", b)
	}
}

func TestJavaScriptWithoutTypes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	designtest.Write(t, dir, map[string]string{"package.json": `{"name": "plain"}`, "index.jsx": `
import React from "react";
import PropTypes from "prop-types";
export const Tag = React.forwardRef(({ tone = 'info', label, ...rest }, ref) => <b />);
Tag.propTypes = {
  /** Its colour. */
  tone: PropTypes.oneOf(['info', 'warn']),
  label: PropTypes.string.isRequired,
  sizes: PropTypes.arrayOf(PropTypes.number),
};
/** @param {{ count: number }} props */
export function Count(props) { return <i>{props.count}</i>; }
export const Bare = ({ title, wide = false }) => <p />;
export class Old extends React.Component { static propTypes = { on: PropTypes.bool }; render() { return <i />; } }
export const Theme = React.createContext();`})
	sys := system(dir, "index.jsx")
	names, docs := exported(t, sys)
	if !slices.Equal(names, []string{"Bare", "Count", "Old", "Tag"}) {
		t.Errorf("got %v", names)
	}
	expect(t, docs, map[string]string{
		"Tag":   `label: string ~ "Label"; tone?: "info" | "warn" = "info"; sizes?: Array<number>`,
		"Count": `count: number ~ 10`,
		"Bare":  `title?: any; wide?: boolean = false`,
		"Old":   `on?: boolean`,
	})
	sys.Shape, sys.Components = design.Package, []design.Component{{Name: "Tag", Module: "index.jsx", Export: "Tag"}}
	docs, warnings, err := Extract(t.Context(), sys, filepath.Join(dir, ".cache"))
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Message, "@types/react") || docs["Tag"].Props[1].Description != "Its colour." {
		t.Errorf("got %+v, %v, %v", docs, warnings, err)
	}
}

func TestInstalledPackage(t *testing.T) {
	t.Parallel()
	dir := designtest.Repo(t, map[string]string{
		"node_modules/kit/package.json":     `{"name": "kit", "exports": {".": {"import": {"types": "./lib/index.d.mts", "default": "./esm/index.mjs"}}}}`,
		"node_modules/kit/esm/package.json": `{"type": "module"}`,
		"node_modules/kit/esm/index.mjs":    `export const Pill = () => null, version = 1`,
		"node_modules/kit/lib/index.d.mts":  `import type { FC } from "react"; export declare const Pill: FC<{ at: import("./far.mjs").Place }>, Phantom: FC;`,
		"node_modules/kit/lib/far.d.mts":    `export interface Place { x: number }`,
	})
	names, docs := exported(t, system(dir, "node_modules/kit/esm/index.mjs"))
	if !slices.Equal(names, []string{"Pill"}) {
		t.Errorf("got %v", names)
	}
	expect(t, docs, map[string]string{"Pill": `at: Place ~ { x: 5 }`})
}

// withoutCompiler makes any attempt to start or fetch the compiler fail.
func withoutCompiler(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData", "PATH"} {
		t.Setenv(name, t.TempDir())
	}
}

func TestCacheFollowsEdits(t *testing.T) {
	dir := designtest.Repo(t, map[string]string{
		"a/package.json":  `{"name": "a"}`,
		"a/tsconfig.json": `{"compilerOptions": {"paths": {"~/*": ["./*"]}}}`,
		"a/size.ts":       `export type Size = "s" | "m"; export interface More {}`,
		"a/A.tsx":         `import type { Size, More } from "~/size"; import type { Late } from "./late"; export default (p: { size: Size; late?: Late } & More) => <i />`,
		"a/B.tsx":         `export const B = (p: { b?: 1 }) => <i />`,
		"c/package.json":  `{"name": "c"}`,
		"c/tsconfig.json": `{"compilerOptions": {"paths": {"~/*": ["./*"]}}}`,
		"c/size.ts":       `export type Size = "xl"`,
		"c/C.tsx":         `import type { Size } from "~/size"; export const C = (p: { size?: Size }) => <i />`,
	})
	sys := system(dir)
	sys.Components = []design.Component{
		{Name: "A", Module: "a/A.tsx", Export: "default"}, {Name: "B", Module: "a/B.tsx", Export: "B"}, {Name: "C", Module: "c/C.tsx", Export: "C"},
		{Name: "Gone", Module: "a/B.tsx", Export: "Gone"}, {Name: "Page"},
	}
	extract := func(t *testing.T) map[string]design.Doc {
		t.Helper()
		docs, warnings, err := Extract(t.Context(), sys, filepath.Join(dir, ".cache"))
		if err != nil || len(warnings) > 0 || len(docs) != 3 {
			t.Fatal(docs, warnings, err)
		}
		return docs
	}
	expect(t, extract(t), map[string]string{"C": `size?: "xl"`})
	var last map[string]design.Doc
	for _, step := range []struct{ file, text, component, want string }{
		{"a/size.ts", `export type Size = "l" | "m"; export interface More {}`, "A", `size: "l" | "m" ~ "l"; late?: any`},
		{"a/late.ts", `export type Late = 7`, "A", `size: "l" | "m" ~ "l"; late?: 7`},
		{"a/B.tsx", `import type { Late } from "./late"; export const B = (p: { b?: Late }) => <i />`, "B", `b?: 7`},
		{"a/late.ts", `export type Late = 8`, "B", `b?: 8`},
		{"a/B.tsx", `import type { Late } from "./late"; declare module "./size" { interface More { z?: 0 } } export const B = () => <i />`, "A", `size: "l" | "m" ~ "l"; late?: 8; z?: 0`},
		{"a/size.ts", `export type Size = "k"; export interface More {}`, "A", `size: "k" ~ "k"; late?: 8; z?: 0`},
	} {
		designtest.Write(t, dir, map[string]string{step.file: step.text})
		last = extract(t)
		expect(t, last, map[string]string{step.component: step.want})
	}

	withoutCompiler(t)
	if warm := extract(t); !reflect.DeepEqual(warm, last) {
		t.Errorf("from the cache: %+v, want %+v", warm, last)
	}
	if err := os.RemoveAll(filepath.Join(dir, ".cache")); err != nil {
		t.Fatal(err)
	}
	if _, warnings, err := Extract(t.Context(), sys, filepath.Join(dir, ".cache")); err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Message, "npm pack") {
		t.Errorf("with no compiler: %v, %v", warnings, err)
	}
	if names, _ := exported(t, system(dir, "a/B.tsx")); !slices.Equal(names, []string{"B"}) {
		t.Errorf("with no compiler: %v", names)
	}
}
