// Shows each decision's state on its card. A card can only ask for the viewer's panel, where answers are given.

import { shown, whenParsed } from "./runtime-bridge";
import { ask, on } from "./runtime-calls";

interface State {
  id: string;
  status: string;
  multiple: boolean;
  answer: { choices: string[]; by: { name: string } } | null;
}

const cards = () => [...document.querySelectorAll<HTMLElement>(".offprint-decision")];

function addFooter(card: HTMLElement): Element {
  const footer = card.appendChild(document.createElement("footer"));
  footer.appendChild(document.createElement("span"));
  const button = footer.appendChild(document.createElement("button"));
  button.type = "button";
  button.onclick = () => ask("decisions.open", { id: card.dataset.decision }).catch(() => {});
  return footer;
}

function draw(states: State[]) {
  const unplaced = new Map(states.map((state) => [state.id, state]));
  for (const card of cards()) {
    const state = unplaced.get(card.dataset.decision ?? "");
    if (!state) continue;
    unplaced.delete(state.id);
    const { answer } = state;
    const [text, button] = (card.querySelector("footer") ?? addFooter(card)).children;
    card.dataset.status = state.status;
    text?.replaceChildren(answer ? `Decided by ${answer.by.name}` : `Open · choose ${state.multiple ? "any" : "one"}`);
    button?.replaceChildren(answer ? "Details" : "Decide…");
    for (const option of card.querySelectorAll("li"))
      option.toggleAttribute("data-chosen", Boolean(answer?.choices.includes(option.dataset.option ?? "")));
  }
}

export function supportDecisions() {
  if (!shown) return;
  whenParsed(() => {
    if (!cards().length) return;
    on("decisions", draw);
    ask<State[]>("decisions.list").then(draw, () => {});
  });
}
