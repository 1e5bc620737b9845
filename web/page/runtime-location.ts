// Keeps the viewer's address in step with the page's.

import { listen, root, send, whenParsed } from "./runtime-bridge";

function place(): { path: string; hash: string } {
  const path = location.pathname.slice(new URL(root).pathname.length);
  try {
    return { path: decodeURIComponent(path), hash: location.hash };
  } catch {
    return { path, hash: location.hash };
  }
}

export function reportLocation(): void {
  const report = () => send({ type: "location", ...place() });
  whenParsed(() => send({ type: "ready", ...place(), title: document.title }));
  addEventListener("hashchange", report);
  addEventListener("popstate", report);
  for (const method of ["pushState", "replaceState"] as const) {
    const original = History.prototype[method];
    History.prototype[method] = function (this: History, ...args) {
      original.apply(this, args);
      report();
    };
  }
  listen((message) => {
    if (message.type !== "goto") return;
    const url = new URL(location.href);
    url.hash = message.hash;
    // With no "#" at all, this would load the page again.
    location.replace(url.hash ? url : `${url.href}#`);
  });
}
