// Keeps a story mounted, and draws it again when its args or globals change.

import { Component, createElement, type ReactNode, useEffect } from "react";
import { setArgs } from "./context.ts";
import type { Context, Values } from "./csf.ts";
import type { Layer } from "./decorate.ts";
import { explain } from "./explain.ts";
import { page } from "./page.ts";
import { renderer } from "./root.ts";
import { applySurroundings } from "./surroundings.ts";

class Boundary extends Component<{ children?: ReactNode }, { failed: boolean }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });

  override componentDidCatch(thrown: unknown): void {
    window.__offprintReporter.fail(explain(thrown));
  }
  override render(): ReactNode {
    return this.state.failed ? null : this.props.children;
  }
}

/** Its effect runs after those of all that it holds. */
function Committed({ notify, children }: { notify(): void; children?: ReactNode }): ReactNode {
  useEffect(notify);
  return children;
}

/** Returns a function that draws the story, and resolves once its effects have run. */
export function stage(container: HTMLElement, story: Layer, context: Context): () => Promise<void> {
  const render = renderer(container);
  // React may fold several draws into one commit.
  const waiting: (() => void)[] = [];
  const notify = () => {
    for (const resolve of waiting.splice(0)) resolve();
  };
  let mounted = false;
  const draw = () =>
    new Promise<void>((resolve) => {
      mounted = true;
      waiting.push(resolve);
      applySurroundings(context);
      const content = createElement(Boundary, null, createElement(story, { context: { ...context } }));
      render(createElement(Committed, { notify }, content));
    });
  // An update may come in the middle of a render.
  const redraw = () => mounted && queueMicrotask(draw);

  const differs = (current: Values, update: Values) =>
    Object.keys(update).some((k) => !Object.is(current[k], update[k]));
  const updateArgs = (update: Values) => {
    if (!differs(context.unmappedArgs, update)) return;
    setArgs(context, { ...context.unmappedArgs, ...update });
    redraw();
  };
  page.channel.on("updateStoryArgs", ({ updatedArgs }) => updateArgs(updatedArgs));
  page.channel.on("resetStoryArgs", ({ argNames = Object.keys(context.unmappedArgs) }) => {
    updateArgs(Object.fromEntries(argNames.map((name: string) => [name, context.initialArgs[name]])));
  });
  page.channel.on("updateGlobals", ({ globals }) => {
    if (!differs(context.userGlobals, globals)) return;
    context.userGlobals = { ...context.userGlobals, ...globals };
    context.globals = { ...context.userGlobals, ...context.storyGlobals };
    page.channel.emit("globalsUpdated", { globals: context.globals });
    redraw();
  });
  page.channel.on("forceReRender", redraw);
  return draw;
}
