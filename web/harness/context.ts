// The context that a story's decorators, loaders, render and play functions are given.

import { createElement, type ElementType } from "react";
import { type Context, combineParameters, compose, nearest, type Render, type Story, type Values } from "./csf.ts";
import { fn } from "./standins/spy.ts";

export interface Identity {
  id: string;
  name: string;
  title: string;
  file?: string;
}

const renderComponent: Render = (args, { component, id }) => {
  if (!component) throw new Error(`${id} has no render function, and its file names no component`);
  return createElement(component as ElementType, args);
};

export function createContext(story: Story, { id, name, title, file }: Identity, globals?: Values): Context {
  const composed = compose(story, globals);
  // Storybook's compiler adds these, and decorators read them without checking.
  const compiled = { fileName: file, renderer: "react", docs: { source: { originalSource: "" } } };
  const parameters = combineParameters(compiled, composed.parameters);
  const args = withActions(composed.args, composed.argTypes, parameters);
  const argTypes: Values = {};
  for (const key of Object.keys({ ...args, ...composed.argTypes })) {
    argTypes[key] = { name: key, ...composed.argTypes[key] };
  }
  const context: Context = {
    ...composed,
    id,
    name,
    title,
    story: name,
    kind: title,
    componentId: id.split("--")[0],
    component: nearest(story, "component"),
    subcomponents: story.meta.subcomponents,
    viewMode: "story",
    parameters,
    argTypes,
    initialArgs: args,
    loaded: {},
    abortSignal: new AbortController().signal,
    reporting: { reports: [], addReport() {} },
    originalStoryFn: nearest(story, "render") ?? renderComponent,
    step: async (_label: string, play: (context: Context) => unknown) => await play(context),
  };
  context.context = context;
  setArgs(context, args);
  return context;
}

/** Gives a spy to each arg that is declared as an action and has no value. */
function withActions(args: Values, argTypes: Values, { actions }: Values): Values {
  if (actions?.disable) return args;
  const pattern = actions?.argTypesRegex && new RegExp(actions.argTypesRegex);
  const names = Object.keys(argTypes).filter((name) => argTypes[name]?.action || pattern?.test(name));
  return { ...Object.fromEntries(names.map((name) => [name, fn().mockName(name)])), ...args };
}

/** Sets the args as a story sees them: mapped, and without those whose condition fails. */
export function setArgs(context: Context, args: Values): void {
  const mapped: Values = {};
  for (const [name, value] of Object.entries(args)) {
    const mapping = context.argTypes[name]?.mapping;
    const map = (item: string) => (item in mapping ? mapping[item] : item);
    mapped[name] = !mapping ? value : Array.isArray(value) ? value.map(map) : map(value);
  }
  const shown = Object.entries(mapped).filter(([name]) => holds(context.argTypes[name]?.if, mapped, context.globals));
  Object.assign(context, { args: Object.fromEntries(shown), unmappedArgs: args, allArgs: args });
}

function holds(condition: Values | undefined, args: Values, globals: Values): boolean {
  if (!condition) return true;
  const value = condition.arg ? args[condition.arg] : globals[condition.global];
  const equals = (other: unknown) => JSON.stringify(value) === JSON.stringify(other);
  if (condition.eq !== undefined) return equals(condition.eq);
  if (condition.neq !== undefined) return !equals(condition.neq);
  if (condition.exists !== undefined) return condition.exists === (value !== undefined);
  return (condition.truthy ?? true) === Boolean(value);
}
