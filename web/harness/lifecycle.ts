// The order in which a story's own code runs.

import { type Context, type Hook, levels, list, nearest, type Story, type Values } from "./csf.ts";
import { lazy } from "./lazy.ts";
import { page } from "./page.ts";
import { quiet } from "./quiet.ts";

function utility(name: string): Values {
  const found = page.testing?.()[name];
  if (!found) throw new Error("this play function needs storybook/test or @storybook/test, which is not installed");
  return found;
}

/** Adds what play functions query and drive the story with. */
export function equip(context: Context, canvasElement: HTMLElement): void {
  context.canvasElement = canvasElement;
  context.canvas = lazy(() => (utility("within") as (element: HTMLElement) => Values)(canvasElement));
  context.userEvent = lazy(() => utility("userEvent").setup());
}

/** A play function that takes `mount` out of its context renders the story itself. */
const mountsItself = (play: Hook) => /^[^(]*\(\s*\{[^)]*\bmount\b/.test(String(play));

/** Fails the story on an error that nothing catches, as a handler's, while `work` runs. */
async function strictly(work: () => unknown): Promise<void> {
  const reporter = window.__offprintReporter;
  const rejected = (event: PromiseRejectionEvent) => reporter.fail(event.reason);
  reporter.strict = true;
  addEventListener("unhandledrejection", rejected);
  await work();
  await quiet();
  removeEventListener("unhandledrejection", rejected);
  reporter.strict = false;
}

export async function perform(story: Story, context: Context, draw: () => Promise<void>): Promise<void> {
  let mounted = false;
  context.mount = async (element?: Values) => {
    if (element) context.originalStoryFn = () => element as never;
    mounted = true;
    await draw();
    await quiet();
    return context.canvas;
  };

  for (const hook of story.project.flatMap((level) => list(level.beforeAll))) await hook();
  for (const group of [story.project, [story.meta], [story.own]]) {
    const loaders = group.flatMap((level) => list(level.loaders));
    context.loaded = Object.assign({}, context.loaded, ...(await Promise.all(loaders.map((load) => load(context)))));
  }
  for (const hook of levels(story).flatMap((level) => list(level.beforeEach))) await hook(context);

  const play = nearest(story, "play");
  if (!mounted && !(play && mountsItself(play))) await context.mount();
  if (play && context.parameters.test?.dangerouslyIgnoreUnhandledErrors) await play(context);
  else if (play) await strictly(() => play(context));
  if (!mounted) throw new Error("the play function takes mount, but never calls it");

  const afterEach = levels(story).flatMap((level) => list(level.afterEach));
  for (const hook of afterEach.reverse()) await hook(context);
  page.channel.emit("storyRendered", context.id);
}
