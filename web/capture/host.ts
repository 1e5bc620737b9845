// The page of a capturing tab. It gives each story a new frame, which costs far less than a navigation.
// A story that has come to rest may wait in its frame, unseen, to share a screenshot with those that follow.

import type { Band } from "./ink.ts";
import { type Realm, watch, whenRead } from "./realm.ts";
import { type Outcome, Story } from "./story.ts";

interface Request {
  url: string;
  html: string;
  width: number;
  height: number;
}

interface Shown extends Outcome {
  /** The height of the whole story. */
  content: number;
  /** What the story asked of other hosts. */
  outside: string[];
  /** All that is needed of the viewport, if that is known. */
  band?: Band;
  /** Whether another story may be shown before this one's picture is taken. */
  waits?: boolean;
}

/** What the stories left behind that this page cannot remove. */
type Leftovers = "" | "storage" | "tab";

interface Slide {
  /** Hides, places and crops the frame. */
  mount: HTMLElement;
  frame: HTMLIFrameElement;
  win: Realm;
  story: Story;
  /** Is set while the story waits. */
  disturbed?: () => boolean;
}

/** The stories whose pictures are yet to be taken, oldest first. */
const slides: Slide[] = [];
let usedStorage = false;
let tampered = false;
const tampering = new MutationObserver(() => {
  tampered = true;
});
tampering.observe(document, { subtree: true, childList: true });
for (const element of [document.documentElement, document.body]) tampering.observe(element, { attributes: true });

/** Changes when a story adds a global to this page, or an entry to the tab's history. */
const traces = () => `${Object.keys(window).length - window.length} ${history.length}`;

const content = (win: Realm) => win.document.scrollingElement?.scrollHeight ?? 0;

/** Notes the use of what one story could share with another. */
function watchStorage(win: Realm): void {
  const used = () => {
    usedStorage = true;
  };
  for (const name of ["indexedDB", "caches", "cookieStore", "BroadcastChannel"]) whenRead(win, name, used);
  watch(win.Document.prototype, "cookie", "set", used);
  for (const name of ["storage", "locks"]) watch(win.Navigator.prototype, name, "get", used);
}

function leftovers(): Leftovers {
  if (tampered || traces() !== untouched) return "tab";
  return usedStorage ? "storage" : "";
}

/** Removes the oldest stories. */
function remove(count: number): Leftovers {
  const before = leftovers();
  for (const { story, mount } of slides.splice(0, count)) {
    story.end();
    mount.remove();
  }
  tampering.takeRecords();
  if (slides.length === 0) return leftovers();
  // The story that stays may be waiting, so nothing would clear up what these did as they left.
  return leftovers() === before ? "" : "tab";
}

/** Waits until the tab has taken the size that it was given. */
async function sized(width: number, height: number): Promise<void> {
  while (innerWidth !== width || innerHeight !== height) await new Promise(requestAnimationFrame);
}

function addSlide({ url, width, height }: Request): Slide {
  const mount = document.createElement("div");
  // Unseen until it has settled, since how a layer is drawn depends on how it was drawn before.
  // The browser takes its mouse to be in the top left corner.
  mount.style.cssText = "position:fixed;inset:0;overflow:clip;opacity:0;pointer-events:none";
  const frame = mount.appendChild(document.createElement("iframe"));
  // As a layer of its own, a story gets the same pixels wherever it is put.
  frame.style.cssText = `position:absolute;border:0;background:#fff;will-change:transform;width:${width}px;height:${height}px`;
  // A document that is opened takes the address of the one that opens it.
  history.replaceState(null, "", url);
  document.body.append(mount);
  tampering.takeRecords();
  const win = frame.contentWindow as Realm;
  win.document.open();
  const slide = { mount, frame, win, story: new Story(win) };
  watchStorage(win);
  Reflect.set(win, "parent", win);
  slides.push(slide);
  return slide;
}

async function show(request: Request): Promise<Shown> {
  await sized(request.width, request.height);
  usedStorage = false;
  for (const storage of [localStorage, sessionStorage]) if (storage.length > 0) storage.clear();

  const added = addSlide(request);
  const { win, story } = added;
  const outcome = await story.run(request.html);
  if (outcome.status === "error") return { ...outcome, content: 0, outside: [] };

  const asked = win.performance.getEntriesByType("resource").map(({ name }) => name);
  const band = content(win) <= request.height ? story.band(request.height) : undefined;
  const waits = band && story.inert && !leftovers();
  if (waits) added.disturbed = story.park();
  return {
    ...outcome,
    content: content(win),
    outside: asked.filter((url) => !url.startsWith(`${location.origin}/`)),
    band,
    waits,
  };
}

/** Shows a band of each of the oldest stories, one below the other. */
function arrange(bands: Band[]): number {
  if (slides.length > 1 && (leftovers() === "tab" || slides.some((waiting) => waiting.disturbed?.()))) {
    throw new Error("a story may not look as it would alone");
  }
  let y = 0;
  for (const [i, { top, height }] of bands.entries()) {
    const { mount, frame } = slide(i);
    Object.assign(mount.style, { top: `${y}px`, height: `${height}px`, opacity: "" });
    frame.style.transform = `translateY(${-top}px)`;
    y += height;
  }
  return y;
}

function slide(index: number): Slide {
  const found = slides[index];
  if (!found) throw new Error("no story is shown");
  return found;
}

/** Reports whether the only story would overflow a viewport of that height too. If so, it keeps the one it has. */
function grows(height: number): boolean {
  const { frame, win } = slide(0);
  frame.style.height = `${height}px`;
  const overflows = content(win) > height;
  if (overflows) frame.style.height = `${innerHeight}px`;
  return overflows;
}

/** Gives the story the tab's new height, and returns that of its content. */
async function resize(height: number): Promise<number> {
  const { frame, win, story } = slide(0);
  await sized(frame.offsetWidth, height);
  frame.style.height = `${height}px`;
  await story.adjust();
  return content(win);
}

/** Shows a tall story from that position, and returns where it got to. */
async function scroll(top: number): Promise<number> {
  const { mount, win, story } = slide(0);
  if (win.scrollY !== top) {
    win.scrollTo({ top, behavior: "instant" });
    await story.adjust();
  }
  mount.style.opacity = "";
  return Math.round(win.scrollY);
}

Object.assign(window, { offprint: { show, arrange, remove, grows, resize, scroll } });
const untouched = traces();
