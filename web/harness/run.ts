import { createElement } from "react";
import { renderer } from "./root.ts";

export function run({ stories }: any): void {
  const story = stories[new URLSearchParams(location.search).get("export") ?? ""];
  const meta = stories.default ?? {};
  const args = { ...meta.args, ...story.args };
  const render = typeof story === "function" ? story : (story.render ?? meta.render ?? (() => createElement(meta.component, args)));
  renderer(document.getElementById("storybook-root") as HTMLElement)(createElement(() => render(args, { args })));
  requestAnimationFrame(() => requestAnimationFrame(() => window.__offprintReporter.finish({ status: "ok" })));
}
