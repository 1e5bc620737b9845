package harness_test

import "testing"

const nestedPreview = `
const around = (name) => (Story) => <>{name}(<Story />)</>;
export const globalTypes = { theme: { defaultValue: "light" }, locale: { defaultValue: "en" } };
export default {
  decorators: [around("p1"), around("p2")],
  initialGlobals: { locale: "fr" },
  args: { a: "project", b: "project", c: "project" },
  parameters: { deep: { x: 1, list: [1, 2] } },
  loaders: [async () => ({ first: "one" })],
};`

const nestedStories = `
import { useEffect, useState } from "react";
import { useArgs, useGlobals, useParameter, makeDecorator } from "@storybook/preview-api";
const Text = ({ a, b, c }) => [a, b, c].join();
export default { component: Text, args: { b: "meta", c: "meta" }, decorators: [(story) => <>m({story()})</>] };

export const Plain = { args: { c: "own" } };
export const Bound = ((args) => <Text {...args} />).bind({});
Bound.args = { a: "csf2" };
export const Changed = { decorators: [(Story, { args }) => <Story args={{ ...args, a: "new" }} />, (Story) => <>s(<Story />)</>] };
export const Mapped = { args: { a: "key", b: ["key", "x"] }, argTypes: { a: { mapping: { key: "A" } }, b: { mapping: { key: "B" } }, c: { if: { arg: "a", neq: "A" } } } };
export const Action = { argTypes: { onPick: { action: "picked" } }, render: (args) => typeof args.onPick };
export const Identity = { render: (_, c) => [c.id, c.title, c.name, c.viewMode, c.parameters.docs.source.originalSource.length].join() };
export const Parameters = { parameters: { deep: { list: [3] } }, render: () => JSON.stringify(useParameter("deep")) };
export const Globals = { render: (_, { globals }) => globals.theme + "," + globals.locale };
export const OwnGlobals = { ...Globals, globals: { theme: "sepia" } };
export const Loaded = {
  loaders: [({ loaded }) => new Promise((resolve) => setTimeout(resolve, 20, { second: loaded.first + "two" }))],
  beforeEach: (context) => { window.before = context.loaded.second + "three" },
  render: () => window.before,
};
export const Effects = { render: function Render() {
  const [n, set] = useState(0);
  useEffect(() => { if (n < 20) set(n + 1) }, [n]);
  return n;
} };
let mounts = 0;
export const Updates = { render: function Render() {
  const [{ a }, updateArgs] = useArgs();
  const [{ theme }, updateGlobals] = useGlobals();
  useState(() => mounts++);
  useEffect(() => { updateArgs({ a: "updated" }); updateGlobals({ theme: "dusk" }) });
  return [a, theme, mounts].join();
} };
const made = makeDecorator({ parameterName: "tag", wrapper: (story, context, { options, parameters }) => <>{options}{parameters}{story(context)}</> });
export const Made = { decorators: [made, made("o")], parameters: { tag: "t" }, render: () => "!" };
`

func testNesting(s site) {
	texts := map[string]string{
		"Plain": "project,meta,own", "Bound": "csf2,meta,meta", "Changed": "s(new,meta,meta)", "Mapped": "A,B,x,",
		"Action": "function", "Identity": "kit--it,Kit,Identity,story,0", "Parameters": `{"x":1,"list":[3]}`,
		"Globals": "light,fr", "Loaded": "onetwothree", "Effects": "20", "Updates": "updated,dusk,1", "Made": "ott!",
	}
	for export, text := range texts {
		texts[export] = "p2(p1(m(" + text + ")))"
	}
	s.shows(texts)
	for export, want := range map[string]string{"Globals": "p2(p1(m(dark,fr)))", "OwnGlobals": "p2(p1(m(sepia,fr)))"} {
		if got := s.visit(address(export, `{"theme":"dark"}`)); got.Text != want {
			s.t.Errorf("%s with chosen globals: %+v", export, got)
		}
	}
}

