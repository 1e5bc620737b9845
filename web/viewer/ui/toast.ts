// Brief messages that need no answer.

import { byId, h } from "./dom";

export function toast(text: string, tone: "plain" | "danger" = "plain") {
  const element = h("div", { class: `toast ${tone}` }, text);
  byId("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), tone === "danger" ? 8000 : 3000);
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs something that a person asked for, and tells them if it fails. */
export async function attempt(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    toast(describe(error), "danger");
  }
}
