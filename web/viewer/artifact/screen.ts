// An artifact's screen: the bar, one of its views, and keeping both up to date.

import { call, failedWith, may } from "../api";
import type { ArtifactData } from "../boot";
import { byId, fill, h } from "../ui/dom";
import { who } from "../ui/format";
import { command, message } from "../ui/message";
import { setNotice } from "../ui/notice";
import { attempt, toast } from "../ui/toast";
import { artifactURL, HOME } from "../urls";
import { watch } from "../watch";
import { restore } from "./actions";
import { showChanges } from "./changes";
import { showSource } from "./source";
import { Stage } from "./stage";
import { forgetStorage } from "./storage";
import { toolbar } from "./toolbar";

/** Says that the version shown is not the latest, if that is so. */
function noticeOldVersion({ artifact, view, path }: ArtifactData) {
  if (artifact.version >= artifact.head) return;
  const onclick = () => attempt(() => restore(artifact));
  setNotice("old", {
    icon: "clock",
    text: [`You are viewing version ${artifact.version}. The latest is version ${artifact.head}.`],
    actions: [
      may(artifact.role, "editor") && h("button", { class: "button", onclick }, "Restore this version"),
      h("a", { class: "button", href: artifactURL(artifact.id, { view, path }) }, "View latest"),
    ],
  });
}

/** Takes everything of the artifact off the screen. */
function showEnd(heading: string, text: string, action: HTMLElement) {
  document.title = `${heading} · Offprint`;
  byId("title").textContent = "Offprint";
  for (const part of document.querySelectorAll(".toolbar, dialog")) part.remove();
  fill(byId("notices"));
  fill(byId("view"), message(heading, text, action));
  byId("view").setAttribute("role", "alert");
}

export function showArtifact(state: ArtifactData) {
  const { id, seq } = state.artifact;
  const redrawBar = toolbar(state);
  const redraw = () => {
    redrawBar();
    noticeOldVersion(state);
  };
  redraw();
  const stage = state.frame && new Stage(state, state.frame, redraw);
  if (state.view === "source") showSource(state, redraw);
  if (state.view === "changes") showChanges(state);

  let ended = false;
  function end(error?: unknown) {
    if (ended) return;
    ended = true;
    stop();
    stage?.stop();
    const home = h("a", { class: "button", href: HOME }, "Go to your artifacts");
    if (failedWith(error, "not_signed_in")) {
      document.querySelector(".account")?.remove();
      showEnd("You are signed out", "To sign this browser in again, run:", command(`publisher open ${id}`));
    } else if (error) {
      showEnd("No longer available", "This artifact was deleted, or you can no longer open it.", home);
    } else {
      forgetStorage(id);
      showEnd("This artifact was deleted", "All of its versions are gone with it.", home);
    }
  }

  /** Catches up with the head. Only the page follows it; text being read stays where it is. */
  async function catchUp() {
    if (ended) return;
    const latest = await call("artifacts.get", { artifact: id });
    if (ended || latest.head <= state.artifact.head) return;
    if (stage && !state.fixed) {
      setNotice("missing");
      await stage.reload();
      state.artifact = latest;
      toast(`Updated to version ${latest.version} by ${who(latest.actor)}`);
    }
    state.artifact.head = latest.head;
    if (!ended) redraw();
  }

  // One at a time, so that a burst of versions ends on the last.
  let queue = Promise.resolve();
  let behind = false;
  function update() {
    if (behind) return;
    behind = true;
    queue = queue.then(() => {
      behind = false;
      // The event is spent, so a failure here has to be tried again.
      return catchUp().catch(() => void setTimeout(update, 2000));
    });
  }

  const stop = watch(id, seq, {
    event({ type }) {
      if (type === "version") update();
      if (type === "deleted") end();
    },
    connection(live) {
      byId("bar").dataset.live = String(live);
    },
    refused: end,
  });
}
