// Renders the one story that the page's query names.

import { createElement, type ElementType } from "react";
import { createContext } from "./context.ts";
import { type Decorator, projectAnnotations, readStory, type Values } from "./csf.ts";
import { decorate } from "./decorate.ts";
import { explain } from "./explain.ts";
import { equip, perform } from "./lifecycle.ts";
import type { Outcome } from "./outcome.ts";
import { page } from "./page.ts";
import { stage } from "./stage.ts";
import { showsSomething } from "./visible.ts";

export interface Options {
  /** The namespaces of the preview modules. */
  setup?: Values[];
  /** The namespace of the story file. */
  stories: Values;
  provider?: { component: ElementType; props?: Values };
  file?: string;
}

/** Reports through window.__offprintStory, and never throws. */
export function run(options: Options): void {
  const reporter = window.__offprintReporter;
  // The modules have loaded. From here on, React reports what the story throws.
  reporter.strict = false;
  show(options).then(reporter.finish, (thrown) => reporter.fail(explain(thrown)));
}

async function show({ setup = [], stories, provider, file }: Options): Promise<() => Outcome> {
  const query = new URLSearchParams(location.search);
  const get = (key: string) => query.get(key) ?? "";
  const exported = stories[get("export")];
  if (!exported) throw new Error(`${file ?? "the file"} exports no story named "${get("export")}"`);

  page.project = setup.flatMap(projectAnnotations);
  const story = readStory(exported, stories.default, page.project);
  if (provider) {
    const decorators: Decorator = (inner) => createElement(provider.component, provider.props, inner());
    story.project = [{ decorators }, ...story.project];
  }
  const identity = { id: get("id"), name: get("name"), title: get("title"), file };
  const context = createContext(story, identity, JSON.parse(get("globals") || "{}"));
  page.context = context;

  const root = document.getElementById("storybook-root") as HTMLElement;
  const furniture = new Set<Node>(document.body.querySelectorAll("*"));
  equip(context, root);
  await perform(story, context, stage(root, decorate(story), context));

  const { disableSnapshot, delay } = context.parameters.chromatic ?? {};
  const wishes = { skip: disableSnapshot === true, delay: Number(delay) || 0 };
  return () =>
    showsSomething(furniture)
      ? { status: "ok", ...wishes }
      : { status: "blank", message: "the story shows nothing", ...wishes };
}
