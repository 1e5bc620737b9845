// Assets in the viewer: the menu's item, and the answers to a page's calls.

import { call, Failure } from "../api";
import { addMenuItems } from "../artifact/toolbar";
import type { Host } from "../features";
import { menuItem } from "../ui/menu";
import { parameter } from "../urls";
import { declaresAssets, upload } from "./calls";
import { assetsPanel } from "./panel";

export function mountAssets({ state, page }: Host) {
  const panel = assetsPanel(state, parameter("asset"));
  addMenuItems(() => [menuItem({ icon: "file", run: () => panel.toggle(true) }, "Assets")]);
  if (parameter("asset")) panel.toggle(true);

  function declaringArtifact(): string {
    if (declaresAssets(state.artifact)) return state.artifact.id;
    throw new Failure("not_allowed", "This page does not declare the capability assets.");
  }

  page?.handle("assets.list", ({ cursor, limit }) =>
    call("assets.list", { artifact: declaringArtifact(), cursor: cursor as string, limit: limit as number }),
  );
  page?.handle("assets.upload", ({ file, name }) => {
    const artifact = declaringArtifact();
    if (!(file instanceof Blob)) throw new Failure("invalid", "An upload takes a File or a Blob.");
    return upload(artifact, String(name ?? (file instanceof File ? file.name : "")), file);
  });
}
