// The addons for actions and links, whose handlers would talk to Storybook's panels.

import type { Decorator, Values } from "../csf.ts";
import { fn } from "./spy.ts";

export * from "./open.cts";

export const action = (name: string) => fn().mockName(name);

/** Takes handlers' names, or objects from those to labels. */
export function actions(...given: (string | string[] | Values)[]): Values {
  const names = given.flat().flatMap((item) => (typeof item === "string" ? item : Object.keys(item)));
  return Object.fromEntries(names.map((name) => [name, action(name)]));
}

export function configureActions(): void {}
export const withActions: Decorator = (story) => story();

export const linkTo = () => () => {};
export const hrefTo = async () => "#";
export function navigate(): void {}
export const withLinks = withActions;

export default () => ({});
