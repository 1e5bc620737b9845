// A story's document and its shadow trees: what in them still loads or moves.

import { Images } from "./images.ts";
import { intercept, type Realm } from "./realm.ts";
import type { Work } from "./work.ts";

/** The parts of a control are out of a script's sight, and so are their animations. */
const controlParts =
  "placeholder file-selector-button details-content -webkit-progress-bar -webkit-progress-value -webkit-slider-thumb -webkit-slider-runnable-track";
const stillControls = `*{caret-color:transparent!important}${controlParts
  .split(" ")
  .map((part) => `::${part}{animation:none!important;transition:none!important}`)
  .join("")}`;

/**
 * Makes a callback belong to the story's window. Otherwise a node that it was
 * the first to see would not be an instance of that window's classes.
 */
function within(win: Realm, callback: (records: MutationRecord[]) => void): MutationCallback {
  return new win.Function("callback", "return (records) => callback(records)")(callback);
}

export class Scene {
  readonly #win: Realm;
  readonly #work: Work;
  readonly #roots: (Document | ShadowRoot)[] = [];
  readonly #seen = new WeakSet<object>();
  readonly #images: Images;
  #changed = true;
  /** The viewport's height at the last look for images, if nothing has happened since. */
  #searchedAt: number | undefined;

  constructor(win: Realm, work: Work) {
    this.#win = win;
    this.#work = work;
    this.#images = new Images(win);
    let loaded = false;
    const observer = new win.MutationObserver(
      within(win, (records) => {
        this.#changed = true;
        this.touch();
        if (!loaded) return;
        for (const { addedNodes } of records) for (const node of addedNodes) this.#added(node as Element);
      }),
    );
    // Whatever is added before the load event is covered by it.
    win.addEventListener("load", () => {
      observer.takeRecords();
      this.#changed = loaded = true;
    });
    const follow = <Root extends Document | ShadowRoot>(root: Root) => {
      this.#roots.push(root);
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      return root;
    };
    follow(win.document);
    intercept(win.CSSStyleSheet.prototype, "insertRule", (call) => {
      this.touch();
      return call();
    });
    intercept<Element, ShadowRoot>(win.Element.prototype, "attachShadow", (call) => follow(call()));
  }

  get hasShadowTrees(): boolean {
    return this.#roots.length > 1;
  }

  /** Reports whether the document was changed since the last call. */
  changed(): boolean {
    const changed = this.#changed;
    this.#changed = false;
    return changed;
  }

  /** Notes that the story may have changed its styles. */
  touch(): void {
    this.#searchedAt = undefined;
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

  /** Holds the clock for every image, which takes a look at each element's style. */
  awaitImages(): void {
    if (this.#searchedAt === this.#win.innerHeight) return;
    this.#searchedAt = this.#win.innerHeight;
    for (const element of this.#all(":not(head, head *, script, style, path)")) this.#images.prepare(element);
  }

  /** Gives focus as the autofocus attribute would in a tab of its own. */
  autofocus(): void {
    const { document } = this.#win;
    if (document.activeElement === document.body) document.querySelector<HTMLElement>("[autofocus]")?.focus();
  }

  /** Stops what moves without being an Animation. */
  freeze(): void {
    // The setting that stills a GIF keeps SMIL from starting, so what it would have left is applied here.
    for (const smil of this.#all<SVGAnimationElement>('set:not([dur]), animate[fill="freeze"]')) {
      const value = smil.getAttribute("to") ?? smil.getAttribute("values")?.split(";").at(-1);
      const name = smil.getAttribute("attributeName") ?? "";
      const byEvent = /indefinite|click|mouse|focus/.test(smil.getAttribute("begin") ?? "");
      if (value && /^[\w-]+$/.test(name) && !byEvent) smil.targetElement?.setAttribute(name, value);
    }
    for (const bar of this.#all<HTMLProgressElement>("progress:indeterminate")) {
      if (this.#win.getComputedStyle(bar).appearance !== "none") bar.value = bar.max / 3;
    }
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
      if (!root.querySelector(":focus, input, textarea, progress, details") || !this.#first(root)) continue;
      const sheet = new this.#win.CSSStyleSheet();
      sheet.replaceSync(stillControls);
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
