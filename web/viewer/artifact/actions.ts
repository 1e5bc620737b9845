// What a person can do to an artifact from the viewer.

import { type Artifact, call } from "../api";
import { confirm } from "../ui/dialog";
import { count } from "../ui/format";
import { artifactURL, HOME } from "../urls";
import { forgetStorage } from "./storage";

export async function restore({ id, version }: Artifact) {
  const text = "It is published again as a new version. Every version since stays in the history.";
  if (!(await confirm(`Restore version ${version}?`, text, "Restore", "primary"))) return;
  await call("versions.rollback", { artifact: id, version });
  location.assign(artifactURL(id));
}

export async function remove({ id, title, head }: Artifact) {
  const text = `“${title}” and its ${count(head, "version")} will be deleted for good, and its link will stop working.`;
  if (!(await confirm("Delete this artifact?", text, "Delete", "danger"))) return;
  await call("artifacts.delete", { artifact: id });
  forgetStorage(id);
  location.replace(HOME);
}
