// storybook/preview-api. Decorators and stories are components here, so React's hooks serve as Storybook's.

import { useEffect } from "react";
import type { Context, Decorator, StoryFunction, Values } from "../csf.ts";
import { page } from "../page.ts";

export { useCallback, useEffect, useMemo, useReducer, useRef, useState } from "react";
export { combineParameters } from "../csf.ts";
export * from "./framework.ts";

const { channel } = page;

export const addons = {
  getChannel: () => channel,
  hasChannel: () => true,
  ready: async () => channel,
  setChannel() {},
  setConfig() {},
  register() {},
  add() {},
};
export const mockChannel = addons.getChannel;

export const useStoryContext = (): Context => page.context as Context;

export const useParameter = (name: string, fallback?: unknown) => useStoryContext().parameters[name] ?? fallback;

const updateArgs = (updatedArgs: Values) => channel.emit("updateStoryArgs", { updatedArgs });
const resetArgs = (argNames?: string[]) => channel.emit("resetStoryArgs", { argNames });
export const useArgs = () => [useStoryContext().args, updateArgs, resetArgs];

const updateGlobals = (globals: Values) => channel.emit("updateGlobals", { globals });
export const useGlobals = () => [useStoryContext().globals, updateGlobals];

export function useChannel(listeners: Values, dependencies: unknown[] = []): typeof channel.emit {
  useEffect(() => {
    const entries = Object.entries(listeners);
    for (const [event, listener] of entries) channel.on(event, listener);
    return () => {
      for (const [event, listener] of entries) channel.off(event, listener);
    };
    // biome-ignore lint/correctness/useExhaustiveDependencies: they are the caller's
  }, dependencies);
  return channel.emit;
}

/** The result is a decorator, and also a function from options to one. */
export function makeDecorator({ parameterName, wrapper, skipIfNoParametersOrOptions }: Values) {
  const configured =
    (options?: unknown): Decorator =>
    (story, context) => {
      const parameters = context.parameters[parameterName];
      const skipped = parameters?.disable || (skipIfNoParametersOrOptions && !options && !parameters);
      return skipped ? story(context) : wrapper(story, context, { options, parameters });
    };
  return (...given: unknown[]) =>
    typeof given[0] === "function"
      ? configured()(...(given as [StoryFunction, Context]))
      : configured(given.length > 1 ? given : given[0]);
}
