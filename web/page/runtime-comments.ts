// Loads comments.ts once there is something to mark, select or pick.

import type { Marks } from "./comments-anchor";
import { root } from "./runtime-bridge";
import { ask, on } from "./runtime-calls";

/** What comments.ts finds on its script element, as `link`. */
export interface Link {
  ask: typeof ask;
  marks: Marks;
  changed?(): void;
}

export function supportComments(): void {
  const link: Link = { ask, marks: { anchors: [], active: "", reveal: false, selecting: false, picking: false } };
  let loaded = false;
  function loadIfNeeded() {
    const { anchors, selecting, picking } = link.marks;
    if (loaded || !(anchors.length || picking || (selecting && getSelection()?.type === "Range"))) return;
    loaded = true;
    const script = Object.assign(document.createElement("script"), { src: `${root}_offprint/comments.js`, link });
    document.documentElement.appendChild(script).remove();
  }
  on<Marks>("comments", (marks) => {
    link.marks = marks;
    link.changed?.();
    loadIfNeeded();
  });
  document.addEventListener("selectionchange", loadIfNeeded);
}
