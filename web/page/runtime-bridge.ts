// Where the page is, and its line to the viewer.

import { envelope, type FromPage, type FromViewer, readFromPage, readFromViewer } from "../protocol";

const script = document.currentScript as HTMLScriptElement;
const viewer = script.dataset.viewer ?? "";
// A page's `var parent` would replace the global.
const outer = window.parent;

/** The absolute URL that the version's files are under, with a final slash. */
export const root = new URL("../", script.src).href;
export const opaque = window.origin === "null";
export const capabilities = script.dataset.capabilities?.split(" ") ?? [];

/** The page is in the viewer's frame itself, not in a frame of another page. */
export const shown = outer !== window && outer === window.top;

/** A frame within a page has no location or storage of the viewer's concern. */
function concernsViewerFromAnyDepth(message: FromPage): boolean {
  return message.type === "link" || message.type === "blocked";
}

export function send(message: FromPage): void {
  if (shown) outer.postMessage(envelope(message), viewer);
  else if (outer !== window && concernsViewerFromAnyDepth(message)) {
    outer.postMessage(envelope(message), opaque ? "*" : location.origin);
  }
}

const listeners: ((message: FromViewer) => void)[] = [];

export function listen(listener: (message: FromViewer) => void): void {
  listeners.push(listener);
}

addEventListener("message", (event) => {
  const order = shown && event.source === outer && event.origin === viewer && readFromViewer(event.data);
  const report = event.origin === (opaque ? "null" : location.origin) && readFromPage(event.data);
  if (order) {
    for (const listener of listeners) listener(order);
  } else if (report && concernsViewerFromAnyDepth(report) && fromOwnFrame(event)) {
    send(report);
  } else {
    return;
  }
  event.stopImmediatePropagation();
});

function fromOwnFrame(event: MessageEvent): boolean {
  return [...document.querySelectorAll("iframe")].some((frame) => frame.contentWindow === event.source);
}

/** Runs after `ready` has been sent, and after the page's own deferred scripts. */
export function whenParsed(run: () => void): void {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", run);
  else run();
}
