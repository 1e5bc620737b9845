// The gallery's buttons for commenting on a component or a preview.

import type { Anchor } from "../../page/comments-anchor";
import { fill, h } from "../ui/dom";
import { icon } from "../ui/icons";
import type { Thread } from "./threads";

interface Source {
  open(): Thread[];
  choose(anchor: Anchor, threads: Thread[]): void;
}

const anchors = new WeakMap<Element, Anchor>();
let source: Source | undefined;

function about({ component, preview }: Anchor): Thread[] {
  return (
    source?.open().filter(({ anchor }) => anchor.component === component && (!preview || anchor.preview === preview)) ??
    []
  );
}

function draw(button: HTMLElement) {
  const count = about(anchors.get(button) ?? {}).length;
  button.hidden = !source;
  fill(button, icon("comment"), count > 0 && String(count));
}

export function commentButton(anchor: Anchor, name: string): HTMLElement {
  const onclick = () => source?.choose(anchor, about(anchor));
  const button = h("button", { class: "button quiet comments-mark", "aria-label": `Comments on ${name}`, onclick });
  anchors.set(button, anchor);
  draw(button);
  return button;
}

/** Brings the buttons in line with the threads. They are hidden until the first call. */
export function drawMarks(from: Source) {
  source = from;
  for (const button of document.querySelectorAll<HTMLElement>(".comments-mark")) draw(button);
}
