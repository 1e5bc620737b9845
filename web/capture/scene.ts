// A story's document and its shadow trees: what in them still loads or moves.

import { intercept, type Realm } from "./realm.ts";
import type { Work } from "./work.ts";

const imageProperties = ["background-image", "mask-image", "list-style-image", "border-image-source", "content"];
const stillCaret = "*{caret-color:transparent!important}";

export class Scene {
  readonly #win: Realm;
  readonly #work: Work;
  readonly #roots: (Document | ShadowRoot)[];
  readonly #seen = new WeakSet<object>();
  readonly #images = new Set<string>();
  #changed = true;

  constructor(win: Realm, work: Work) {
    this.#win = win;
    this.#work = work;
    this.#roots = [];
    const observer = new MutationObserver((records) => {
      this.#changed = true;
      // What the page itself names is covered by its load event.
      if (win.document.readyState === "loading") return;
      for (const { addedNodes } of records) for (const node of addedNodes) this.#added(node as Element);
    });
    const follow = <Root extends Document | ShadowRoot>(root: Root) => {
      this.#roots.push(root);
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      return root;
    };
    follow(win.document);
    intercept<Element, ShadowRoot>(win.Element.prototype, "attachShadow", (call) => follow(call()));
  }

  /** Reports whether the document was changed since the last call. */
  changed(): boolean {
    const changed = this.#changed;
    this.#changed = false;
    return changed;
  }

  /** Ends each animation that has an end, and holds the others at their start. Reports whether there was any. */
  stopAnimations(): boolean {
    let any = false;
    for (const animation of this.#roots.flatMap((root) => root.getAnimations())) {
      if (animation.playState !== "running" || !(animation.timeline instanceof this.#win.DocumentTimeline)) continue;
      any = true;
      if (animation.playbackRate !== 0 && Number.isFinite(animation.effect?.getComputedTiming().endTime)) {
        animation.finish();
      } else {
        animation.pause();
        animation.currentTime = 0;
      }
    }
    return any;
  }

  /** Holds the clock for the fonts and image elements that the present layout needs. */
  awaitResources(): void {
    const { document } = this.#win;
    document.documentElement?.getBoundingClientRect();
    for (const font of document.fonts) if (font.status === "loading") this.#work.add(font.loaded);
    for (const image of this.#all<HTMLImageElement>("img")) this.#work.image(image);
  }

  /** Holds the clock for images that styles name, of which a browser tells nothing. */
  awaitStyleImages(): void {
    const load = (url: string) => {
      if (this.#images.has(url)) return;
      this.#images.add(url);
      new this.#win.Image().src = url;
    };
    for (const element of this.#all("html, body, body *, :host *")) {
      for (const pseudo of [null, "::before", "::after"]) {
        const style = this.#win.getComputedStyle(element, pseudo);
        if (pseudo && style.content === "none") continue;
        for (const property of imageProperties) {
          for (const [, url] of style.getPropertyValue(property).matchAll(/url\("(http:[^"]+)"\)/g)) load(url as string);
        }
      }
    }
    for (const { href } of this.#all<SVGImageElement>("image, use")) if (/^[^#]/.test(href.baseVal)) load(href.baseVal);
  }

  /** Gives focus as the autofocus attribute would in a tab of its own. */
  autofocus(): void {
    const { document } = this.#win;
    if (document.activeElement === document.body) document.querySelector<HTMLElement>("[autofocus]")?.focus();
  }

  /** Stops what moves without being an Animation. */
  freeze(): void {
    for (const svg of this.#all<SVGSVGElement>("svg:has(animate, animateTransform, animateMotion, set)")) {
      svg.pauseAnimations();
      svg.setCurrentTime(60);
    }
    for (const marquee of this.#all<HTMLMarqueeElement>("marquee")) marquee.scrollAmount = 0;
    for (const video of this.#all<HTMLVideoElement>("video")) {
      video.autoplay = false;
      video.pause();
      if (!this.#first(video) || video.error || video.preload === "none") continue;
      if (video.readyState < video.HAVE_CURRENT_DATA) {
        if (video.networkState === video.NETWORK_LOADING) this.#work.until(video, "loadeddata", "error", "emptied");
      } else if (video.currentTime > 0) {
        video.currentTime = 0;
        this.#work.until(video, "seeked", "error", "emptied");
      }
    }
    for (const root of this.#roots) {
      if (!root.activeElement || root.activeElement === this.#win.document.body || !this.#first(root)) continue;
      const sheet = new this.#win.CSSStyleSheet();
      sheet.replaceSync(stillCaret);
      root.adoptedStyleSheets.push(sheet);
    }
  }

  #added(node: Element): void {
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const loading = 'link[rel="stylesheet"][href]:not([href=""], [disabled]), script[src], iframe[src], iframe[srcdoc]';
    for (const element of [...(node.matches(loading) ? [node] : []), ...node.querySelectorAll(loading)]) {
      if (!element.isConnected || (element as HTMLLinkElement).sheet || !this.#first(element)) continue;
      // Neither event comes for one that is removed again, or that the browser ignores.
      this.#work.add(
        new Promise((resolve) => {
          element.addEventListener("load", resolve);
          element.addEventListener("error", resolve);
          setTimeout(resolve, 2000);
        }),
      );
    }
  }

  #first(thing: object): boolean {
    return !this.#seen.has(thing) && Boolean(this.#seen.add(thing));
  }

  #all<E extends Element>(selector: string): E[] {
    return this.#roots.flatMap((root) => [...root.querySelectorAll<E>(selector)]);
  }
}
