// What can be wrong with the way a page looks.

/** As inspect.Problem has it. */
export interface Problem {
  code: string;
  message: string;
  url?: string;
  line?: number;
  resource?: string;
  diagram?: number;
  sourceLine?: number;
}

const MOST_NAMED = 5;

const diagrams = () => [...document.querySelectorAll<HTMLElement>(":is(pre, div).mermaid")];
const sourceLine = (element: Element) => Number(element.closest<HTMLElement>("[data-line]")?.dataset.line) >>> 0;
const seen = (element: Element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

/** While Mermaid works, it keeps the drawing in a box of its own. */
const isDone = (diagram: Element) => Boolean(diagram.querySelector(":scope > svg, .mermaid-error, .error-icon"));

export function diagramsPending(): boolean {
  if (!diagrams().some((diagram) => diagram.dataset.processed && !isDone(diagram))) return false;
  const requests = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
  return !requests.some(({ name, responseStatus }) => name.includes("/lib/mermaid/") && responseStatus >= 400);
}

export function failedDiagrams(): Problem[] {
  return diagrams().flatMap((element, index) => {
    const failed = { code: "diagram_failed", diagram: index + 1, sourceLine: sourceLine(element) };
    const note = element.querySelector(".mermaid-error")?.textContent;
    if (note) return { ...failed, message: note.slice(0, 1000) };
    if (element.querySelector(".error-icon")) return { ...failed, message: "this diagram has a syntax error" };
    return element.querySelector("svg") || !seen(element) ? [] : { ...failed, message: "this diagram was not drawn" };
  });
}

const inView = (box: DOMRect) => box.width > 0 && box.height > 0 && box.right + scrollX > 0 && box.bottom + scrollY > 0;

function hasText(element: Element): boolean {
  const range = document.createRange();
  return [...element.childNodes].some((node) => {
    if (node.nodeType !== Node.TEXT_NODE || !node.textContent?.trim()) return false;
    range.selectNode(node);
    return inView(range.getBoundingClientRect());
  });
}

function paints(element: Element): boolean {
  const style = getComputedStyle(element);
  const decorated = ["::before", "::after"].some((part) => getComputedStyle(element, part).content !== "none");
  if (style.backgroundImage !== "none" || decorated) return true;
  // A ground of one colour is still blank.
  const box = element.getBoundingClientRect();
  if (element.matches("html, body") || !inView(box)) return false;
  if (
    element.matches("img, svg, canvas, video, audio, iframe, object, embed, input, select, textarea, progress, meter")
  )
    return true;
  const filled = style.backgroundColor !== "rgba(0, 0, 0, 0)" && (box.width < innerWidth || box.height < innerHeight);
  return filled || style.boxShadow !== "none" || /[1-9]/.test(style.borderWidth);
}

function showsAnything(root: ParentNode): boolean {
  return [...root.querySelectorAll("*")].some((element) => {
    const shadow = element.shadowRoot;
    if (shadow && showsAnything(shadow)) return true;
    // What a closed shadow tree holds cannot be seen from here, but the room that it takes can.
    const custom = element.localName.includes("-") && !element.childElementCount;
    return (
      seen(element) && (hasText(element) || paints(element) || (custom && inView(element.getBoundingClientRect())))
    );
  });
}

export const isBlank = () => !showsAnything(document);

function describe(element: Element): string {
  const classes = [...element.classList].slice(0, 2).map((name) => `.${name}`);
  const selector = `${element.localName}${element.id && `#${element.id}`}${classes.join("")}`.slice(0, 100);
  const text = (element.getAttribute("src") ?? element.textContent).trim().replace(/\s+/g, " ").slice(0, 40);
  return text ? `${selector} (${JSON.stringify(text)})` : selector;
}

/** The outermost elements that stick out. What scrolls or is clipped in a box of its own does not. */
function stickingOut(parent: Element, width: number): [Element, number][] {
  return [...parent.children, ...(parent.shadowRoot?.children ?? [])].flatMap((element): [Element, number][] => {
    const { overflowX, position } = getComputedStyle(element);
    if (position === "fixed") return [];
    const box = element.getBoundingClientRect();
    const reach = Math.max(box.right + scrollX, width - box.left - scrollX);
    const forward =
      getComputedStyle(document.body ?? parent).direction === "rtl" ? box.left < 0 : box.right + scrollX > width + 1;
    if (forward && box.width > 0) return [[element, reach]];
    if (overflowX !== "visible" && element !== document.body) return [];
    const inner = stickingOut(element, width);
    const spilled = box.left + element.scrollWidth;
    return inner.length || spilled <= width + 1 ? inner : [[element, spilled]];
  });
}

export function tooWide(): Problem[] {
  const root = document.scrollingElement ?? document.documentElement;
  if (!root || root.scrollWidth <= innerWidth + 1) return [];
  // The runs of one text, such as the tokens of a listing, have one cure, so the widest stands for them.
  const texts = new Set<Node | null>();
  const found = stickingOut(document.documentElement, innerWidth)
    .sort(([, a], [, b]) => b - a)
    .filter(([element]) => {
      if (!element.textContent || getComputedStyle(element).display !== "inline") return true;
      return !texts.has(element.parentNode) && texts.add(element.parentNode);
    });
  if (!found.length) found.push([document.documentElement, root.scrollWidth]);
  return found.slice(0, MOST_NAMED).map(([element, reach]) => ({
    code: "overflow",
    message: `${describe(element)} overflows at phone width: it needs ${Math.round(reach)}px of ${innerWidth}px`,
    sourceLine: sourceLine(element),
  }));
}
