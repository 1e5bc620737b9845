// The panel's list of threads.

import { h } from "../ui/dom";
import { arrange, Card, type Context } from "./card";
import { inPageOrder } from "./threads";

/** How many threads are drawn at first, and added by each "Show more". */
const BATCH = 100;

export class ThreadList {
  readonly element = h("div", { class: "comments-list" });
  readonly filter = h("div", { class: "tabs", role: "group", "aria-label": "Show" });
  private readonly context: Context;
  private readonly empty = h("p", { class: "comments-empty" });
  private readonly more = h("button", { class: "button" }, "Show more");
  private readonly tabs = [false, true].map((resolved) => ({ resolved, button: h("button") }));
  private cards = new Map<string, Card>();
  private limit = BATCH;
  resolved = false;

  constructor(context: Context) {
    this.context = context;
    for (const { resolved, button } of this.tabs) {
      this.filter.append(button);
      button.addEventListener("click", () => {
        this.resolved = resolved;
        context.redraw();
      });
    }
    this.more.addEventListener("click", () => {
      this.limit += BATCH;
      context.redraw();
    });
  }

  draw(active: string, hint: string) {
    const { threads, entry } = this.context;
    const all = [...threads.all.values()];
    for (const { resolved, button } of this.tabs) {
      button.textContent = `${resolved ? "Resolved" : "Open"} ${all.filter((t) => t.resolved === resolved).length}`;
      button.ariaPressed = String(resolved === this.resolved);
    }
    // A thread that someone else resolves or deletes stays for as long as it holds a draft.
    const busy = (id: string) => this.cards.get(id)?.busy;
    const deleted = [...this.cards].filter(([id]) => busy(id) && !threads.all.has(id)).map(([, card]) => card.thread);
    const listed = inPageOrder(
      [...all.filter((t) => t.resolved === this.resolved || busy(t.thread)), ...deleted],
      entry,
    );
    const drawn = listed.filter((t, i) => i < this.limit || t.thread === active || busy(t.thread));
    this.cards = new Map(
      drawn.map((thread) => {
        const card = this.cards.get(thread.thread) ?? new Card(this.context, thread);
        card.update(thread);
        card.element.ariaCurrent = thread.thread === active ? "true" : null;
        return [thread.thread, card];
      }),
    );
    this.empty.textContent = this.resolved ? "Nothing has been resolved." : `No open comments. ${hint}`;
    const last = listed.length === 0 ? [this.empty] : listed.length > drawn.length ? [this.more] : [];
    arrange(this.element, [...[...this.cards.values()].map((card) => card.element), ...last]);
  }

  reveal(id: string) {
    this.cards.get(id)?.element.scrollIntoView({ block: "nearest" });
  }
}
