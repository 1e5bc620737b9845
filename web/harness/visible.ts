// Decides whether a story shows anything.

import type { Layer, Owner } from "./decorate.ts";

const pictures = "img, svg, canvas, video, audio, iframe, embed, object, input, select, textarea, progress, meter";
/** A story may send these to a host that a decorator provides. */
const notices = "[role=alert], [role=status], [role=dialog], [role=alertdialog], [aria-live], dialog";

interface Fiber {
  return: Fiber | null;
  type?: Partial<Layer> | null;
}

/** The layer that rendered a node, portals included. React keeps its tree on the nodes, alike from 17 to 19. */
function owner(node: Node | null): Owner | undefined {
  if (!node) return undefined;
  const key = Object.keys(node).find((name) => name.startsWith("__reactFiber$"));
  if (!key) return owner(node.parentNode ?? (node as ShadowRoot).host ?? null);
  for (let fiber: Fiber | null = Reflect.get(node, key); fiber; fiber = fiber.return) {
    if (fiber.type?.offprintOwner) return fiber.type.offprintOwner;
  }
  return undefined;
}

const isClear = (color: string) => /^transparent$|^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

function paints(style: CSSStyleDeclaration): boolean {
  const line = (name: string) =>
    style.getPropertyValue(`${name}-style`) !== "none" &&
    Number.parseFloat(style.getPropertyValue(`${name}-width`)) > 0 &&
    !isClear(style.getPropertyValue(`${name}-color`));
  return (
    !isClear(style.backgroundColor) ||
    style.backgroundImage !== "none" ||
    style.boxShadow !== "none" ||
    ["border-top", "border-right", "border-bottom", "border-left", "outline"].some(line)
  );
}

function hasPseudoContent(element: Element): boolean {
  return ["::before", "::after"].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (style.content === "none" || style.display === "none") return false;
    return !/^"\s*"$/.test(style.content) || paints(style);
  });
}

/** Whether nothing inside can be seen. What is fading in will be. */
function hidesAll(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === "none") return true;
  if (style.opacity === "0") return element.getAnimations().length === 0;
  // The usual way to write for screen readers only.
  const { width, height } = element.getBoundingClientRect();
  return style.position === "absolute" && style.overflow === "hidden" && width <= 1 && height <= 1;
}

function hasArea(box: Element | Range): boolean {
  const { width, height } = box.getBoundingClientRect();
  return width > 0 && height > 0;
}

function isInked(text: Text): boolean {
  const range = document.createRange();
  range.selectNode(text);
  return text.data.trim() !== "" && hasArea(range);
}

/** Yields each node that draws something, and whether that is only a box. */
function* drawn(element: Element): Generator<[Node, boolean]> {
  const style = getComputedStyle(element);
  if (hidesAll(element, style)) return;
  const shown = style.visibility === "visible";
  if (shown && element !== document.body) {
    if ((element.matches(pictures) && hasArea(element)) || hasPseudoContent(element)) yield [element, false];
    else if (hasArea(element) && paints(style)) yield [element, true];
  }
  for (const child of [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes]) {
    if (child instanceof Element) yield* drawn(child);
    else if (shown && child instanceof Text && isInked(child)) yield [child, false];
  }
}

/**
 * Whether the story draws anything itself. What the project puts around every story does not count,
 * nor does a frame from its file's decorators, nor the furniture that the page had before it.
 */
export function showsSomething(furniture: Set<Node>): boolean {
  for (const [node, onlyBox] of drawn(document.body)) {
    const element = node instanceof Element ? node : node.parentElement;
    if (element && furniture.has(element) && !owner(node)) continue;
    const by = owner(node) ?? "story";
    if (by === "story" || (!onlyBox && (by === "file" || element?.closest(notices)))) return true;
  }
  return false;
}
