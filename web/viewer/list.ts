// The list of one's artifacts.

import { call, type List, type Listed } from "./api";
import type { ListData } from "./boot";
import { byId, h } from "./ui/dom";
import { count, time } from "./ui/format";
import { icon } from "./ui/icons";
import { command } from "./ui/message";
import { attempt } from "./ui/toast";
import { artifactURL, HOME } from "./urls";

const TYPING_PAUSE_MS = 120;

function row(artifact: Listed): HTMLElement {
  const isDesign = artifact.kind === "design";
  return h(
    "li",
    {},
    h(
      "a",
      { class: "row", href: artifactURL(artifact.id) },
      icon(isDesign ? "grid" : "file"),
      h(
        "span",
        { class: "row-title" },
        h("bdi", {}, artifact.title),
        isDesign && h("span", { class: "badge" }, "Design system"),
        artifact.name && h("code", {}, artifact.name),
      ),
      h("span", { class: "row-audience" }, artifact.audience),
      h("span", { class: "row-version" }, `v${artifact.head}`),
      time(artifact.updated_at),
    ),
  );
}

function empty(query: string): HTMLElement {
  if (query) {
    return h(
      "div",
      { class: "message" },
      h("h2", {}, `Nothing matches “${query}”`),
      h("p", {}, "Search looks in titles and names."),
    );
  }
  return h(
    "div",
    { class: "message" },
    h("h2", {}, "Publish your first page"),
    h("p", {}, "Any Markdown or HTML file, or a folder of them, becomes a private page with a history."),
    command("publisher publish report.md --open"),
    h("p", {}, "Publish it again, and the open tab updates."),
  );
}

/** The arrow keys walk from the search box through the rows, and "/" goes back to it. */
function steer(event: KeyboardEvent, search: HTMLInputElement, rows: HTMLElement) {
  const stops = [search, ...rows.querySelectorAll("a")] as HTMLElement[];
  const at = stops.indexOf(event.target as HTMLElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = event.key === "/" && at !== 0 ? search : step && at >= 0 && stops[at + step];
  if (!next || event.metaKey || event.ctrlKey || event.altKey) return;
  event.preventDefault();
  next.focus();
}

export function showList({ query, limit, first }: ListData) {
  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search artifacts",
    maxlength: 300,
    value: query,
  });
  const rows = h("ul", { class: "rows" });
  const footer = h("div", { class: "list-footer" });
  const status = h("p", { class: "unseen", role: "status" });
  let asked = 0;

  function show(page: List<Listed>) {
    rows.append(...page.items.map(row));
    const more = h("button", { class: "button", onclick: () => attempt(() => load(page.next_cursor)) }, "Show more");
    footer.replaceChildren(page.next_cursor ? more : rows.childElementCount ? "" : empty(query));
    status.textContent = `${count(rows.childElementCount, "artifact")} shown`;
  }

  async function load(cursor: string) {
    const mine = ++asked;
    const page = await call("artifacts.list", { query, cursor, limit });
    if (mine !== asked) return;
    if (!cursor) rows.replaceChildren();
    const before = rows.childElementCount;
    show(page);
    if (cursor) rows.children[before]?.querySelector("a")?.focus();
  }

  let pause = 0;
  search.addEventListener("input", () => {
    clearTimeout(pause);
    pause = window.setTimeout(() => {
      query = search.value.trim();
      history.replaceState(null, "", query ? `${HOME}?${new URLSearchParams({ q: query })}` : HOME);
      attempt(() => load(""));
    }, TYPING_PAUSE_MS);
  });
  addEventListener("keydown", (event) => steer(event, search, rows));

  const head = h(
    "div",
    { class: "list-head" },
    h("h1", {}, "Artifacts"),
    h("search", { class: "search" }, icon("search"), search, h("kbd", { "aria-hidden": "true" }, "/")),
  );
  byId("view").append(h("div", { class: "list" }, head, rows, footer, status));
  show(first);
}
