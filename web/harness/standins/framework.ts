// @storybook/react and the frameworks built on it: CSF factories, and stories used inside other stories.

import { createElement, useState } from "react";
import { createContext, setArgs } from "../context.ts";
import {
  type Annotations,
  type Context,
  combineParameters,
  compose,
  list,
  nearest,
  projectAnnotations,
  readStory,
  type Story,
  type Values,
} from "../csf.ts";
import { decorate } from "../decorate.ts";
import { equip } from "../lifecycle.ts";
import { page } from "../page.ts";

export * from "./open.cts";

/** A story as a component, whose props are added to its args. */
function component(read: () => Story, name = ""): (props: Values) => unknown {
  return (props) => {
    const [{ layer, base }] = useState(() => {
      const story = read();
      const { id, title, canvasElement, userGlobals } = page.context as Context;
      const base = createContext(story, { id, title, name }, userGlobals);
      equip(base, canvasElement);
      return { layer: decorate(story), base };
    });
    const context = { ...base };
    setArgs(context, { ...base.initialArgs, ...props });
    return createElement(layer, { context });
  };
}

export function composeStory(exported: Values, meta?: Values, project?: Values, name?: string): Values {
  // The story that shows this one is inside the project's decorators already.
  const story = readStory(exported, meta, projectAnnotations(project));
  const play = nearest(story, "play");
  return Object.assign(
    component(() => story, name),
    compose(story),
    {
      storyName: story.own.name ?? name,
      play: play && ((given: Values) => play({ ...page.context, ...given } as Context)),
    },
  );
}

export function composeStories({ default: meta, __namedExportsOrder, ...stories }: Values, project?: Values): Values {
  return Object.fromEntries(
    Object.entries(stories).map(([name, story]) => [name, composeStory(story, meta, project, name)]),
  );
}

export const setProjectAnnotations = (annotations: unknown) => annotations;

function extended(base: Annotations, more: Annotations): Annotations {
  const joined = (["decorators", "loaders", "beforeEach", "afterEach", "tags"] as const).map((field) => [
    field,
    [...list<unknown>(base[field]), ...list<unknown>(more[field])],
  ]);
  return {
    ...base,
    ...more,
    ...Object.fromEntries(joined),
    args: { ...base.args, ...more.args },
    globals: { ...base.globals, ...more.globals },
    argTypes: combineParameters(base.argTypes, more.argTypes),
    parameters: combineParameters(base.parameters, more.parameters),
  };
}

function defineStory(input: Annotations, meta: Values): Values {
  const read = () => readStory(story, undefined, []);
  const story: Values = {
    _tag: "Story",
    input,
    meta,
    get composed() {
      return { ...compose(read()), name: input.name };
    },
    play: input.play ?? meta.input.play ?? (async () => {}),
    Component: component(read, input.name),
    extend: (more: Annotations = {}) => defineStory(extended(input, more), meta),
    // A test is not a preview.
    test: () => story,
  };
  return story;
}

function defineMeta(input: Annotations, preview: Values): Values {
  const meta: Values = {
    _tag: "Meta",
    input,
    preview,
    get composed() {
      return compose({ project: projectAnnotations(preview), meta: input, own: {} });
    },
    type: () => meta,
    story: (own: Values = {}) => defineStory(typeof own === "function" ? { render: own as never } : own, meta),
  };
  return meta;
}

export function definePreview(input: Annotations = {}): Values {
  const preview: Values = {
    _tag: "Preview",
    input,
    get composed() {
      return compose({ project: projectAnnotations(preview), meta: {}, own: {} });
    },
    type: () => preview,
    meta: (meta: Annotations = {}) => defineMeta(meta, preview),
  };
  return preview;
}

export const __definePreview = definePreview;
export const definePreviewAddon = (annotations: Annotations) => annotations;
