// Which rows of its viewport a story draws on. No browser tells that, so this errs on the side of all of them.

import type { Realm } from "./realm.ts";

/** Rows of a viewport. Those above it look like its first, and those below like its last. */
export interface Band {
  top: number;
  height: number;
}

/** Room for what passes a box by a little, such as an accent or a focus ring. */
const slack = 16;
/** With more elements than this, or more of the viewport, the search would cost more than it saves. */
const mostElements = 200;
const mostOfViewport = 0.75;

/** These draw where no box says, or go on in real time. */
const unruly = `:is(iframe, object, embed, marquee, video, audio, details, math, input[type=range],
  :modal, :popover-open, :open, :active-view-transition)`;

/** An element with other values than these can draw far from its box, or get other pixels when its frame is moved. */
const contained = Object.entries({
  filter: "none",
  "backdrop-filter": "none",
  "text-shadow": "none",
  "text-underline-offset": "auto",
  "text-decoration-thickness": "auto",
  "border-image-source": "none",
  "-webkit-box-reflect": "none",
  "content-visibility": "visible",
  "will-change": "auto",
  transform: "none",
  translate: "none",
  rotate: "none",
  scale: "none",
  "offset-path": "none",
  zoom: "1",
});

/** A first line, first letter or marker with these values draws only where its text is. */
const unadorned = Object.entries({
  "text-shadow": "none",
  "text-decoration-line": "none",
  "box-shadow": "none",
  "border-width": "0px",
  "outline-style": "none",
  padding: "0px",
});

/** A box with these values only fills itself with its background colour. */
const bare = Object.entries({
  "background-image": "none",
  "background-clip": "border-box",
  "border-width": "0px",
  "border-radius": "0px",
  "box-shadow": "none",
  clip: "auto",
  "clip-path": "none",
  "mask-image": "none",
  "outline-style": "none",
  "column-rule-style": "none",
  "row-rule-style": "none",
  resize: "none",
});

/** A browser gives no value for a property that it lacks. */
const has = (style: CSSStyleDeclaration, values: [string, string][]) =>
  values.every(([name, wanted]) => (style.getPropertyValue(name) || wanted) === wanted);

/** How far a box's shadows and outline pass it, at most. */
function reach(style: CSSStyleDeclaration): number {
  const outline = style.outlineStyle === "none" ? "" : `${style.outlineWidth} ${style.outlineOffset}`;
  const lengths = `${style.boxShadow} ${outline}`.match(/[\d.e+]+(?=px)/g) ?? [];
  // A blur is seen to one and a half times its radius.
  return lengths.reduce((sum, length) => sum + 1.5 * Number(length), 0);
}

class Search {
  top = Number.POSITIVE_INFINITY;
  bottom = Number.NEGATIVE_INFINITY;
  readonly #win: Realm;
  readonly #viewport: number;
  readonly #range: Range;
  #elements = 0;

  constructor(win: Realm, viewport: number) {
    this.#win = win;
    this.#viewport = viewport;
    this.#range = win.document.createRange();
  }

  /** Takes in an element and all that it holds. Reports whether the band is still known, and worth having. */
  visit(element: Element, onlyBackdropsAbove: boolean): boolean {
    const style = this.#win.getComputedStyle(element);
    if (style.display === "none") return true;
    if (++this.#elements > mostElements || element.shadowRoot) return false;
    if (!has(style, contained) || this.#hasStrayParts(element, style)) return false;

    const box = element.getBoundingClientRect();
    const backdrop = onlyBackdropsAbove && this.#isBackdrop(element, style, box);
    if (!backdrop) this.#include(box, reach(style));
    if (this.bottom - this.top > this.#viewport * mostOfViewport) return false;
    if (element.localName === "svg") return style.overflow === "hidden";
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === Node.TEXT_NODE) this.#text(child);
      else if (child.nodeType === Node.ELEMENT_NODE && !this.visit(child as Element, backdrop)) return false;
    }
    return true;
  }

  /** Pseudo-elements have no box that a script can measure. */
  #hasStrayParts(element: Element, { display }: CSSStyleDeclaration): boolean {
    const of = (pseudo: string) => this.#win.getComputedStyle(element, pseudo);
    if (of("::before").content !== "none" || of("::after").content !== "none") return true;
    if (/^inline$|flex|grid/.test(display)) return false;
    const parts = ["::first-line", "::first-letter", ...(display.includes("list-item") ? ["::marker"] : [])];
    return parts.some((part) => !has(of(part), unadorned));
  }

  /** Whether the element is a large wrapper that neither draws an edge in the viewport, nor cuts one. */
  #isBackdrop(element: Element, style: CSSStyleDeclaration, box: DOMRect): boolean {
    if (box.height < this.#viewport / 4 || !element.matches("html, body, div, main, section")) return false;
    if (style.display.includes("list-item") || !has(style, bare)) return false;
    if (box.top <= 0 && box.bottom >= this.#viewport) return true;
    return style.backgroundColor === "rgba(0, 0, 0, 0)" && style.overflow === "visible" && style.contain === "none";
  }

  #text(text: Node): void {
    this.#range.selectNode(text);
    this.#include(this.#range.getBoundingClientRect(), 0);
  }

  #include(box: DOMRect, beyond: number): void {
    if (box.width === 0 && box.height === 0 && beyond === 0) return;
    this.top = Math.min(this.top, box.top - beyond);
    this.bottom = Math.max(this.bottom, box.bottom + beyond);
  }
}

/** Returns the band of a story that has no shadow trees, if one can be told. A story may mock its innerHeight. */
export function findBand(win: Realm, viewport: number): Band | undefined {
  const { documentElement: root, body } = win.document;
  if (!body || win.document.querySelector(unruly)) return undefined;
  // The background of either is that of the whole viewport.
  if ([root, body].some((element) => win.getComputedStyle(element).backgroundImage !== "none")) return undefined;
  const search = new Search(win, viewport);
  if (!search.visit(root, true)) return undefined;
  const top = Math.max(0, Math.floor(search.top - slack));
  const bottom = Math.min(viewport, Math.ceil(search.bottom + slack));
  return bottom - top > slack ? { top, height: bottom - top } : undefined;
}
