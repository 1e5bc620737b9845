// The controls in an artifact's bar.

import { type Artifact, may, seesHistory } from "../api";
import type { ArtifactData, View } from "../boot";
import { byId, type Child, h } from "../ui/dom";
import { count, size } from "../ui/format";
import { icon } from "../ui/icons";
import { menu, menuItem } from "../ui/menu";
import { copy } from "../ui/message";
import { artifactURL, fileURL, shareURL, zipURL } from "../urls";
import { remove } from "./actions";
import { versionPicker } from "./versions";

const TABS: [View, string][] = [
  ["page", "Page"],
  ["source", "Source"],
  ["changes", "Changes"],
];

/** The menu's items for a whole version. */
export function versionItems(artifact: Artifact): Child[] {
  return [
    menuItem(
      { icon: "download", href: zipURL(artifact.id, artifact.version), download: true },
      h("span", {}, "Download as zip"),
      h("small", {}, `${count(artifact.files, "file")}, ${size(artifact.size)}`),
    ),
    may(artifact.role, "owner") && menuItem({ icon: "trash", danger: true, run: () => remove(artifact) }, "Delete…"),
  ];
}

function moreItems({ artifact, path }: ArtifactData): Child[] {
  const file = path.endsWith("/") ? "" : path || artifact.entry;
  return [
    file &&
      menuItem(
        { icon: "download", href: fileURL(artifact.id, artifact.version, file), download: true },
        h("span", {}, `Download ${file.split("/").pop()}`),
      ),
    ...versionItems(artifact),
  ];
}

type Items = () => Child[];
const addedItems: Items[] = [];

/** Adds a feature's button to the bar. */
export function addAction(button: HTMLElement) {
  byId("actions").append(button);
}

/** Adds a feature's items to the bar's menu. `items` is called each time that opens. */
export function addMenuItems(items: Items) {
  addedItems.push(items);
}

/** Puts a screen's own controls in the bar, followed by those that every artifact has. */
export function addControls(url: string, own: { picker: Child; tabs: HTMLElement[]; more(): Child[] }) {
  const copyLink = () => copy(shareURL(url), "Link copied");
  const more = h("button", { class: "button quiet square", "aria-label": "More actions" }, icon("more"));
  byId("bar").append(
    h(
      "div",
      { class: "toolbar views" },
      own.picker,
      h("span", { class: "offline" }, "Reconnecting…"),
      own.tabs.length > 0 && h("nav", { class: "tabs", "aria-label": "Views" }, ...own.tabs),
    ),
    h(
      "div",
      { class: "toolbar" },
      h("div", { id: "actions" }),
      h(
        "button",
        { class: "button copy-link", "aria-label": "Copy link", onclick: copyLink },
        icon("link"),
        h("span", {}, "Copy link"),
      ),
      menu(more, () => [...addedItems.flatMap((items) => items()), ...own.more()]),
    ),
  );
}

/** Adds the controls, and returns the function that brings them in line with the state. */
export function toolbar(state: ArtifactData): () => void {
  const { id } = state.artifact;
  const label = h("span");
  const picker = versionPicker(label, {
    id,
    closed: !seesHistory(state.artifact),
    current: () => state.artifact.version,
    href: (version, latest) => artifactURL(id, { version: latest ? 0 : version, view: state.view, path: state.path }),
  });
  const offered = TABS.filter(([view]) => view !== "changes" || seesHistory(state.artifact));
  const tabs = offered.map(([view, name]) => ({
    view,
    link: h(
      "a",
      { "aria-current": view === state.view && "page" },
      view === "page" && state.artifact.kind === "design" && !state.path ? "Gallery" : name,
    ),
  }));
  addControls(state.artifact.url, { picker, tabs: tabs.map((tab) => tab.link), more: () => moreItems(state) });

  return () => {
    const { title, version } = state.artifact;
    document.title = `${title} · Offprint`;
    byId("title").textContent = byId("title").title = title;
    label.textContent = `Version ${version}`;
    for (const { view, link } of tabs) link.href = artifactURL(id, { version: state.fixed, view, path: state.path });
  };
}
