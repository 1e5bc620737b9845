// Small parts that the gallery and the review share.

import { dialogIsOpen } from "../ui/dialog";
import { type Child, fill, h } from "../ui/dom";
import { icon } from "../ui/icons";
import { describe } from "../ui/toast";
import type { Problem, Shot } from "./model";

const BATCH = 60;

export const STATUS: Record<Shot["status"], string> = {
  ok: "Not captured",
  error: "Does not render",
  blank: "Renders nothing",
  needs_preview: "Needs a preview",
};

/** Appends a batch of the items, and the next whenever the last one comes into view. */
export function gradually<T>(parent: HTMLElement, items: T[], draw: (item: T) => HTMLElement): HTMLElement {
  let drawn = 0;
  const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && more());
  function more() {
    observer.disconnect();
    const batch = items.slice(drawn, drawn + BATCH).map(draw);
    parent.append(...batch);
    drawn += BATCH;
    if (drawn < items.length) for (const last of batch.slice(-BATCH / 3)) observer.observe(last);
  }
  more();
  return parent;
}

/** Returns a box that comes to hold what is loaded, or why it could not be, and then sends up a "filled" event. */
export function later(load: () => Promise<Child[]>): HTMLElement {
  const box = h("div", { class: "later", "aria-busy": "true" });
  load()
    .catch((error) => [h("p", { class: "remark", role: "alert" }, describe(error))])
    .then((children) => {
      fill(box, ...children);
      box.removeAttribute("aria-busy");
      box.dispatchEvent(new Event("filled", { bubbles: true }));
    });
  return box;
}

export function problemBox(heading: string, problem?: Problem, ...after: Child[]): HTMLElement {
  return h(
    "div",
    { class: "problem" },
    h("b", {}, icon("alert"), heading),
    problem?.message && h("pre", { tabindex: 0 }, problem.message),
    problem?.file && h("code", {}, problem.line ? `${problem.file}:${problem.line}` : problem.file),
    ...after,
  );
}

export function pageHead(title: string, detail: Child, ...controls: Child[]): HTMLElement {
  const words = h("div", {}, h("h2", { tabindex: -1 }, title), detail && h("p", {}, detail));
  return h("div", { class: "page-head" }, words, ...controls);
}

export function sectionHead(title: string, total?: number): HTMLElement {
  return h("h3", { class: "section-head" }, title, total !== undefined && h("small", {}, total.toLocaleString("en")));
}

/** Buttons of which one is pressed. */
export function choice<T extends string>(label: string, options: [T, string][], now: T, pick: (value: T) => void) {
  const buttons = options.map(([value, name]) =>
    h("button", { "data-value": value, "aria-pressed": String(value === now) }, name),
  );
  for (const button of buttons) {
    button.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", String(other === button));
      pick(button.dataset.value as T);
    });
  }
  return h("div", { class: "tabs", role: "group", "aria-label": label }, ...buttons);
}

/** Runs the action of a key, unless it is typed into a field, a menu or a dialog. */
export function shortcuts(action: (key: string, event: KeyboardEvent) => (() => unknown) | undefined) {
  addEventListener("keydown", (event) => {
    const target = event.target as Element;
    const taken = target.closest(
      event.key.startsWith("Arrow") ? "input, .menu-root" : "input:not([type=range]), .menu",
    );
    if (taken || dialogIsOpen() || event.metaKey || event.ctrlKey || event.altKey) return;
    const run = action(event.key, event);
    if (!run) return;
    event.preventDefault();
    run();
  });
}
