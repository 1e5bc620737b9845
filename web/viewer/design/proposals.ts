// The list of a project's proposals.

import { call } from "../api";
import { type Child, h } from "../ui/dom";
import { time, who } from "../ui/format";
import { icon } from "../ui/icons";
import { message } from "../ui/message";
import { attempt } from "../ui/toast";
import type { Gallery } from "./gallery";
import type { Proposal } from "./model";
import { later, pageHead } from "./parts";
import { reviewURL } from "./project";

function row(id: string, { proposal, branch, commit, actor, created_at }: Proposal): HTMLElement {
  const title = h(
    "span",
    { class: "row-title" },
    h("bdi", {}, branch || "No branch"),
    h("code", {}, commit?.slice(0, 7)),
  );
  const cells = [title, h("bdi", { class: "row-audience" }, who(actor)), h("span", {}, `#${proposal}`)];
  const link = { class: "row", href: reviewURL(id, proposal), "data-leave": true };
  return h("li", {}, h("a", link, icon("branch"), ...cells, time(created_at)));
}

export function proposalsPage({ project: { id } }: Gallery): HTMLElement {
  const rows = h("ul", { class: "rows" });
  const more = h("button", { class: "button more-lines", onclick: () => attempt(load) }, "Show more");
  let cursor = "";

  async function load(): Promise<Child[]> {
    const page = await call("proposals.list", { artifact: id, cursor });
    rows.append(...page.items.map((proposal) => row(id, proposal)));
    cursor = page.next_cursor;
    if (!cursor) more.remove();
    if (rows.childElementCount) return [rows, cursor && more];
    return [message("No proposals", "A sync from a branch, or one whose changes wait for a grade, appears here.")];
  }

  return h(
    "div",
    { class: "page" },
    pageHead("Proposals", "Syncs that were not published, the newest first."),
    later(load),
  );
}
