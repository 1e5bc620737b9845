// Tells the viewer what the page was not allowed to load.

import { root, send, whenParsed } from "./runtime-bridge";

/** More would tell a reader nothing new. */
const MOST = 100;
const seen = new Set<string>();
let held: (() => void)[] | undefined = [];

export function blocked(url: string, directive: string): void {
  const key = `${directive} ${url}`;
  if (seen.has(key) || seen.size >= MOST) return;
  seen.add(key);
  const report = () => send({ type: "blocked", url: url.replace(root, "/").slice(0, 2000), directive });
  if (held) held.push(report);
  else report();
}

export function reportBlocked(): void {
  addEventListener(
    "securitypolicyviolation",
    ({ blockedURI, effectiveDirective }) => {
      // An opaque frame's root-absolute image is refused once, then loaded from under the root.
      const rebased = effectiveDirective === "img-src" && blockedURI.startsWith(`${location.origin}/`);
      if (!rebased) blocked(blockedURI, effectiveDirective);
    },
    true,
  );
  // The viewer starts a new list at `ready`.
  whenParsed(() => {
    for (const report of held ?? []) report();
    held = undefined;
  });
}
