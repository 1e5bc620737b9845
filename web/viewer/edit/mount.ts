import { may } from "../api";
import { addMenuItems } from "../artifact/toolbar";
import { boot } from "../boot";
import type { Host } from "../features";
import { menuItem } from "../ui/menu";

export function editURL(id: string, path = ""): string {
  return `${boot.base}/edit/${id}${path && `?${new URLSearchParams({ path })}`}`;
}

export function mountEdit({ state }: Host) {
  addMenuItems(() => {
    const { id, kind, role } = state.artifact;
    const page = /\.(html?|md|markdown)$/i.test(state.path ?? "") ? state.path : "";
    return [
      kind === "page" && may(role, "editor") && menuItem({ icon: "edit", href: editURL(id, page) }, "Edit source"),
    ];
  });
}
