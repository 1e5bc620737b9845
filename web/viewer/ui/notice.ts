// Strips under the bar, which stay until what they say stops being true.

import { byId, type Child, h } from "./dom";
import { type IconName, icon } from "./icons";

export interface Notice {
  icon: IconName;
  tone?: "warning" | "success";
  text: Child[];
  actions?: Child[];
  dismissible?: boolean;
}

/** Shows the notice of this name, in place of any before it. With no notice, removes it. */
export function setNotice(name: string, notice?: Notice) {
  const old = byId("notices").querySelector(`[data-notice="${name}"]`);
  if (!notice) return old?.remove();
  const dismiss = { class: "button quiet square", "aria-label": "Dismiss", onclick: () => setNotice(name) };
  const element = h(
    "div",
    { class: `notice ${notice.tone ?? ""}`, "data-notice": name },
    icon(notice.icon),
    h("p", {}, ...notice.text),
    h(
      "div",
      { class: "actions" },
      ...(notice.actions ?? []),
      notice.dismissible && h("button", dismiss, icon("close")),
    ),
  );
  if (old) old.replaceWith(element);
  else byId("notices").append(element);
}
