// In an opaque frame the version's files are under a long path, so "/logo.png"
// misses them. The server rewrites such URLs where it can see them; this covers
// those that scripts put together.

import { root } from "./runtime-bridge";

/** Moves a URL that names this host, but not the version's files, under their root. */
export function rebase(url: string): string {
  const host = `${location.origin}/`;
  const absolute = /^\/(?![/\\])/.test(url) ? location.origin + url : url;
  return absolute.startsWith(host) && !absolute.startsWith(root) ? root + absolute.slice(host.length) : url;
}

const rebaseValue = (value: unknown) =>
  typeof value === "string" || value instanceof URL ? rebase(`${value}`) : value;
const rebaseSet = (value: unknown) => `${value}`.replace(/(?<=^\s*|,\s+)\/[^\s,]*/g, rebase);

function rebaseAttribute(name: string, value: unknown): unknown {
  if (name === "srcset") return rebaseSet(value);
  return name === "src" || name === "href" || name === "poster" ? rebaseValue(value) : value;
}

/** Passes the arguments of a method or constructor through `edit`. */
function wrap(owner: object, name: string, edit: (args: unknown[]) => unknown[]): void {
  const wrapped = new Proxy(Reflect.get(owner, name), {
    apply: (target, self, args) => Reflect.apply(target, self, edit(args)),
    construct: (target, args, newTarget) => Reflect.construct(target, edit(args), newTarget),
  });
  Reflect.set(owner, name, wrapped);
}

const at = (index: number) => (args: unknown[]) => args.map((arg, i) => (i === index ? rebaseValue(arg) : arg));

export function rebaseURLs(): void {
  for (const name of ["fetch", "Request", "Audio"]) wrap(window, name, at(0));
  wrap(XMLHttpRequest.prototype, "open", at(1));
  wrap(History.prototype, "pushState", at(2));
  wrap(History.prototype, "replaceState", at(2));
  wrap(Element.prototype, "setAttribute", ([name, value]) => [name, rebaseAttribute(`${name}`, value)]);

  const loaders = [HTMLImageElement, HTMLScriptElement, HTMLLinkElement, HTMLSourceElement, HTMLTrackElement];
  for (const { prototype } of [...loaders, HTMLMediaElement, HTMLVideoElement, HTMLIFrameElement]) {
    for (const name of ["src", "srcset", "href", "poster"]) {
      const original = Object.getOwnPropertyDescriptor(prototype, name);
      if (!original) continue;
      Object.defineProperty(prototype, name, {
        ...original,
        set(value) {
          original.set?.call(this, rebaseAttribute(name, value));
        },
      });
    }
  }

  // Markup, as from innerHTML, passes no setter.
  const selector = '[src^="/"], [srcset*="/"], [poster^="/"], [href^="/"]';
  new MutationObserver((records) => {
    for (const node of records.flatMap((record) => [...record.addedNodes])) {
      if (!(node instanceof Element)) continue;
      for (const element of [node, ...node.querySelectorAll(selector)]) {
        for (const { name, value } of element.attributes) {
          if (rebaseAttribute(name, value) !== value) element.setAttribute(name, value);
        }
      }
    }
  }).observe(document, { childList: true, subtree: true });
}
