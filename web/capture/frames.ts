// What a browser tells a story only when it draws: sizes, intersections and scrolling.
// A real frame is slow, so a story gets one only when there is something to tell.

import { intercept, type Realm, watch, whenRead } from "./realm.ts";

export class Frames {
  /** Each observed element, and its geometry at the last frame. */
  readonly #observed = new Map<Element, string>();
  #scrolled = false;
  watchesIntersections = false;

  constructor(win: Realm) {
    for (const name of ["ResizeObserver", "IntersectionObserver"]) {
      whenRead<{ prototype: object }>(win, name, ({ prototype }) =>
        intercept(prototype, "observe", (call, _, [element]) => {
          call();
          this.watchesIntersections ||= name === "IntersectionObserver";
          this.#observed.set(element as Element, "");
        }),
      );
    }
    const scrolled = () => {
      this.#scrolled = true;
    };
    for (const name of ["scrollTop", "scrollLeft"]) watch(win.Element.prototype, name, "set", scrolled);
    for (const owner of [win, win.Element.prototype]) {
      for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
        intercept(owner, name, (call) => {
          scrolled();
          return call();
        });
      }
    }
  }

  /** Reports whether a frame is due. The caller then waits for one. */
  due(): boolean {
    let due = this.#scrolled;
    this.#scrolled = false;
    for (const [element, before] of this.#observed) {
      const { x, y, width, height } = element.getBoundingClientRect();
      const now = `${x} ${y} ${width} ${height} ${element.clientWidth} ${element.clientHeight}`;
      this.#observed.set(element, now);
      due ||= now !== before;
    }
    return due;
  }
}
