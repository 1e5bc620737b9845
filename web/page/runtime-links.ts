// The frame may open no window and go to no other site. So a link to one of the
// version's own files opens in place, and any other goes to the viewer to confirm.

import { blocked } from "./runtime-blocked";
import { capabilities, root, send, shown } from "./runtime-bridge";
import { ask } from "./runtime-calls";
import { rebase } from "./runtime-rebase";

const OUTSIDE = /^(https?|mailto|tel):/;
/** Files that a browser saves rather than shows, even from a plain link. */
const SAVED = /\.(zip|gz|tgz|bz2|xz|zst|tar|7z|(doc|xls|ppt)x?|od[tsp]|epub|parquet|sqlite|db|bin|[ct]sv)([?#]|$)/i;
const mayDownload = capabilities.includes("downloads");

function isOutside(url: string): boolean {
  return OUTSIDE.test(url) && !url.startsWith(root);
}

function resolve(url: string): string {
  try {
    return new URL(rebase(url), document.baseURI).href;
  } catch {
    return "";
  }
}

function open(url: string): void {
  if (isOutside(url)) send({ type: "link", url });
  else if (url.startsWith(root)) location.assign(url);
}

/** The frame cannot save a file itself, so the viewer is asked to. */
async function download(url: string, name: string | null) {
  // Begun within the click, since pages revoke a blob's URL right after it.
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Cannot download ${url}: ${response.status}`);
  if (url.startsWith(root)) name ||= decodeURIComponent(new URL(url).pathname.split("/").pop() ?? "");
  await ask("downloads.save", { name, data: await response.blob() });
}

function onClick(event: MouseEvent): void {
  const link = event
    .composedPath()
    .find((node): node is Element => node instanceof Element && node.matches(":any-link"));
  if (!link || event.defaultPrevented || event.button > 1) return;
  const href = link.getAttribute("href") ?? link.getAttribute("xlink:href") ?? "";
  const url = resolve(href);
  if (link.hasAttribute("download") ? !isOutside(url) : mayDownload && url.startsWith(root) && SAVED.test(url)) {
    // Outside the viewer's frame there is no one to ask, and the sandbox decides.
    if (mayDownload && !shown) return;
    event.preventDefault();
    if (mayDownload) download(url, link.getAttribute("download")).catch(reportError);
    else blocked(link.getAttribute("download") || url, "download");
    return;
  }
  const target = link.getAttribute("target") ?? document.querySelector("base")?.target ?? "";
  const staysInPage = /^(_self)?$/i.test(target) || document.getElementsByName(target).length > 0;
  if (isOutside(url) || (url.startsWith(root) && (!staysInPage || rebase(href) !== href))) {
    event.preventDefault();
    open(url);
  }
}

/** Reports whether a form would be sent elsewhere, which would leave an error where the page was. */
function refuseForm(form: HTMLFormElement, submitter?: HTMLElement | null): boolean {
  const url = resolve(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "");
  if (isOutside(url)) blocked(url, "form-action");
  return isOutside(url);
}

export function handleLinks(): void {
  listenLast("click", onClick);
  listenLast("auxclick", onClick);
  listenLast("submit", (event) => {
    if (!event.defaultPrevented && refuseForm(event.target as HTMLFormElement, event.submitter)) event.preventDefault();
  });
  const submit = HTMLFormElement.prototype.submit;
  HTMLFormElement.prototype.submit = function (this: HTMLFormElement) {
    if (!refuseForm(this)) submit.call(this);
  };

  // A link that is in no document, as scripts make for downloads, sends the window no event.
  const click = HTMLElement.prototype.click;
  HTMLAnchorElement.prototype.click = function (this: HTMLAnchorElement) {
    if (!this.isConnected) this.addEventListener("click", onClick, { once: true });
    click.call(this);
  };
  HTMLAnchorElement.prototype.dispatchEvent = function (this: HTMLAnchorElement, event) {
    if (!this.isConnected && event.type === "click") this.addEventListener("click", onClick, { once: true });
    return EventTarget.prototype.dispatchEvent.call(this, event);
  };

  window.open = (url) => {
    if (url) open(resolve(String(url)));
    return null;
  };

  // The viewer would refuse this anyway, but leave an error where the page was.
  const navigation: EventTarget | undefined = Reflect.get(window, "navigation");
  navigation?.addEventListener("navigate", (event) => {
    const { url } = (event as Event & { destination: { url: string } }).destination;
    if (!isOutside(url)) return;
    event.preventDefault();
    open(url);
  });
}

/** Runs after all of the page's own listeners, which may handle the event themselves, wherever it stops. */
function listenLast<T extends keyof WindowEventMap>(type: T, run: (event: WindowEventMap[T]) => void): void {
  const join = (event: WindowEventMap[T]) => {
    const done = new AbortController();
    setTimeout(() => done.abort());
    for (const node of event.composedPath()) {
      const last = (seen: Event) => {
        if (seen === event && (node === window || event.cancelBubble)) run(event);
      };
      node.addEventListener(type, last, { signal: done.signal });
    }
  };
  addEventListener(type, join, true);
}
