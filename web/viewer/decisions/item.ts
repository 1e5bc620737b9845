// One decision in the panel, in the words that the server read from the source.

import { h } from "../ui/dom";
import { time, who } from "../ui/format";
import { icon } from "../ui/icons";
import type { Answer, Decision, Wording } from "./model";

export interface Actions {
  /** Why this person cannot answer, or "". */
  barred: string;
  mayReopen: boolean;
  resolve(choices: string[], note: string): void;
  reopen(): void;
}

function optionText({ label, description }: Wording["options"][number]) {
  return h("span", {}, label, description && h("small", {}, description));
}

function byline(answer: Answer) {
  return h("p", { class: "decision-meta" }, `${answer.by.name} · `, time(answer.at), ` · version ${answer.version}`);
}

function chosen({ wording, choices }: Answer) {
  return wording.options.filter((option) => choices.includes(option.id));
}

function form(decision: Decision, actions: Actions, draft: string) {
  const type = decision.multiple ? "checkbox" : "radio";
  const inputs = decision.options.map(({ id }) => h("input", { type, name: `decision-${decision.id}`, value: id }));
  const note = h("textarea", { rows: 2, maxlength: 2000, placeholder: "Note (optional)", "aria-label": "Note" }, draft);
  const hint = h("span", { class: "decision-meta", role: "status" }, decision.multiple && "Choose one or more");
  const onclick = (event: MouseEvent) => {
    if (!event.isTrusted) return;
    const choices = inputs.filter((input) => input.checked).map((input) => input.value);
    if (choices.length) actions.resolve(choices, note.value);
    else hint.textContent = "Choose an option first";
  };
  return [
    h(
      "div",
      { role: decision.multiple ? "group" : "radiogroup", "aria-label": decision.question },
      ...decision.options.map((option, i) => h("label", { class: "decision-option" }, inputs[i], optionText(option))),
    ),
    note,
    h("div", { class: "decision-foot" }, hint, h("button", { class: "button primary", onclick }, "Decide")),
  ];
}

function resolved(answer: Answer, actions: Actions) {
  const reopen = actions.mayReopen && h("button", { class: "button", onclick: actions.reopen }, "Reopen");
  return [
    ...chosen(answer).map((option) => h("div", { class: "decision-option chosen" }, icon("check"), optionText(option))),
    answer.note && h("p", { class: "decision-note" }, answer.note),
    h("div", { class: "decision-foot" }, byline(answer), reopen),
  ];
}

function readOnly(decision: Decision, why: string) {
  return [
    ...decision.options.map((option) => h("div", { class: "decision-option" }, optionText(option))),
    h("p", { class: "decision-meta" }, why),
  ];
}

function earlier(answer: Answer) {
  const labels = chosen(answer).map((option) => option.label);
  return h(
    "li",
    {},
    h("p", {}, `${answer.wording.question} `, h("strong", {}, labels.join(", "))),
    answer.note && h("p", { class: "decision-note" }, answer.note),
    byline(answer),
    h(
      "p",
      { class: "decision-meta" },
      answer.reopened_by ? `Reopened by ${who(answer.reopened_by)}` : "Worded otherwise",
    ),
  );
}

/** `draft` is a note that was being written when the decision changed. */
export function decisionItem(decision: Decision, actions: Actions, draft: string): HTMLElement {
  const { id, status, question, answer, history } = decision;
  const open = () => (actions.barred ? readOnly(decision, actions.barred) : form(decision, actions, draft));
  return h(
    "section",
    { class: "decision", "data-decision": id, "data-status": status, tabindex: -1 },
    h("div", { class: "decision-head" }, h("h3", {}, question), h("span", { class: "badge" }, status)),
    ...(answer ? resolved(answer, actions) : open()),
    history.length > 0 &&
      h("details", {}, h("summary", {}, `Earlier answers (${history.length})`), h("ul", {}, ...history.map(earlier))),
  );
}
