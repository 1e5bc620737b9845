// The controls in an artifact's bar.

import { may } from "../api";
import type { ArtifactData, View } from "../boot";
import { byId, h } from "../ui/dom";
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

function moreItems({ artifact, path }: ArtifactData) {
  const { id, version } = artifact;
  const file = path.endsWith("/") ? "" : path || artifact.entry;
  return [
    file &&
      menuItem(
        { icon: "download", href: fileURL(id, version, file), download: true },
        h("span", {}, `Download ${file.split("/").pop()}`),
      ),
    menuItem(
      { icon: "download", href: zipURL(id, version), download: true },
      h("span", {}, "Download as zip"),
      h("small", {}, `${count(artifact.files, "file")}, ${size(artifact.size)}`),
    ),
    may(artifact.role, "owner") && menuItem({ icon: "trash", danger: true, run: () => remove(artifact) }, "Delete…"),
  ];
}

/** Adds the controls, and returns the function that brings them in line with the state. */
export function toolbar(state: ArtifactData): () => void {
  const { id } = state.artifact;
  const label = h("span");
  const picker = versionPicker(label, {
    id,
    current: () => state.artifact.version,
    href: (version, latest) => artifactURL(id, { version: latest ? 0 : version, view: state.view, path: state.path }),
  });
  const tabs = TABS.map(([view, name]) => ({
    view,
    link: h("a", { "aria-current": view === state.view && "page" }, name),
  }));
  const copyLink = () => copy(shareURL(state.artifact.url), "Link copied");
  const more = h("button", { class: "button quiet square", "aria-label": "More actions" }, icon("more"));

  byId("bar").append(
    h(
      "div",
      { class: "toolbar views" },
      picker,
      h("span", { class: "offline" }, "Reconnecting…"),
      h("nav", { class: "tabs", "aria-label": "Views" }, ...tabs.map((tab) => tab.link)),
    ),
    h(
      "div",
      { class: "toolbar" },
      h(
        "button",
        { class: "button copy-link", "aria-label": "Copy link", onclick: copyLink },
        icon("link"),
        h("span", {}, "Copy link"),
      ),
      menu(more, () => moreItems(state)),
    ),
  );

  return () => {
    const { title, version } = state.artifact;
    document.title = `${title} · Offprint`;
    byId("title").textContent = byId("title").title = title;
    label.textContent = `Version ${version}`;
    for (const { view, link } of tabs) link.href = artifactURL(id, { version: state.fixed, view, path: state.path });
  };
}
