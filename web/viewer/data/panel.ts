// A panel to browse and export an artifact's collections.

import { call } from "../api";
import { onEvent } from "../artifact/follow";
import { boot } from "../boot";
import { fill, h } from "../ui/dom";
import { clip, count, size, time, who } from "../ui/format";
import { icon } from "../ui/icons";
import { Panel } from "../ui/panel";
import { attempt } from "../ui/toast";
import type { Collection, Row } from "./model";

const PAGE = 25;
const REDRAW_MS = 300;

const RULES = {
  "": "Not declared: only editors see it",
  editors: "Editors write",
  commenters: "Commenters write",
  own: "Each person writes their own",
};

function row({ id, data, updated_by, updated_at }: Row): HTMLElement {
  return h(
    "li",
    {},
    h("b", {}, id),
    h("small", {}, `${who({ user: updated_by, agent: updated_by.agent })} · `, time(updated_at)),
    h("pre", {}, clip(JSON.stringify(data, null, 2), 600)),
  );
}

/** One collection. Its elements last, so that a live change takes neither the focus nor the reader's place. */
function section(artifact: string, collection: string) {
  const summary = h("small");
  const rows = h("ul");
  /** The cursor of the page shown, after those of the pages before it. */
  const cursors = [""];
  let next = "";
  const turn = (label: string, move: () => unknown) =>
    h(
      "button",
      { class: "button quiet", hidden: true, onclick: () => attempt(() => Promise.resolve(move()).then(load)) },
      label,
    );
  const earlier = turn("Previous", () => cursors.pop());
  const later = turn("Next", () => next !== cursors.at(-1) && cursors.push(next));
  const link = (format: string, label: string) => {
    const href = `${boot.base}/export/${artifact}?${new URLSearchParams({ collection, format })}`;
    return h("a", { class: "button", href, download: true }, icon("download"), label);
  };
  const element = h(
    "details",
    { class: "data-collection", ontoggle: () => attempt(load) },
    h("summary", {}, h("b", {}, collection), summary, icon("chevron")),
    h("div", { class: "data-actions" }, link("csv", "CSV"), link("jsonl", "JSON Lines")),
    rows,
    h("div", { class: "data-actions" }, earlier, later),
  );

  async function load() {
    if (!element.open) return;
    const page = await call("db.list", { artifact, collection, cursor: cursors.at(-1), limit: PAGE });
    fill(rows, ...page.items.map(row));
    next = page.next_cursor;
    earlier.hidden = cursors.length < 2;
    later.hidden = !next;
  }

  function show({ documents, size: bytes, rule }: Collection) {
    fill(summary, `${count(documents, "document")}, ${size(bytes)}`, h("br"), RULES[rule]);
    return load();
  }
  return { element, show };
}

export function dataPanel(artifact: string): Panel {
  const panel = new Panel("Data");
  const sections = new Map<string, ReturnType<typeof section>>();
  const empty = h("p", { class: "data-empty" }, "No data yet. A page that declares db keeps its documents here.");
  let timer = 0;

  async function draw() {
    timer = 0;
    if (!panel.open) return;
    const { items } = await call("db.collections", { artifact });
    const shown = items.map((collection) => {
      const part = sections.get(collection.name) ?? section(artifact, collection.name);
      if (!sections.size) part.element.open = true;
      sections.set(collection.name, part);
      attempt(() => part.show(collection));
      return part.element;
    });
    const wanted = shown.length ? shown : [empty];
    const { children } = panel.body;
    if (wanted.length !== children.length || wanted.some((part, i) => part !== children[i]))
      fill(panel.body, ...wanted);
  }

  panel.onToggle = () => attempt(draw);
  onEvent(["document", "version"], () => {
    if (panel.open && !timer) timer = setTimeout(attempt, REDRAW_MS, draw);
  });
  return panel;
}