func TestAnnotations(t *testing.T) {
	testNesting(open(t, map[string]string{"preview.jsx": nestedPreview, "stories.jsx": nestedStories}, nil))
}

func TestReact17(t *testing.T) {
	testNesting(open(t, map[string]string{"preview.jsx": nestedPreview, "stories.jsx": nestedStories},
		map[string]string{"react": "react17", "react-dom": "react-dom17"}))
}

func TestFactories(t *testing.T) {
	open(t, map[string]string{
		"preview.jsx": `
import { definePreview } from "@storybook/react-vite";
import { definePreviewAddon } from "storybook/internal/csf";
import docs from "@storybook/addon-docs";
import * as a11y from "@storybook/addon-a11y/preview";
const addon = () => definePreviewAddon({ decorators: [(Story) => <>a(<Story />)</>] });
export default definePreview({ addons: [docs(), a11y, addon()], decorators: [(Story) => <>p(<Story />)</>], args: { x: 1 } });`,
		"stories.jsx": `
import preview from "./preview.jsx";
import { composeStories } from "@storybook/react";
const meta = preview.type().meta({ component: ({ x, y, z }) => [x, y, z].join(), args: { y: 2 } });
export const Empty = meta.story();
export const Base = meta.story({ args: { z: 3 }, decorators: [(Story) => <>b(<Story />)</>] });
export const Extended = Base.extend({ args: { y: 4 }, decorators: [(Story) => <>e(<Story />)</>] });
export const Function = meta.story(() => JSON.stringify([Base.input.args, Base.composed.args]));
export const Nested = meta.story(() => <Empty.Component z={5} />);
const { Old } = composeStories({ default: { render: (args) => args.m + args.n, args: { m: "m" } }, Old: { args: { n: "n" } } });
export const Portable = meta.story(() => <Old m={Old.args.n} />);`,
	}, nil).shows(map[string]string{
		"Empty": "a(p(1,2,))", "Base": "a(p(b(1,2,3)))", "Extended": "a(p(e(b(1,4,3))))",
		"Function": `a(p([{"z":3},{"x":1,"y":2,"z":3}]))`, "Nested": "a(p(a(p(1,2,5))))", "Portable": "a(p(nn))",
	})
}

func TestParameters(t *testing.T) {
	s := open(t, map[string]string{"stories.jsx": `
export default { render: () => <b>x</b> };
export const Padded = {};
export const Centered = { parameters: { layout: "centered" } };
export const Full = { parameters: { layout: "fullscreen" } };
export const Listed = { parameters: { backgrounds: { default: "sky", values: [{ name: "sky", value: "#00f" }] } } };
export const Keyed = { parameters: { backgrounds: { options: { sky: { value: "#00f" } } } }, globals: { backgrounds: { value: "sky" } } };
export const Off = { ...Keyed, parameters: { backgrounds: { ...Keyed.parameters.backgrounds, disable: true } } };
export const Wishes = { parameters: { chromatic: { disableSnapshot: true, delay: 300 } } };`}, nil)
	const left, color = `document.querySelector("b").getBoundingClientRect().left`, `getComputedStyle(document.body).backgroundColor`
	for export, script := range map[string]string{
		"Padded": left + " === 16", "Full": left + " === 0", "Centered": "Math.abs(" + left + " - innerWidth / 2) < 10",
		"Listed": color + ` === "rgb(0, 0, 255)"`, "Keyed": color + ` === "rgb(0, 0, 255)"`, "Off": color + ` === "rgba(0, 0, 0, 0)"`,
	} {
		if got := s.show(export); got.Skip || got.Delay != 0 {
			t.Errorf("%s: %+v", export, got)
		}
		s.holds(script)
	}
	if got := s.show("Wishes"); !got.Skip || got.Delay != 300 {
		t.Errorf("%+v", got)
	}
}
