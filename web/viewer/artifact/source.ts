// The source view: every file of the version, as it was published.

import { type Artifact, type FileEntry, request } from "../api";
import type { ArtifactData } from "../boot";
import { byId, fill, h } from "../ui/dom";
import { count, size } from "../ui/format";
import { icon } from "../ui/icons";
import { folded, line, lines } from "../ui/lines";
import { message } from "../ui/message";
import { setNotice } from "../ui/notice";
import { describe } from "../ui/toast";
import { artifactURL, fileURL } from "../urls";

/** Matches artifact.IsText. */
const TEXT = /^text\/|json$|[+/]xml$/;

/** Unlike Response.text, a FileReader heeds a UTF-16 byte-order mark. */
function decode(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(blob, "utf-8");
  });
}

async function body(file: FileEntry, url: string): Promise<HTMLElement> {
  if (!file.size) return message("Empty file", "It has no content.");
  if (TEXT.test(file.type)) {
    const text = await decode(await (await request(url)).blob());
    return lines(text.replace(/\r?\n$/, "").split(/\r\n?|\n/), (text, i) => line("", [i + 1], folded(text)));
  }
  if (file.type.startsWith("image/")) return h("div", { class: "pictures" }, h("img", { src: url, alt: file.path }));
  return message("No preview", `This is a binary file (${file.type}). Download it to open it.`);
}

async function showFile(pane: HTMLElement, { id, version }: Artifact, file: FileEntry) {
  const url = fileURL(id, version, file.path);
  const content = h("div", { class: "file-body", tabindex: 0, role: "region", "aria-label": file.path });
  const head = h(
    "div",
    { class: "file-head" },
    h("h2", {}, file.path),
    h("small", {}, size(file.size)),
    h("a", { class: "button", href: url, download: true }, icon("download"), "Download"),
  );
  fill(pane, head, content);
  fill(content, await body(file, url).catch((error) => message("This file cannot be shown", describe(error))));
}

/** `moved` is called when `state.path` has changed. */
export function showSource(state: ArtifactData, moved: () => void) {
  const { artifact, fixed, files = [] } = state;
  const pane = h("div", { class: "file" });
  const links = files.map(({ path }) => {
    const cut = path.lastIndexOf("/") + 1;
    const href = artifactURL(artifact.id, { version: fixed, view: "source", path });
    const onclick = (event: MouseEvent) => {
      if (event.metaKey || event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      history.pushState(path, "", href);
      open(path);
    };
    return h("a", { href, title: path, onclick }, cut > 0 && h("span", {}, path.slice(0, cut)), path.slice(cut));
  });

  function open(path: string) {
    const named = (name: string) => files.find((file) => file.path.normalize() === name.normalize());
    const folder = path.endsWith("/") && files.find((file) => file.path.startsWith(path));
    const asked = named(path) ?? folder;
    const file = asked || named(artifact.entry) || files[0];
    const text = [h("code", {}, path), " is not in this version."];
    setNotice("missing", path && !asked ? { icon: "info", text, dismissible: true } : undefined);
    state.path = asked ? path : "";
    moved();
    for (const link of links) link.removeAttribute("aria-current");
    if (!file) return;
    const link = links[files.indexOf(file)];
    link?.setAttribute("aria-current", "true");
    link?.scrollIntoView({ block: "nearest", inline: "nearest" });
    showFile(pane, artifact, file);
  }

  const tree = h(
    "nav",
    { class: "files", "aria-label": "Files" },
    h("small", {}, count(files.length, "file")),
    ...links,
  );
  byId("view").append(h("div", { class: "source" }, tree, pane));
  history.replaceState(state.path, "");
  addEventListener("popstate", (event) => open(event.state ?? ""));
  open(state.path);
}
