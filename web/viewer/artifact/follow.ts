// Keeps a screen in step with its artifact, until that is deleted or can no longer be read.

import { type Artifact, call, failedWith, seesHistory } from "../api";
import { boot } from "../boot";
import { byId, fill, h } from "../ui/dom";
import { command, message } from "../ui/message";
import { HOME } from "../urls";
import { type ArtifactEvent, watch } from "../watch";
import { forgetStorage } from "./storage";

const listeners: { types: string[]; listener(event: ArtifactEvent): void }[] = [];

/** Hears events on the socket that the screen follows. None is missed, across reconnections too. */
export function onEvent(types: string[], listener: (event: ArtifactEvent) => void) {
  listeners.push({ types, listener });
}

/** Takes everything of the artifact off the screen. */
function showEnd(heading: string, text: string, action: HTMLElement) {
  document.title = `${heading} · Offprint`;
  byId("title").textContent = "Offprint";
  for (const part of document.querySelectorAll(".toolbar, .drawer, dialog")) part.remove();
  fill(byId("notices"));
  fill(byId("view"), message(heading, text, action));
  byId("view").setAttribute("role", "alert");
}

/**
 * Calls `catchUp` after events of the given types, one call at a time, so that
 * a burst ends on the last. Its signal is aborted once the screen has ended.
 */
export function follow(artifact: Artifact, types: string[], catchUp: (ended: AbortSignal) => Promise<void>) {
  const { id, seq } = artifact;
  const ending = new AbortController();

  function end(error?: unknown) {
    if (ending.signal.aborted) return;
    ending.abort();
    stop();
    const home = h("a", { class: "button", href: HOME }, "Go to your artifacts");
    if (boot.user && failedWith(error, "not_signed_in")) {
      for (const part of document.querySelectorAll(".inbox, .account")) part.remove();
      showEnd("You are signed out", "To sign this browser in again, run:", command(`publisher open ${id}`));
    } else if (error) {
      showEnd("No longer available", "This artifact was deleted, or you can no longer open it.", home);
    } else {
      forgetStorage(id);
      showEnd("This artifact was deleted", "All of its versions are gone with it.", home);
    }
  }

  let queue = Promise.resolve();
  let behind = false;
  function update() {
    if (behind) return;
    behind = true;
    queue = queue.then(() => {
      behind = false;
      // The event is spent, so a failure here has to be tried again.
      return ending.signal.aborted ? undefined : catchUp(ending.signal).catch(() => void setTimeout(update, 2000));
    });
  }

  /** Every control was drawn for one role, so another role loads the screen again. */
  async function checkRole() {
    if (ending.signal.aborted) return;
    try {
      const now = await call("artifacts.get", { artifact: id });
      if (now.role !== artifact.role || seesHistory(now) !== seesHistory(artifact)) location.reload();
    } catch (error) {
      if (failedWith(error, "not_signed_in", "not_found")) end(error);
      else setTimeout(checkRole, 2000);
    }
  }

  const stop = watch(id, seq, {
    event(event) {
      const { type } = event;
      for (const { types, listener } of listeners) if (types.includes(type)) listener(event);
      if (types.includes(type)) update();
      if (type === "share") checkRole();
      if (type === "deleted") end();
    },
    connection(live) {
      byId("bar").dataset.live = String(live);
    },
    refused: end,
  });
  return ending.signal;
}
