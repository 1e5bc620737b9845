// Numbers, times and names as people read them.

import type { Actor } from "../api";
import { h } from "./dom";

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export function who(actor: Actor): string {
  return actor.agent ? `${actor.user.name}’s agent` : actor.user.name;
}

/** Cuts text that a page sent down to what fits in a notice. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

function ago(date: Date): string {
  const minutes = Math.floor((Date.now() - date.getTime()) / 60_000);
  const days = Math.floor(minutes / 1440);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (days < 1) return `${count(Math.floor(minutes / 60), "hour")} ago`;
  return days < 14 ? `${count(days, "day")} ago` : date.toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function time(iso: string): HTMLElement {
  const date = new Date(iso);
  return h("time", { datetime: iso, title: date.toLocaleString() }, ago(date));
}
