// What a person can do to an artifact from the viewer.

import { type Artifact, call, may } from "../api";
import { confirm } from "../ui/dialog";
import { h } from "../ui/dom";
import { count } from "../ui/format";
import { setNotice } from "../ui/notice";
import { attempt } from "../ui/toast";
import { artifactURL, HOME } from "../urls";
import { forgetStorage } from "./storage";

async function restore({ id, version }: Artifact) {
  const text = "It is published again as a new version. Every version since stays in the history.";
  if (!(await confirm(`Restore version ${version}?`, text, "Restore", "primary"))) return;
  await call("versions.rollback", { artifact: id, version });
  location.assign(artifactURL(id));
}

/** Says that the version shown is not the latest, if that is so. */
export function noticeOldVersion(artifact: Artifact, latest: string) {
  if (artifact.version >= artifact.head) return;
  const onclick = () => attempt(() => restore(artifact));
  setNotice("old", {
    icon: "clock",
    text: [`You are viewing version ${artifact.version}. The latest is version ${artifact.head}.`],
    actions: [
      may(artifact.role, "editor") && h("button", { class: "button", onclick }, "Restore this version"),
      h("a", { class: "button", href: latest }, "View latest"),
    ],
  });
}

export async function remove({ id, title, head }: Artifact) {
  const text = `“${title}” and its ${count(head, "version")} will be deleted for good, and its link will stop working.`;
  if (!(await confirm("Delete this artifact?", text, "Delete", "danger"))) return;
  await call("artifacts.delete", { artifact: id });
  forgetStorage(id);
  location.replace(HOME);
}
