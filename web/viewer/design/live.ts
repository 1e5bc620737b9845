// Shows a project's pages in sandboxed frames.

import { readFromPage } from "../../protocol";
import { request } from "../api";
import { confirmLink } from "../artifact/blocked";
import { Bridge } from "../artifact/bridge";
import type { DesignData, Frame } from "../boot";
import { fill, h } from "../ui/dom";
import { describe } from "../ui/toast";
import { frameURL, type Revision } from "../urls";
import type { Shot } from "./model";

/** Loads a frame unseen, which spends its grant on a cookie, and reports whether the page answered. */
function enter(frame: Frame): Promise<boolean> {
  const element = h("iframe", { hidden: true, sandbox: frame.sandbox, referrerpolicy: "no-referrer", src: frame.url });
  document.body.append(element);
  return new Promise((resolve) => {
    const settle = (entered: boolean) => {
      bridge.stop();
      resolve(entered);
    };
    const bridge = new Bridge(element, frame, {
      message: ({ type }) => (type === "ready" || type === "denied") && settle(type === "ready"),
      unreachable: () => settle(false),
      escaped: () => settle(false),
    });
    bridge.expectReady();
  });
}

export class Live {
  private readonly id: string;
  private readonly revision: Revision;
  /** A frame whose `url` is the root of the project's files. One serves every preview. */
  private root?: Promise<Frame>;
  private readonly retries = new WeakMap<HTMLIFrameElement, () => void>();

  constructor({ artifact, fixed, proposal }: DesignData) {
    this.id = artifact.id;
    this.revision = proposal ? `p${proposal}` : fixed;
    addEventListener("message", ({ source, data }) => {
      // The screen's frame-src lets a frame hold nothing but this project.
      const frame = [...document.querySelectorAll("iframe")].find((frame) => frame.contentWindow === source);
      const message = frame && readFromPage(data);
      if (message?.type === "link") confirmLink(message.url);
      if (frame && message?.type === "denied") this.retries.get(frame)?.();
    });
  }

  /** Runs a preview at the width and in the colour scheme of its screenshot. */
  preview({ live = "", name, width, dark }: Shot): HTMLElement {
    const box = this.show(live, `${name}, live`);
    box.style.setProperty("--scheme", dark ? "dark" : "light");
    if (width) box.style.setProperty("--viewport", `${Number(width)}px`);
    return box;
  }

  /** Returns a box that comes to hold the page at a path and query of the project. */
  show(address: string, title: string): HTMLElement {
    const box = h("div", { class: "live" });
    const load = async (mayRetry: boolean) => {
      this.root ??= this.open();
      try {
        const { url, sandbox } = await this.root;
        const allow = "clipboard-write *; fullscreen *";
        const frame = h("iframe", { title, sandbox, allow, referrerpolicy: "no-referrer", src: url + address });
        // Access runs out while a gallery stays open.
        this.retries.set(frame, () => {
          this.root = undefined;
          if (mayRetry) load(false);
        });
        fill(box, frame);
      } catch (error) {
        this.root = undefined;
        fill(box, h("p", { class: "remark", role: "alert" }, describe(error)));
      }
    };
    load(true);
    return box;
  }

  private async open(singleHost = false): Promise<Frame> {
    const frame: Frame = await (await request(frameURL(this.id, this.revision, "", singleHost))).json();
    if (frame.opaque) return frame;
    return (await enter(frame)) ? { ...frame, url: `${frame.origin}/` } : this.open(true);
  }
}
