// The viewer's end of commenting in a page. All that the page can do is suggest a place.

import { type Anchor, ATTRIBUTES, MAX_QUOTE } from "../../page/comments-anchor";
import type { PageLink } from "../artifact/page-link";
import { byId, h } from "../ui/dom";
import { icon } from "../ui/icons";

interface Listener {
  start(anchor: Anchor): void;
  /** With no anchor, picking was given up. */
  picked(anchor?: Anchor): void;
  open(key: string): void;
}

function readAnchor(given: unknown): Anchor | undefined {
  if (!given) return undefined;
  const { quote, prefix, suffix, nth, tag, attribute, value } = Object(given);
  const text = (part: unknown, limit: number) => (typeof part === "string" && part.slice(0, limit)) || undefined;
  return {
    quote: text(quote, MAX_QUOTE),
    prefix: text(prefix, 100),
    suffix: text(suffix, 100),
    nth: Number.isSafeInteger(nth) && nth > 0 ? nth : 0,
    tag: text(tag, 100),
    attribute: ATTRIBUTES.find((name) => name === attribute),
    value: text(value, 500),
  };
}

export function listenToPage(page: PageLink, writable: boolean, listener: Listener) {
  let selected: Anchor | undefined;
  // The page reports its selection again when the panel resizes it, and that one is already being commented on.
  let taken = false;
  const offer = h("button", { class: "button comments-offer" }, icon("comment"), "Comment");
  offer.addEventListener("click", () => {
    offer.remove();
    taken = true;
    if (selected) listener.start(selected);
  });
  page.onReady(() => offer.remove());
  page.handle("comments.select", ({ anchor, x, y }) => {
    const before = JSON.stringify(selected);
    selected = readAnchor(anchor);
    taken &&= JSON.stringify(selected) === before;
    if (!selected || !writable || taken) return offer.remove();
    if (!offer.isConnected) byId("view").append(offer);
    const frame = byId("frame").getBoundingClientRect();
    const within = (at: number, room: number) => Math.max(8, Math.min(at || 0, room - 8));
    offer.style.left = `${frame.left + within(Number(x) - offer.offsetWidth / 2, frame.width - offer.offsetWidth)}px`;
    offer.style.top = `${frame.top + within(Number(y) + 8, frame.height - offer.offsetHeight)}px`;
  });
  page.handle("comments.pick", ({ anchor }) => listener.picked(readAnchor(anchor)));
  page.handle("comments.open", ({ key }) => {
    if (navigator.userActivation?.isActive ?? true) listener.open(String(key));
  });
}
