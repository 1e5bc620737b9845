// A menu of an artifact's versions, which pages through a long history.

import { call, type Version } from "../api";
import { h } from "../ui/dom";
import { time, who } from "../ui/format";
import { icon } from "../ui/icons";
import { menu, menuItem } from "../ui/menu";

const PAGE = 30;

interface Picker {
  id: string;
  /** The history is not open to this person, so there is nothing to pick. */
  closed?: boolean;
  current(): number;
  href(version: number, latest: boolean): string;
}

function item(picker: Picker, version: Version, latest: boolean): HTMLElement {
  const current = version.version === picker.current();
  return menuItem(
    { href: picker.href(version.version, latest), current },
    h(
      "span",
      { class: "version" },
      h("b", {}, `Version ${version.version}`, latest && h("span", { class: "badge" }, "Latest")),
      h("small", {}, h("bdi", {}, who(version.actor)), " · ", time(version.created_at)),
      version.note && h("small", {}, version.note),
    ),
    current && icon("check"),
  );
}

async function page(picker: Picker, cursor: string): Promise<HTMLElement[]> {
  const { items, next_cursor } = await call("versions.list", { artifact: picker.id, cursor, limit: PAGE });
  const rows = items.map((version, i) => item(picker, version, !cursor && i === 0));
  if (!next_cursor) return rows;
  const older = menuItem({ stay: true, run: showOlder }, "Show older versions");
  async function showOlder() {
    const next = await page(picker, next_cursor);
    older.replaceWith(...next);
    next[0]?.focus();
  }
  return [...rows, older];
}

export function versionPicker(label: Node | string, picker: Picker): HTMLElement {
  if (picker.closed) return h("span", { class: "only-version" }, label);
  const root = menu(h("button", { class: "button" }, label, icon("chevron")), () => page(picker, ""));
  root.classList.add("picker");
  return root;
}
