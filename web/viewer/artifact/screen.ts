// An artifact's screen: the bar, one of its views, and keeping both up to date.

import { call } from "../api";
import type { ArtifactData } from "../boot";
import { mountFeatures } from "../features";
import { who } from "../ui/format";
import { setNotice } from "../ui/notice";
import { toast } from "../ui/toast";
import { artifactURL } from "../urls";
import { noticeOldVersion } from "./actions";
import { showChanges } from "./changes";
import { follow } from "./follow";
import { showSource } from "./source";
import { Stage } from "./stage";
import { toolbar } from "./toolbar";

export function showArtifact(state: ArtifactData) {
  const { id } = state.artifact;
  const redrawBar = toolbar(state);
  const redraw = () => {
    redrawBar();
    noticeOldVersion(state.artifact, artifactURL(id, { view: state.view, path: state.path }));
  };
  redraw();
  const stage = state.frame && new Stage(state, state.frame, redraw);
  mountFeatures({ state, page: stage?.link });
  if (state.view === "source") showSource(state, redraw);
  if (state.view === "changes") showChanges(state);

  /** Catches up with the head. Only the page follows it; text being read stays where it is. */
  async function catchUp(ended: AbortSignal) {
    const latest = await call("artifacts.get", { artifact: id });
    if (ended.aborted || latest.head <= state.artifact.head) return;
    if (stage && !state.fixed) {
      setNotice("missing");
      await stage.reload();
      state.artifact = latest;
      toast(`Updated to version ${latest.version} by ${who(latest.actor)}`);
    }
    state.artifact.head = latest.head;
    if (!ended.aborted) redraw();
  }

  follow(state.artifact, ["version"], catchUp).addEventListener("abort", () => stage?.stop());
}
