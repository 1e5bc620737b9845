// A user's tokens: one's own or, for an administrator, anyone's.

import { call } from "../api";
import { confirm } from "../ui/dialog";
import { h } from "../ui/dom";
import { time } from "../ui/format";
import type { Token } from "./operations";
import { badge, button, choice, field, formDialog, pagedList, showSecret } from "./parts";

const DAY = 24 * 60 * 60;

function expiry({ expires_at }: Token): string {
  if (!expires_at) return "never expires";
  const end = new Date(expires_at);
  return end < new Date() ? "expired" : `expires ${end.toLocaleDateString(undefined, { dateStyle: "medium" })}`;
}

function create(user: string, reload: () => Promise<void>) {
  const label = h("input", { maxlength: 100, required: true, placeholder: "What it is for" });
  const scope = choice([
    ["write", "Write: publish, comment and edit"],
    ["read", "Read: change nothing"],
    ["full", "Full: also share, and manage tokens"],
  ]);
  const lifetime = choice([
    [30 * DAY, "In 30 days"],
    [DAY, "In a day"],
    [365 * DAY, "In a year"],
    [0, "Never"],
  ]);
  const agent = h("input", { type: "checkbox" });
  const fields = [field("Label", label), field("Scope", scope), field("Expires", lifetime)];
  formDialog(
    "New token",
    "Create",
    [...fields, h("label", { class: "settings-check" }, agent, "Show what it does as an agent’s work")],
    () =>
      call("tokens.create", {
        user,
        label: label.value,
        scope: scope.value,
        expires_in: Number(lifetime.value),
        agent: agent.checked,
      }),
    ({ token }) => {
      showSecret("Copy the token", "It is not shown again. Use it as OFFPRINT_TOKEN.", token);
      return reload();
    },
  );
}

/** `user` is "" for the person signed in. */
export function tokensSection(user: string): HTMLElement {
  async function revoke(token: Token) {
    const text = `Whatever uses “${token.label || token.id}” stops working at once.`;
    if (!(await confirm("Revoke this token?", text, "Revoke", "danger"))) return;
    await call("tokens.revoke", { id: token.id });
    await list.reload();
  }
  const row = (token: Token) => [
    h(
      "div",
      {},
      h("b", {}, h("bdi", {}, token.label || token.id), badge(token.scope), token.agent && badge("agent")),
      h("small", {}, "Made ", time(token.created_at), ` · ${expiry(token)}`),
    ),
    button("Revoke", () => revoke(token), "quiet"),
  ];
  const list = pagedList((cursor) => call("tokens.list", { user, cursor }), row, "There are no tokens yet.");
  return h(
    "section",
    { id: "tokens" },
    h(
      "div",
      { class: "list-head" },
      h("h1", {}, "Tokens", user && " of ", user && h("bdi", {}, user)),
      button("New token", () => create(user, list.reload), "primary"),
    ),
    h("p", { class: "settings-note" }, "A token lets a command, an agent or a CI job act under this account."),
    list.element,
  );
}
