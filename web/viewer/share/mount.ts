// The owner's Share button and, for everyone else, the ways to more access.

import { type Artifact, call, may } from "../api";
import { onEvent } from "../artifact/follow";
import { addAction, addMenuItems } from "../artifact/toolbar";
import { boot } from "../boot";
import type { Host } from "../features";
import { h } from "../ui/dom";
import { count } from "../ui/format";
import { icon } from "../ui/icons";
import { menuItem } from "../ui/menu";
import { setNotice } from "../ui/notice";
import { attempt, toast } from "../ui/toast";
import { ShareDialog } from "./dialog";
import type { Sharing } from "./operations";

// Read before the screen rewrites the address.
const askedToOpen = new URLSearchParams(location.search).has("share");

function mountForOwner({ state }: Host) {
  let open: ShareDialog | undefined;
  let asked = 0;

  async function refresh(): Promise<Sharing> {
    const mine = ++asked;
    const sharing = await call("sharing.get", { artifact: state.artifact.id });
    if (mine !== asked) return sharing;
    if (open?.element.open) open.show(sharing);
    const [first, ...others] = sharing.requests;
    const who = others.length ? ` and ${count(others.length, "other")} are` : " is";
    setNotice(
      "requests",
      first && {
        icon: "people",
        text: [h("bdi", {}, first.name), `${who} asking for access.`],
        actions: [h("button", { class: "button", onclick }, "Review")],
        dismissible: true,
      },
    );
    return sharing;
  }

  function onclick() {
    attempt(async () => {
      const sharing = await refresh();
      if (!open?.element.open) open = new ShareDialog(state.artifact.title, sharing);
    });
  }

  // The next event, or opening the dialog, tries again.
  const quietly = () => void refresh().catch(() => undefined);
  const attributes = { class: "button share-button", "aria-label": "Share", onclick };
  addAction(h("button", attributes, icon("people"), h("span", {}, "Share")));
  onEvent(["share"], quietly);
  if (askedToOpen) onclick();
  else quietly();
}

function askItem({ id, role, owner }: Artifact): HTMLElement {
  const [wanted, verb] = may(role, "commenter") ? (["editor", "edit"] as const) : (["commenter", "comment"] as const);
  const run = async () => {
    await call("access.request", { artifact: id, role: wanted });
    toast(`Asked ${owner.name}`);
  };
  return menuItem({ icon: "people", run }, `Ask to ${verb}`);
}

export function mountSharing(host: Host) {
  const { artifact } = host.state;
  const signIn = `${boot.base}/signin?${new URLSearchParams({ next: `/a/${artifact.id}` })}`;
  if (artifact.role === "owner") mountForOwner(host);
  else if (!boot.user || boot.guest) addMenuItems(() => [menuItem({ icon: "people", href: signIn }, "Sign in")]);
  else if (!may(artifact.role, "editor")) addMenuItems(() => [askItem(artifact)]);
}
