// The panel where decisions are answered. Nothing that a page sends is shown in it.

import { call, may } from "../api";
import { boot } from "../boot";
import type { Host } from "../features";
import { ensureName } from "../share/guest";
import { fill, h } from "../ui/dom";
import { Panel } from "../ui/panel";
import { attempt } from "../ui/toast";
import { Guard } from "./guard";
import { type Actions, decisionItem } from "./item";
import type { Decision, Decisions } from "./model";

export class DecisionPanel {
  readonly panel = new Panel("Decisions");
  private readonly guard = new Guard(this.panel.body);
  private readonly state: Host["state"];
  private readonly refresh: () => Promise<unknown>;
  /** `drawn` is all that an element was made from. One that is unchanged keeps its half-given answer. */
  private items = new Map<string, { drawn: string; element: HTMLElement }>();
  private version = 0;

  constructor(state: Host["state"], refresh: () => Promise<unknown>) {
    this.state = state;
    this.refresh = refresh;
  }

  /** Opens the panel at a decision. The focus goes to no control, so a key that is down presses none. */
  show(id = "") {
    this.panel.toggle(true);
    this.guard.hold();
    const { element } = this.items.get(id) ?? {};
    element?.focus();
  }

  draw({ items, version }: Decisions) {
    const before = this.items;
    this.version = version;
    this.items = new Map(
      items.map((decision) => {
        const actions = this.actions(decision);
        const drawn = JSON.stringify([{ ...decision, line: 0, file: "" }, actions]);
        const old = before.get(decision.id);
        const draft = old?.element.querySelector("textarea")?.value ?? "";
        return [decision.id, old?.drawn === drawn ? old : { drawn, element: decisionItem(decision, actions, draft) }];
      }),
    );
    const { body } = this.panel;
    const elements = [...this.items.values()].map(({ element }) => element);
    if (elements.length === body.children.length && elements.every((element, i) => element === body.children[i]))
      return;
    const focused = document.activeElement as HTMLElement | null;
    const within = focused?.closest<HTMLElement>(".decision")?.dataset.decision ?? "";
    fill(body, ...elements, !items.length && h("p", { class: "decision-meta" }, "This version has no decisions."));
    const typing = focused?.isConnected && focused instanceof HTMLTextAreaElement;
    if (within) (typing ? focused : this.items.get(within)?.element)?.focus({ preventScroll: true });
    this.guard.hold();
  }

  private actions({ id, answer }: Decision): Actions {
    const { id: artifact, role, head } = this.state.artifact;
    const named = { artifact, decision: id };
    const send = (request: () => Promise<unknown>) => {
      this.guard.hold();
      attempt(async () => (await ensureName()) && request().finally(this.refresh));
    };
    let barred = "";
    if (!may(role, "commenter")) barred = "Answering takes the role of commenter.";
    else if (this.state.fixed && this.state.fixed < head) barred = "Open the latest version to answer.";
    return {
      barred,
      mayReopen: !barred && (may(role, "editor") || answer?.by.id === boot.user_id),
      resolve: (choices, note) => {
        // Taken at the click, since a new version may come while a guest gives their name.
        const answer = { ...named, version: this.version, choices, note };
        send(() => call("decisions.resolve", answer));
      },
      reopen: () => send(() => call("decisions.reopen", { ...named, answer: answer?.seq ?? 0 })),
    };
  }
}
