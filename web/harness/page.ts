// What the stand-ins share with the story that the page shows.

import type { Annotations, Context, Values } from "./csf.ts";

// biome-ignore lint/suspicious/noExplicitAny: each event has a payload of its own
type Listener = (...payload: any[]) => void;

/** Storybook's event bus. There is no manager at its other end. */
class Channel {
  private listeners = new Map<string, Listener[]>();

  on = (event: string, listener: Listener): void => {
    this.listeners.set(event, [...(this.listeners.get(event) ?? []), listener]);
  };
  off = (event: string, listener: Listener): void => {
    this.listeners.set(event, this.listeners.get(event)?.filter((other) => other !== listener) ?? []);
  };
  once = (event: string, listener: Listener): void => {
    const first: Listener = (...payload) => {
      this.off(event, first);
      listener(...payload);
    };
    this.on(event, first);
  };
  emit = (event: string, ...payload: unknown[]): void => {
    for (const listener of this.listeners.get(event) ?? []) listener(...payload);
  };
  removeAllListeners = (event: string): void => void this.listeners.delete(event);
  last = (): undefined => undefined;
  addListener = this.on;
  removeListener = this.off;
}

export const page = {
  channel: new Channel(),
  /** The annotations of the preview modules. */
  project: [] as Annotations[],
  /** The context of the decorator or story that rendered last, which is the one that Storybook's hooks read. */
  context: undefined as Context | undefined,
  /** Evaluates the repo's test utilities, if the page has them. */
  testing: undefined as (() => Values) | undefined,
};

Object.assign(window, { __STORYBOOK_ADDONS_CHANNEL__: page.channel });
