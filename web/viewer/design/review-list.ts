// The review's list of changes, with the progress above it.

import { fill, h } from "../ui/dom";
import { count } from "../ui/format";
import { type IconName, icon } from "../ui/icons";
import { type Grades, needsGrade, type State } from "./grades";
import { type Change, grouped } from "./model";

const ICONS: Record<State, IconName> = {
  waiting: "dot",
  accepted: "check",
  rejected: "close",
  added: "plus",
  broken: "alert",
  skipped: "alert",
};

export class ChangeList {
  readonly element: HTMLElement;
  private readonly grades: Grades;
  private readonly rows = new Map<Change, HTMLElement>();
  private readonly tally = h("span", { role: "status" });
  private readonly meter = h("progress", { "aria-label": "Changes graded" });
  private readonly all: HTMLButtonElement;

  /** With no `acceptAll`, the reader may not grade. */
  constructor(grades: Grades, select: (change: Change) => void, acceptAll?: () => unknown) {
    this.grades = grades;
    this.all = h("button", { class: "button accept-all", onclick: acceptAll }, "Accept all");
    const list = h("nav", { class: "side-list", "aria-label": "Changes" });
    for (const [kind, changes] of grouped(grades.changes, (change) => change.kind)) {
      list.append(h("p", { class: "side-group kind" }, kind, h("small", {}, String(changes.length))));
      for (const change of changes) {
        const label = h("span", {}, h("bdi", {}, change.component), " ", h("bdi", {}, change.name));
        const row = h("button", { class: "change", tabindex: -1, onclick: () => select(change) }, h("i"), label);
        this.rows.set(change, list.appendChild(row));
      }
    }
    const head = h(
      "div",
      { class: "side-head" },
      h("div", { class: "progress" }, this.tally, this.meter),
      acceptAll && this.all,
    );
    this.element = h("div", { class: "side" }, head, list);
  }

  update() {
    const { grades } = this;
    for (const [change, row] of this.rows) {
      const state = grades.state(change);
      if (row.dataset.state === state) continue;
      row.dataset.state = state;
      row.firstChild?.replaceWith(h("i", { role: "img", "aria-label": state }, icon(ICONS[state])));
    }
    const total = grades.changes.filter(needsGrade).length;
    const waiting = grades.where("waiting").length;
    const words = total ? `${total - waiting} of ${total} graded` : count(grades.changes.length, "change");
    if (this.tally.textContent !== words) fill(this.tally, words);
    this.meter.hidden = this.all.hidden = !total;
    this.meter.max = total;
    this.meter.value = total - waiting;
    this.all.disabled = !waiting;
  }

  mark(current: Change) {
    const old = this.element.querySelector<HTMLElement>("[aria-current]");
    const row = this.rows.get(current);
    old?.removeAttribute("aria-current");
    old?.setAttribute("tabindex", "-1");
    row?.setAttribute("aria-current", "true");
    row?.setAttribute("tabindex", "0");
    row?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (old === document.activeElement) row?.focus();
  }
}
