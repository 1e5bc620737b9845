// Answers a page's calls on documents and downloads, within what it declares.

import { call, Failure, may } from "../api";
import { onEvent } from "../artifact/follow";
import { addMenuItems } from "../artifact/toolbar";
import { boot } from "../boot";
import type { Host } from "../features";
import { ensureName } from "../share/guest";
import { menuItem } from "../ui/menu";
import { dataPanel } from "./panel";
import { save } from "./save";

export function mountData({ state, page }: Host) {
  const { id: artifact, role } = state.artifact;
  const capabilities = () => state.artifact.contract.capabilities;
  const undeclared = (what: string) => new Failure("not_allowed", `The page does not declare ${what}.`);
  const declares = (collection: string) =>
    [collection, "*"].some((name) => Object.hasOwn(Object(capabilities().db), name));

  const panel = dataPanel(artifact);
  addMenuItems(() => [
    (Boolean(capabilities().db) || may(role, "editor")) &&
      menuItem({ icon: "table", run: () => panel.toggle(true) }, "Data"),
  ]);
  if (!page) return;

  // The server would let an editor use any collection, but their page gets only its own.
  function target(collection: unknown) {
    if (typeof collection === "string" && declares(collection)) return { artifact, collection };
    throw undeclared(`the collection ${collection}`);
  }

  async function writable(collection: unknown) {
    const named = target(collection);
    if (may(role, "commenter") && !(await ensureName())) throw new Failure("not_allowed", "A guest must give a name.");
    return named;
  }

  page.handle("user", () => {
    if (Object.keys(capabilities()).every((name) => name === "downloads")) throw undeclared("a capability with a user");
    return { id: boot.user_id, name: boot.user, role };
  });
  page.handle("db.list", ({ collection, where, ids, cursor, limit }) =>
    call("db.list", { ...target(collection), where, ids, cursor, limit }),
  );
  page.handle("db.set", async ({ collection, id, json, ifRevision }) => {
    if (typeof json !== "string") throw new Failure("invalid", "A document must be a JSON value.");
    return call("db.set", { ...(await writable(collection)), id, data: JSON.parse(json), if_revision: ifRevision });
  });
  page.handle("db.delete", async ({ collection, id, ifRevision }) =>
    call("db.delete", { ...(await writable(collection)), id, if_revision: ifRevision }),
  );
  onEvent(["document"], ({ collection = "", document = "" }) => {
    if (declares(collection)) page.emit(`db:${collection}`, document);
  });

  page.handle("downloads.save", ({ name, data }) => {
    if (!capabilities().downloads) throw undeclared("the capability downloads");
    return save(String(name ?? ""), data);
  });
}
