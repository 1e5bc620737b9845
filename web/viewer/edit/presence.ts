// Who else has this artifact's source open.

import { API, call } from "../api";
import { fill, h } from "../ui/dom";

const HEARTBEAT_MS = 3000;

export function presence(file: { artifact: string; path: string }, ended: AbortSignal): HTMLElement {
  const element = h("p", { class: "edit-others", role: "status" });
  let shown = "";
  async function beat() {
    const others = await call("edit.presence", file).catch(() => undefined);
    const names = others?.items.map(({ user, path }) => (path === file.path ? user.name : `${user.name} (in ${path})`));
    if (names && names.join() !== shown) {
      shown = names.join();
      fill(element, shown && "Also editing: ", shown && h("bdi", {}, names.join(", ")));
    }
    if (!ended.aborted) setTimeout(beat, HEARTBEAT_MS);
  }
  void beat();
  addEventListener("pagehide", () => {
    const body = JSON.stringify({ ...file, leaving: true });
    fetch(`${API}edit.presence`, { method: "POST", body, keepalive: true }).catch(() => {});
  });
  return element;
}
