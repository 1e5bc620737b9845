// Component Story Format: what a project, a file and a story may each declare, and how those add up.

import type { ElementType, ReactNode } from "react";

// biome-ignore lint/suspicious/noExplicitAny: args, globals and parameters are whatever a repo puts there
export type Values = Record<string, any>;
type OneOrMany<T> = T | T[];

export type Render = (args: Values, context: Context) => ReactNode;
export type StoryFunction = (update?: Partial<Context>) => ReactNode;
export type Decorator = (story: StoryFunction, context: Context) => ReactNode;
export type Hook = (context: Context) => unknown;

export interface Annotations {
  component?: ElementType;
  subcomponents?: Values;
  args?: Values;
  argTypes?: Values;
  parameters?: Values;
  globals?: Values;
  initialGlobals?: Values;
  globalTypes?: Values;
  tags?: string[];
  render?: Render;
  play?: Hook;
  decorators?: OneOrMany<Decorator>;
  loaders?: OneOrMany<Hook>;
  beforeAll?: OneOrMany<() => unknown>;
  beforeEach?: OneOrMany<Hook>;
  afterEach?: OneOrMany<Hook>;
  addons?: unknown[];
  name?: string;
  title?: string;
}

export interface Context extends Values {
  args: Values;
  argTypes: Values;
  globals: Values;
  parameters: Values;
  originalStoryFn: Render;
}

/** A story with all that it inherits. Later annotations of the project win. */
export interface Story {
  project: Annotations[];
  meta: Annotations;
  own: Annotations;
}

export const list = <T>(value: OneOrMany<T> | undefined): T[] => [value ?? []].flat() as T[];

export const levels = ({ project, meta, own }: Story): Annotations[] => [...project, meta, own];

/** The most specific value of a field. */
export function nearest<K extends keyof Annotations>(story: Story, field: K): Annotations[K] | undefined {
  return levels(story).findLast((level) => level[field])?.[field];
}

function isPlain(value: unknown): value is Values {
  return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** Merges plain objects at every depth. Anything else, arrays too, is replaced. */
export function combineParameters(...sets: (Values | undefined)[]): Values {
  const all: Values = {};
  for (const [key, value] of sets.flatMap((set) => Object.entries(set ?? {}))) {
    if (value !== undefined)
      all[key] = isPlain(value) && isPlain(all[key]) ? combineParameters(all[key], value) : value;
  }
  return all;
}

/** Reads a preview module or an addon, after the addons that it lists. */
export function projectAnnotations(module: unknown): Annotations[] {
  const given = (module ?? {}) as Values;
  const preview = [given, given.default].find((value) => value?._tag === "Preview");
  const annotations: Annotations = preview?.input ?? { ...given, ...given.default };
  return [...list(annotations.addons).flatMap(projectAnnotations), annotations];
}

/** Reads one export of a story file, in any version of the format. */
export function readStory(exported: Values, meta: Values | undefined, project: Annotations[]): Story {
  if (exported._tag === "Story") {
    return { project: projectAnnotations(exported.meta.preview), meta: exported.meta.input, own: exported.input };
  }
  const own =
    typeof exported === "function"
      ? { ...(exported as Values).story, ...(exported as Values), render: exported }
      : exported;
  return { project, meta: meta?._tag === "Meta" ? meta.input : (meta ?? {}), own };
}

function combineTags(tags: string[]): string[] {
  const kept = new Set<string>();
  for (const tag of tags) {
    if (tag.startsWith("!")) kept.delete(tag.slice(1));
    else kept.add(tag);
  }
  return [...kept];
}

/** The values that a story ends up with. Chosen globals beat the project's, but not the story's. */
export function compose(story: Story, chosenGlobals: Values = {}) {
  const all = levels(story);
  const globalTypes = combineParameters(...story.project.map((level) => level.globalTypes));
  const defaults = Object.entries(globalTypes).filter(([, type]) => type?.defaultValue !== undefined);
  const userGlobals: Values = Object.assign(
    Object.fromEntries(defaults.map(([name, type]) => [name, type.defaultValue])),
    ...story.project.flatMap((level) => [level.globals, level.initialGlobals]),
    chosenGlobals,
  );
  const storyGlobals = { ...story.meta.globals, ...story.own.globals };
  return {
    args: Object.assign({}, ...all.map((level) => level.args)) as Values,
    argTypes: combineParameters(...all.map((level) => level.argTypes)),
    parameters: combineParameters(...all.map((level) => level.parameters)),
    tags: combineTags(["dev", "test", ...all.flatMap((level) => level.tags ?? [])]),
    globals: { ...userGlobals, ...storyGlobals } as Values,
    globalTypes,
    userGlobals,
    storyGlobals,
  };
}
