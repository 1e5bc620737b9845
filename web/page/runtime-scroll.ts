// Reports the scroll position, and returns to it after a live reload.

import { listen, send } from "./runtime-bridge";

/**
 * A position that is being held. Diagrams and images change the page's size
 * long after it loads, so it is applied again at each change, until someone scrolls.
 */
let held: { x: number; y: number; size: string; reached: string } | undefined;

function size(): string {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return `${scrollWidth} ${scrollHeight}`;
}

const position = () => `${scrollX} ${scrollY}`;

function hold(x: number, y: number): void {
  scrollTo({ left: x, top: y, behavior: "instant" });
  held = { x, y, size: size(), reached: position() };
}

function check(): void {
  if (held && held.size !== size()) hold(held.x, held.y);
  else if (held?.reached !== position()) held = undefined;
}

export function keepScroll(): void {
  const resized = new ResizeObserver(check);
  listen((message) => {
    if (message.type === "goto") held = undefined;
    if (message.type !== "restore") return;
    hold(message.x, message.y);
    // Content can outgrow a body of fixed height without resizing it.
    for (const element of document.querySelectorAll("html, body, body > *")) resized.observe(element);
  });
  for (const type of ["wheel", "pointerdown", "keydown", "hashchange"]) {
    const release = () => {
      held = undefined;
      resized.disconnect();
    };
    addEventListener(type, release, { capture: true, passive: true });
  }
  addEventListener("scroll", () => {
    check();
    if (!held) send({ type: "scroll", x: scrollX, y: scrollY });
  });
}
