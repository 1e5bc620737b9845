// Modal dialogs. The browser's own element traps focus, closes on Escape and gives focus back.

import { type Child, h } from "./dom";

export function dialogIsOpen(): boolean {
  return document.querySelector("dialog[open]") !== null;
}

/** A click on any action closes the dialog. The way out gets the focus, so a stray Enter does no harm. */
export function dialog(title: string, body: Child[], ...actions: HTMLElement[]): HTMLDialogElement {
  const out = h("button", { class: "button", autofocus: true }, actions.length ? "Cancel" : "Close");
  const element: HTMLDialogElement = h(
    "dialog",
    { "aria-labelledby": "dialog-title", onclose: () => element.remove() },
    h("h2", { id: "dialog-title" }, title),
    ...body,
    h("div", { class: "actions" }, out, ...actions),
  );
  for (const action of [out, ...actions]) action.addEventListener("click", () => element.close());
  document.body.append(element);
  element.showModal();
  return element;
}

export function confirm(title: string, text: string, verb: string, tone: "primary" | "danger"): Promise<boolean> {
  return new Promise((resolve) => {
    const yes = h("button", { class: `button ${tone}`, onclick: () => resolve(true) }, verb);
    dialog(title, [h("p", {}, text)], yes).addEventListener("close", () => resolve(false));
  });
}
