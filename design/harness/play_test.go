package harness_test

import "testing"

// installedUtilities has the shape of storybook/test, and says when it is evaluated.
const installedUtilities = `
import { instrument } from "storybook/internal/instrumenter";
window.evaluated = true;
export const { within, userEvent, expect, spyOn } = instrument({
  within: (root) => ({ getByRole: (role) => root.querySelector(role) }),
  userEvent: { click: async (element) => element.click(), setup() { return this } },
  expect: (spy) => ({ toHaveBeenCalledWith(value) {
    if (!spy._isMockFunction || !spy.mock.calls.some(([first]) => first === value)) throw new Error("not called with " + value);
  } }),
  spyOn: "installed",
});`

func TestPlay(t *testing.T) {
	s := open(t, map[string]string{
		"node_modules/storybook/package.json": `{"exports": {"./test": "./test.js", "./theming/create": "./create.js"}}`,
		"node_modules/storybook/test.js":      installedUtilities,
		"node_modules/storybook/create.js":    `export const themes = { dark: { base: "dark" } };`,
		"preview.jsx": `
import { themes } from "storybook/theming";
import { addons } from "storybook/manager-api";
import { DocsContainer, Title } from "@storybook/addon-docs/blocks";
addons.setConfig({});
export const parameters = { docs: { theme: themes.dark, page: () => <DocsContainer><Title /></DocsContainer> } };`,
		"unusual.js": `import { spyOn } from "storybook/test"; export default spyOn;`,
		"stories.jsx": `
import { useState } from "react";
import { action, actions } from "storybook/actions";
import { linkTo } from "@storybook/addon-links";
import { expect, fn, userEvent, within } from "storybook/test";
function Counter({ onCount, start = 0 }) {
  const [n, set] = useState(start);
  return <button onClick={() => { set(n + 1); onCount?.(n + 1) }}>{n}</button>;
}
export default { component: Counter, args: { onCount: fn(), onA: action("a"), onLink: linkTo("x"), ...actions("onB", { onC: "c" }) } };
export const Still = {};
export const Imported = { play: async ({ canvasElement, args, step }) => {
  await step("twice", async () => {
    await userEvent.click(within(canvasElement).getByRole("button"));
    await new Promise((resolve) => setTimeout(resolve, 20));
    await userEvent.click(within(canvasElement).getByRole("button"));
  });
  expect(args.onCount).toHaveBeenCalledWith(2);
} };
export const Given = { play: ({ canvas, userEvent }) => userEvent.click(canvas.getByRole("button")) };
export const Reused = { play: async ({ context }) => { await Given.play(context); await Given.play(context) } };
export const Mounts = { async play({ mount, canvasElement, userEvent }) {
  const canvas = await mount(<Counter start={canvasElement.firstChild ? 0 : 40} />);
  await userEvent.click(canvas.getByRole("button"));
} };
export const Unmet = { play: ({ args }) => expect(args.onCount).toHaveBeenCalledWith(7) };
export const Spy = () => {
  const spy = fn(() => "first").mockReturnValueOnce("once");
  return [spy(1), spy(2), spy.mockReturnValue("then")(3), spy.mock.lastCall, spy.mockClear().mock.calls.length].join();
};
export const Docs = (_, { parameters: { docs } }) => <>{docs.theme.base}<docs.page /></>;
export const Unusual = { loaders: () => import("./unusual.js"), render: (_, { loaded }) => loaded.default };`,
	}, nil)
	s.shows(map[string]string{
		"Imported": "2", "Given": "1", "Reused": "2", "Mounts": "41", "Spy": "once,first,then,3,0", "Docs": "dark", "Unusual": "installed",
	})
	s.fails(map[string]string{"Unmet": "not called with 7"})
	s.holds(`window.evaluated === true`)
	s.shows(map[string]string{"Still": "0"})
	s.holds(`window.evaluated === undefined`)
}

func TestMockedRequests(t *testing.T) {
	open(t, map[string]string{
		"handler.js": `export const get = (path, text) => ({
  run: async ({ request }) => request.url.endsWith(path) ? { response: new Response(text) } : null,
});`,
		"preview.jsx": `
import { initialize, mswLoader } from "msw-storybook-addon";
import { get } from "./handler.js";
initialize({}, [get("/a", "initial")]);
export default { loaders: [mswLoader], parameters: { msw: { handlers: { b: get("/b", "project") } } } };`,
		"stories.jsx": `
import { get } from "./handler.js";
const read = (path) => fetch(path).then((r) => r.ok ? r.text() : r.status);
export default { loaders: async () => ({ all: await Promise.all(["/a", "/b", "/c"].map(read)) }), render: (_, { loaded }) => loaded.all.join() };
export const Inherited = {};
export const Own = { parameters: { msw: { handlers: { b: null, a: [get("/a", "own")] } } } };`,
	}, nil).shows(map[string]string{"Inherited": "initial,project,404", "Own": "own,404,404"})
}
