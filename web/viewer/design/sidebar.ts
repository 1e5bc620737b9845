// The gallery's search box and navigation.

import { seesHistory } from "../api";
import { fill, h } from "../ui/dom";
import { type IconName, icon } from "../ui/icons";
import { parameter } from "../urls";
import type { Gallery } from "./gallery";
import { grouped, place, previews } from "./model";
import { shortcuts } from "./parts";
import { galleryURL } from "./project";

const TYPING_PAUSE_MS = 80;

const PAGES: [view: string, name: string, icon: IconName][] = [
  ["", "Overview", "grid"],
  ["tokens", "Tokens", "drop"],
  ["guide", "Guide", "book"],
  ["history", "Changes", "clock"],
  ["proposals", "Proposals", "branch"],
];

export class Sidebar {
  readonly element: HTMLElement;
  private readonly gallery: Gallery;
  private readonly nav = h("nav", { class: "side-list", id: "gallery-nav", "aria-label": "Gallery" });
  private readonly field = h("input", { type: "search", placeholder: "Search", "aria-label": "Search the gallery" });
  /** Only a narrow screen shows it. */
  private readonly toggle = h("button", { class: "button", "aria-controls": "gallery-nav" }, icon("list"), "Browse");

  constructor(gallery: Gallery, search: (query: string) => void) {
    this.gallery = gallery;
    const box = h("search", { class: "search" }, icon("search"), this.field, h("kbd", { "aria-hidden": "true" }, "/"));
    this.element = h("div", { class: "side" }, h("div", { class: "side-head" }, box, this.toggle), this.nav);
    this.close();
    this.list();
    this.toggle.addEventListener("click", () => {
      this.toggle.ariaExpanded = String(this.toggle.ariaExpanded !== "true");
    });
    let pause = 0;
    this.field.addEventListener("input", () => {
      clearTimeout(pause);
      this.close();
      pause = window.setTimeout(() => search(this.field.value.trim()), TYPING_PAUSE_MS);
    });
    this.element.addEventListener("keydown", (event) => this.steer(event));
    shortcuts((key) => (key === "/" ? () => this.field.select() : undefined));
  }

  close() {
    this.toggle.ariaExpanded = "false";
  }

  list() {
    const { state, components } = this.gallery;
    const history = !state.proposal && seesHistory(state.artifact);
    const pages = PAGES.filter(([view]) => history || (view !== "history" && view !== "proposals"));
    fill(
      this.nav,
      ...pages.map(([view, name, symbol]) =>
        h("a", { href: galleryURL(state, view ? { view } : {}), "data-page": view }, icon(symbol), h("span", {}, name)),
      ),
      ...grouped(components, (component) => place(component).group).flatMap(([group, members]) => [
        h("p", { class: "side-group" }, group || "Components"),
        ...members.map((component) =>
          h(
            "a",
            { href: galleryURL(state, { component: component.name }), "data-component": component.name, tabindex: -1 },
            h("span", {}, place(component).label),
            component.shots.some((shot) => shot.status !== "ok") &&
              h("i", { class: "flag", role: "img", "aria-label": "Has a problem" }, icon("alert")),
            h("small", {}, String(previews(component).length)),
          ),
        ),
      ]),
    );
  }

  /** Brings the search box and the current link in line with the address. */
  mark() {
    if (document.activeElement !== this.field) this.field.value = parameter("q");
    const [name, view] = [parameter("component"), parameter("view").replace("gallery", "")];
    const current = name ? `[data-component="${CSS.escape(name)}"]` : `[data-page="${CSS.escape(view)}"]`;
    this.nav.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const link = parameter("q") ? null : this.nav.querySelector(current);
    link?.setAttribute("aria-current", "page");
    link?.scrollIntoView({ block: "nearest" });
  }

  /** Components are walked with the arrow keys, so that Tab gets past hundreds of them at once. */
  private steer(event: KeyboardEvent) {
    const hit = event.target === this.field && parameter("q") && document.querySelector<HTMLElement>(".card");
    if (hit && event.key === "Enter") return hit.click();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops: HTMLElement[] = [this.field, ...this.nav.querySelectorAll("a")];
    (hit || stops[stops.indexOf(event.target as HTMLElement) + step])?.focus();
  }
}
