// Tells the person what the sandbox kept from the page, and asks before they leave through its links.

import { dialog, dialogIsOpen } from "../ui/dialog";
import { h } from "../ui/dom";
import { clip, count } from "../ui/format";
import { setNotice } from "../ui/notice";

const MOST_LISTED = 50;

/** What each directive guards, and whether --vendor can bring that into the version. */
const KINDS = new Map<string, [name: string, vendored: boolean]>([
  ["script", ["Script", true]],
  ["style", ["Style", true]],
  ["img", ["Image", true]],
  ["font", ["Font", true]],
  ["media", ["Media", false]],
  ["connect", ["Request", false]],
  ["frame", ["Frame", false]],
  ["form", ["Form", false]],
  ["worker", ["Worker", false]],
  ["download", ["Download", false]],
]);

export class Blocked {
  private readonly kinds = new Map<string, string>();
  private vendored = false;

  clear() {
    this.kinds.clear();
    this.vendored = false;
    setNotice("blocked");
  }

  add(address: string, directive: string) {
    const url = clip(address, 300);
    if (this.kinds.has(url) || this.kinds.size >= MOST_LISTED) return;
    const [kind, vendored] = KINDS.get(directive.split("-", 1).join()) ?? ["Other", false];
    this.kinds.set(url, kind);
    this.vendored ||= vendored;

    const [first = ""] = this.kinds.keys();
    const others = this.kinds.size - 1;
    setNotice("blocked", {
      icon: "shield",
      tone: "warning",
      text: [
        "Blocked ",
        h("code", {}, clip(first, 80)),
        others ? ` and ${count(others, "other")}. ` : ". ",
        ...(this.vendored ? ["Publish with ", h("code", {}, "--vendor"), " to include a copy."] : []),
      ],
      actions: [h("button", { class: "button", onclick: () => this.explain() }, "Details")],
      dismissible: true,
    });
  }

  private explain() {
    const rows = [...this.kinds].map(([url, kind]) => h("li", {}, h("span", {}, kind), h("code", {}, url)));
    dialog("Blocked on this page", [
      h("p", {}, "A page can load only its own files, and can send nothing to another site."),
      h("ul", { class: "blocked", tabindex: 0, "aria-label": "What was blocked" }, ...rows),
      h(
        "p",
        {},
        "Publishing with ",
        h("code", {}, "--vendor"),
        " copies remote scripts, styles and images into the version.",
      ),
      [...this.kinds.values()].includes("Download") &&
        h("p", {}, "To save files, a page declares the ", h("code", {}, "downloads"), " capability."),
    ]);
  }
}

/** The address comes from the page, and could hold anything that the page knows, so it is shown whole. */
export function confirmLink(address: string) {
  let url: URL;
  try {
    url = new URL(address);
  } catch {
    return;
  }
  if (dialogIsOpen() || !["http:", "https:", "mailto:", "tel:"].includes(url.protocol)) return;
  dialog(
    url.host ? `Open ${url.host}?` : "Open this link?",
    [h("p", {}, "This link leads away from the page."), h("code", { class: "address", tabindex: 0 }, url.href)],
    h("a", { class: "button primary", href: url.href, target: "_blank", rel: "noopener noreferrer" }, "Open link"),
  );
}
