// The page view: keeps the frame loaded, and the address bar and scroll position in step with it.

import type { FromPage } from "../../protocol";
import { request } from "../api";
import type { ArtifactData, Frame } from "../boot";
import type { Early } from "../early";
import { byId, h } from "../ui/dom";
import { clip } from "../ui/format";
import { message } from "../ui/message";
import { setNotice } from "../ui/notice";
import { attempt, describe } from "../ui/toast";
import { artifactURL, frameURL } from "../urls";
import { Blocked, confirmLink } from "./blocked";
import { Bridge } from "./bridge";
import { PageLink } from "./page-link";
import { keep, recall, store, storedName } from "./storage";

type Position = { x: number; y: number };

export class Stage {
  readonly link = new PageLink((message) => this.bridge.send(message));
  private readonly state: ArtifactData;
  private readonly moved: () => void;
  private readonly bridge: Bridge;
  private readonly blocked = new Blocked();
  private hash = location.hash;
  private scroll: Position = { x: 0, y: 0 };
  /** Where to scroll once the page being loaded is ready. */
  private resume?: Position;
  /** The frame has shown a page since it was last refused. */
  private worked = false;
  private recovering = false;
  private cover?: HTMLElement;

  /** `moved` is called when `state.path` has changed. */
  constructor(state: ArtifactData, frame: Frame, moved: () => void) {
    this.state = state;
    this.moved = moved;
    this.bridge = new Bridge(byId("frame") as HTMLIFrameElement, frame, {
      message: (message) => this.receive(message),
      unreachable: () => this.recover(),
      escaped: (url) =>
        this.showCover("The page tried to leave", `It was stopped from going to ${clip(url, 200) || "another site"}.`),
    });
    this.rememberScroll();
    // The shell's frame is already loading, but the server knew neither the hash nor the stored items.
    const missed = (byId("early") as HTMLElement & { early: Early }).early();
    if (frame.opaque || this.hash || frame.path !== state.path) this.show(frame);
    else {
      this.bridge.expectReady();
      // By then the features that answer the page are mounted.
      queueMicrotask(() => {
        for (const event of missed) event.target?.dispatchEvent(event);
      });
    }

    addEventListener("hashchange", () => {
      if (location.hash !== this.hash) this.bridge.send({ type: "goto", hash: location.hash });
    });
  }

  /** Loads the page again, at the same place. */
  async reload(singleHost = this.bridge.frame.opaque) {
    const { artifact, fixed, path } = this.state;
    const frame = await (await request(frameURL(artifact.id, fixed, path, singleHost))).json();
    // The reader moved on meanwhile.
    if (path !== this.state.path) await this.reload(singleHost);
    else {
      this.resume ??= this.scroll;
      this.show(frame);
    }
  }

  stop() {
    this.bridge.stop();
  }

  private show(frame: Frame) {
    const { artifact, fixed, path } = this.state;
    if (frame.path !== path) {
      this.resume = undefined;
      this.locate(frame.path, "");
      const text = [h("code", {}, clip(path, 200)), " is not in this version, so this is its first page."];
      setNotice("missing", { icon: "info", text, dismissible: true });
    }
    this.cover?.remove();
    this.blocked.clear();
    this.bridge.load(frame, this.hash, frame.opaque ? storedName(artifact.id, fixed) : "");
  }

  private receive(message: FromPage) {
    switch (message.type) {
      case "ready":
        this.worked = true;
        this.cover?.remove();
        this.blocked.clear();
        this.locate(message.path, message.hash);
        if (this.resume?.x || this.resume?.y) this.bridge.send({ type: "restore", ...this.resume });
        this.scroll = this.resume ?? { x: 0, y: 0 };
        this.resume = undefined;
        return this.link.ready();
      case "call":
        return void this.link.answer(message);
      case "location":
        return this.locate(message.path, message.hash);
      case "scroll":
        this.scroll = { x: message.x, y: message.y };
        return;
      case "link":
        return confirmLink(message.url);
      case "blocked":
        return this.blocked.add(message.url, message.directive);
      case "denied":
        return this.recover();
      case "storage":
        if (this.bridge.frame.opaque) store(this.state.artifact.id, this.state.fixed, message.area, message.items);
    }
  }

  /**
   * Puts the page's place in the address bar. The frame's own navigation made
   * the history entry, so the back button is the browser's to handle.
   */
  private locate(path: string, hash: string) {
    // Neither may steer the address out of this artifact.
    if (path.split("/").some((part) => part === "." || part === "..") || (hash && !hash.startsWith("#"))) return;
    const { artifact, fixed } = this.state;
    if (path !== this.state.path) setNotice("missing");
    this.state.path = path;
    this.hash = hash;
    this.moved();
    history.replaceState(null, "", artifactURL(artifact.id, { version: fixed, path, hash }));
  }

  /** A frame that worked gets a fresh grant; one that never did gives way to the single-host frame. */
  private async recover() {
    // A frame that was loaded twice is refused twice.
    if (this.recovering) return;
    const { opaque } = this.bridge.frame;
    const again = this.worked;
    this.worked = false;
    const heading = "The page could not be loaded";
    if (opaque && !again) return this.showCover(heading, "The server did not send it.");
    this.recovering = true;
    await this.reload(opaque || !again).catch((error) => this.showCover(heading, describe(error)));
    this.recovering = false;
  }

  private showCover(heading: string, text: string) {
    const onclick = () => attempt(() => this.reload());
    this.cover?.remove();
    this.cover = h(
      "div",
      { class: "cover", role: "alert" },
      message(heading, text, h("button", { class: "button", onclick }, "Load the page again")),
    );
    byId("view").append(this.cover);
  }

  /** Carries the scroll position over a reload of the viewer, or a visit to another view. */
  private rememberScroll() {
    const key = `${this.state.artifact.id}:scroll:${this.state.fixed}`;
    const last = recall<{ path: string; scroll: Position }>("session", key);
    const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    const sentToHeading = this.hash && navigation?.type === "navigate";
    if (last?.path === this.state.path && !sentToHeading) this.resume = last.scroll;
    addEventListener("pagehide", () => keep("session", key, { path: this.state.path, scroll: this.scroll }));
  }
}
