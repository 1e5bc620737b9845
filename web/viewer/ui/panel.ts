// Panels beside the view, of which one is open at a time.

import { byId, h } from "./dom";
import { icon } from "./icons";

export class Panel {
  readonly body = h("div", { class: "drawer-body" });
  /** Called when it opens or closes. */
  onToggle?: (open: boolean) => void;
  private readonly element: HTMLElement;
  private static shown?: Panel;

  constructor(title: string) {
    const close = { class: "button quiet square", "aria-label": `Close ${title}`, onclick: () => this.toggle(false) };
    const head = h("div", { class: "drawer-head" }, h("h2", {}, title), h("button", close, icon("close")));
    this.element = h("aside", { class: "drawer", "aria-label": title }, head, this.body);
  }

  get open(): boolean {
    return Panel.shown === this;
  }

  toggle(open = !this.open) {
    if (open === this.open) return;
    if (open) Panel.shown?.toggle(false);
    Panel.shown = open ? this : undefined;
    if (open) byId("stage").append(this.element);
    else this.element.remove();
    this.onToggle?.(open);
  }
}
