package csf_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/offprint-dev/offprint/design/discover/csf"
)

func TestStories(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"CSF 2", `export default { title: 'A' };
			const T = () => <b/>;
			export const one = T.bind({});
			one.storyName = 'It\'s "one"';
			export function TwoWords() { return null }`, `one=It's "one":3 TwoWords=Two Words:5`},
		{"as const satisfies", `const meta = { title: "A" } as const satisfies Meta<typeof B>; export default meta;
			export type Story = StoryObj; export interface X {}
			export const Big = { name: "Größer" } satisfies Story;`, "Big=Größer:3"},
		{"export lists", `const meta = { title: "A" };
			const inner = { name: "Own" };
			export { meta as default, inner as Outer }; export { Far } from "./far"; export * from "./all";`, "Outer=Own:2 Far=Far:0"},
		{"factories", `import preview from "#.storybook/preview";
			const meta = preview.type<{ args: {} }>().meta({ title: "A" });
			export const Base = meta.story();
			export const More = Base.extend({ name: "Extended" });
			export const helper = 1;`, "Base=Base:3 More=Extended:4"},
		{"include and exclude", `export default { title: "A", includeStories: /^[A-Z]/, excludeStories: ["Data"] };
			export const Data = 1, mock = 2;
			export const Kept = {};`, "Kept=Kept:3"},
		{"order", `const title = "A"; export default { title };
			export const X = {};
			export const Y = {};
			export const __namedExportsOrder = ["Y", "X"];`, "Y=Y:3 X=X:2"},
	} {
		f := csf.Parse("a.stories.tsx", []byte(c.source))
		var got []string
		for _, s := range f.Stories {
			got = append(got, fmt.Sprintf("%s=%s:%d", s.Export, s.Name, s.Line))
		}
		if f.Problem != nil || f.Title != "A" || strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, title %q, problem %v", c.name, got, f.Title, f.Problem)
		}
	}
}

func TestComponent(t *testing.T) {
	for source, want := range map[string]csf.Import{
		`import B from "./b"; export default { component: B }`:                          {From: "./b", Export: "default"},
		`import { A as B } from "./b"; export default { component: B as any }`:          {From: "./b", Export: "A"},
		`import { A } from "./b"; const C = A.Root; export default { component: C }`:    {From: "./b", Export: "A.Root"},
		`import * as A from "./b"; export default { component: A.Root } satisfies Meta`: {From: "./b", Export: "Root"},
	} {
		if got := csf.Parse("a.tsx", []byte(source)).Component; got == nil || *got != want {
			t.Errorf("%s: got %v", source, got)
		}
	}
}

func TestProblems(t *testing.T) {
	for source, want := range map[string]string{
		"export default { title: 'A' };\n\nexport const X = <b>;": "a.tsx:3: ",
		"export const X = {};":                    "a.tsx:1: a story file needs an object",
		"export default {\n title: `A/${b}` };":   "a.tsx:2: the title must be a plain string",
		"\nstoriesOf('A', module);":               "a.tsx:2: storiesOf is not supported",
		"export default { includeStories: f() };": "a.tsx:1: includeStories: write a list",
	} {
		if got := csf.Parse("a.tsx", []byte(source)).Problem; got == nil || !strings.HasPrefix(got.String(), want) {
			t.Errorf("%q: got %v, want %s", source, got, want)
		}
	}
}

func TestIDs(t *testing.T) {
	for _, c := range [][3]string{
		{"Forms/Text Field", "withIcon2x", "forms-text-field--with-icon-2-x"},
		{"UI / A&B (old)", "HTMLInput", "ui-a-b-old--html-input"},
		{"Größe/按钮", "_default_", "größe-按钮--default"},
		{"A", "aB1", "a--a-b-1"},
	} {
		if got := csf.ID(c[0], c[1]); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
	for _, c := range [][4]string{
		{"", "", "ui/Button/button.stories.tsx", "ui/button"},
		{"", "", "ui/Card/index.stories.js", "ui/Card"},
		{"", "", "ui/Card/stories.tsx", "ui/Card"},
		{"", "", "index.stories.tsx", "index"},
		{"Kit", "", "Card.dark.story.tsx", "Kit/Card.dark"},
		{"Kit/", "/Own", "x.stories.tsx", "Kit/Own"},
	} {
		if got := csf.Title(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestAnyOrderOfFragmentsGivesStoriesOrAProblem(t *testing.T) {
	fragments := strings.Split(`export default {};|export default m;|const m = n, n = m;|export const A = B.extend();|export const B = A;|export { m as default };|`+
		`export default function () {};|export class C {};|export const { d } = {};|export * as E from "e";|A.storyName = m;|export default p.meta();|export let F;|{`, "|")
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 5).Draw(t, "source"), "\n")
		if f := csf.Parse("a.tsx", []byte(source)); f.Problem != nil && (len(f.Stories) > 0 || f.Problem.Line < 1) {
			t.Fatalf("got %+v", f)
		}
	})
}
