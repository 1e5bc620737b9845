// Drop-down menus, for mouse, touch and keyboard.

import { type Child, fill, h } from "./dom";
import { type IconName, icon } from "./icons";
import { attempt } from "./toast";

interface Item {
  icon?: IconName;
  href?: string;
  download?: boolean;
  run?: () => unknown;
  danger?: boolean;
  current?: boolean;
  /** The menu stays open after a click. */
  stay?: boolean;
}

export function menuItem(item: Item, ...label: Child[]): HTMLElement {
  const attributes = {
    role: "menuitem",
    tabindex: -1,
    class: item.danger && "danger",
    href: item.href,
    download: item.download,
    "aria-current": item.current && "true",
    "data-stay": item.stay,
    onclick: () => item.run && attempt(item.run),
  };
  return h(item.href ? "a" : "button", attributes, item.icon && icon(item.icon), ...label);
}

/** Makes the button open a menu, whose items are made afresh each time. */
export function menu(button: HTMLElement, items: () => Child[] | Promise<Child[]>): HTMLElement {
  // The panel is itself a tab stop, since it may scroll.
  const panel = h("div", { class: "menu", role: "menu", tabindex: 0, hidden: true });
  const root = h("div", { class: "menu-root" }, button, panel);
  const stops = () => [...panel.querySelectorAll<HTMLElement>("[role=menuitem]")];

  function setOpen(open: boolean) {
    panel.hidden = !open;
    button.setAttribute("aria-expanded", String(open));
  }

  async function open() {
    fill(panel, ...(await items()));
    panel.setAttribute("aria-label", button.getAttribute("aria-label") ?? button.textContent ?? "");
    setOpen(true);
    panel.style.translate = "";
    const overhang = panel.getBoundingClientRect().right + 8 - document.documentElement.clientWidth;
    if (overhang > 0) panel.style.translate = `${-overhang}px`;
    (stops().find((stop) => stop.hasAttribute("aria-current")) ?? stops()[0])?.focus();
  }

  function close() {
    setOpen(false);
    button.focus();
  }

  button.setAttribute("aria-haspopup", "menu");
  setOpen(false);
  button.addEventListener("click", () => (panel.hidden ? attempt(open) : close()));
  // In the capture phase, so that a dialog which the item opens gives focus back to the button.
  panel.addEventListener(
    "click",
    ({ target }) => (target as Element).closest("[role=menuitem]:not([data-stay])") && close(),
    true,
  );
  root.addEventListener("keydown", (event) => {
    if (panel.hidden) return event.key === "ArrowDown" && attempt(open);
    if (event.key === "Escape" || event.key === "Tab") return close();
    const all = stops();
    const at = all.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    return all.at(next % all.length)?.focus();
  });
  addEventListener("pointerdown", ({ target }) => root.contains(target as Node) || setOpen(false));
  // A click in the frame reaches this window only as a loss of focus.
  addEventListener("blur", () => setOpen(false));
  return root;
}
