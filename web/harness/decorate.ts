// Nests a story in its decorators. Each is a component, so each may call hooks.

import { createElement, type FunctionComponent, useRef, useState } from "react";
import { type Context, type Decorator, list, type Story, type StoryFunction } from "./csf.ts";
import { page } from "./page.ts";

/** Who declared a layer. The story's own decorators are part of the story. */
export type Owner = "story" | "file" | "project";

export type Layer = FunctionComponent<{ context: Context }> & { offprintOwner: Owner };

function layer(offprintOwner: Owner, render: (context: Context) => ReturnType<Decorator>): Layer {
  const component = ({ context }: { context: Context }) => {
    page.context = context;
    return render(context) ?? null;
  };
  return Object.assign(component, { offprintOwner });
}

function wrap(inner: Layer, decorator: Decorator, owner: Owner): Layer {
  return layer(owner, (context) => {
    const latest = useRef(context);
    latest.current = context;
    // It is used as a component too, so a new function would remount the story.
    const [story] = useState<StoryFunction>(() => (update?: Partial<Context>) => {
      const { id, name, title, parameters, initialArgs, argTypes } = latest.current;
      const next = { ...latest.current, ...update, id, name, title, parameters, initialArgs, argTypes };
      return createElement(inner, { context: next });
    });
    return decorator(story, context);
  });
}

/** The first decorator of a list is the innermost, and an addon's go around the project's. */
export function decorate({ project, meta, own }: Story): Layer {
  let outer = layer("story", (context) => context.originalStoryFn(context.args, context));
  const add = (decorators: Decorator[], owner: Owner) => {
    for (const decorator of decorators.filter(Boolean)) outer = wrap(outer, decorator, owner);
  };
  add(list(own.decorators), "story");
  add(list(meta.decorators), "file");
  for (const level of [...project].reverse()) add(list(level.decorators), "project");
  return outer;
}
