// Screens that only say something, and text to copy.

import { dialog } from "./dialog";
import { type Child, h } from "./dom";
import { icon } from "./icons";
import { toast } from "./toast";

export function message(heading: string, text: string, ...after: Child[]): HTMLElement {
  return h("section", { class: "message" }, h("h2", {}, heading), h("p", {}, text), ...after);
}

/** Where the clipboard is closed to us, as over plain HTTP, shows the text selected instead. */
export async function copy(text: string, done: string) {
  try {
    await navigator.clipboard.writeText(text);
    toast(done);
  } catch {
    const field = h("textarea", { readonly: true, rows: 4, "aria-label": "Text to copy" }, text);
    dialog("Copy this", [field]);
    field.focus();
    field.select();
  }
}

export function copyButton(text: string): HTMLElement {
  const onclick = () => copy(text, "Copied");
  return h("button", { class: "button quiet square", "aria-label": "Copy the command", onclick }, icon("copy"));
}

export function command(text: string): HTMLElement {
  return h("div", { class: "command" }, h("code", {}, text), copyButton(text));
}
