// The list of the artifacts that one owns or has been given.

import { call, type List, type Listed } from "./api";
import { boot, type ListData } from "./boot";
import { thumbnail } from "./thumbnail";
import { byId, h } from "./ui/dom";
import { count, time } from "./ui/format";
import { icon } from "./ui/icons";
import { command, message } from "./ui/message";
import { attempt } from "./ui/toast";
import { artifactURL, HOME } from "./urls";

const TYPING_PAUSE_MS = 120;

const SCOPES: [scope: string, name: string][] = [
  ["all", "All"],
  ["mine", "Mine"],
  ["shared", "Shared with me"],
];

function row(artifact: Listed, thumbnails: boolean): HTMLElement {
  const isDesign = artifact.kind === "design";
  const symbol = icon(isDesign ? "grid" : "file");
  return h(
    "li",
    {},
    h(
      "a",
      { class: "row", href: artifactURL(artifact.id) },
      thumbnails ? thumbnail(artifact, symbol) : symbol,
      h(
        "span",
        { class: "row-title" },
        h("bdi", {}, artifact.title),
        isDesign && h("span", { class: "badge" }, "Design system"),
        artifact.name && artifact.name !== artifact.title && h("code", {}, artifact.name),
      ),
      h("bdi", { class: "row-owner" }, artifact.role === "owner" ? "You" : artifact.owner.name),
      h("span", { class: "row-audience" }, artifact.audience),
      h("span", { class: "row-version" }, `v${artifact.head}`),
      time(artifact.updated_at),
    ),
  );
}

function empty(query: string, scope: string, login: boolean): HTMLElement {
  if (query) {
    return h(
      "div",
      { class: "message" },
      h("h2", {}, `Nothing matches “${query}”`),
      h("p", {}, "Search looks in titles and names."),
    );
  }
  if (scope === "shared" || boot.guest) {
    return message("Nothing is shared with you", "Pages that others let you open appear here.");
  }
  return h(
    "div",
    { class: "message" },
    h("h2", {}, "Publish your first page"),
    h("p", {}, "Any Markdown or HTML file, or a folder of them, becomes a private page with a history."),
    login && command(`publisher login ${location.origin}${boot.base}`),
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

export function showList({ query, scope, limit, first, thumbnails, login }: ListData) {
  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search artifacts",
    maxlength: 300,
    value: query,
  });
  const rows = h("ul", { class: thumbnails ? "rows pictured" : "rows" });
  const footer = h("div", { class: "list-footer" });
  const status = h("p", { class: "unseen", role: "status" });
  let asked = 0;

  function show(page: List<Listed>) {
    rows.append(...page.items.map((item) => row(item, thumbnails)));
    const more = h("button", { class: "button", onclick: () => attempt(() => load(page.next_cursor)) }, "Show more");
    footer.replaceChildren(page.next_cursor ? more : rows.childElementCount ? "" : empty(query, scope, login));
    status.textContent = `${count(rows.childElementCount, "artifact")} shown`;
  }

  async function load(cursor: string) {
    const mine = ++asked;
    const page = await call("artifacts.list", { query, scope, cursor, limit });
    if (mine !== asked) return;
    if (!cursor) rows.replaceChildren();
    const before = rows.childElementCount;
    show(page);
    if (cursor) rows.children[before]?.querySelector("a")?.focus();
  }

  function filter() {
    const address = String(new URLSearchParams({ ...(query && { q: query }), ...(scope !== "all" && { scope }) }));
    history.replaceState(null, "", address ? `${HOME}?${address}` : HOME);
    for (const button of scopes) button.ariaPressed = String(button.value === scope);
    attempt(() => load(""));
  }

  const scopes = SCOPES.map(([value, name]) => {
    const onclick = () => {
      scope = value;
      filter();
    };
    return h("button", { value, "aria-pressed": String(value === scope), onclick }, name);
  });

  let pause = 0;
  search.addEventListener("input", () => {
    clearTimeout(pause);
    pause = window.setTimeout(() => {
      query = search.value.trim();
      filter();
    }, TYPING_PAUSE_MS);
  });
  addEventListener("keydown", (event) => steer(event, search, rows));

  const head = h(
    "div",
    { class: "list-head" },
    h("h1", {}, "Artifacts"),
    !boot.guest && h("div", { class: "tabs", role: "group", "aria-label": "Whose artifacts" }, ...scopes),
    h("search", { class: "search" }, icon("search"), search, h("kbd", { "aria-hidden": "true" }, "/")),
  );
  byId("view").append(h("div", { class: "list" }, head, rows, footer, status));
  show(first);
}
