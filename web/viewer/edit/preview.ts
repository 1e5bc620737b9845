// The page beside the editor: the draft if that is a page, else the saved page that uses the file.

import { confirmLink } from "../artifact/blocked";
import { Bridge } from "../artifact/bridge";
import type { Frame } from "../boot";
import { h } from "../ui/dom";
import { attempt } from "../ui/toast";
import { hold } from "./operations";

/** A pause in typing this long brings the preview up to date. */
const PAUSE_MS = 300;

export class Preview {
  readonly element: HTMLElement;
  private readonly bridge: Bridge;
  private readonly root: Frame;
  private readonly page?: { artifact: string; path: string };
  private scroll = { x: 0, y: 0 };
  private timer = 0;
  private turn = 0;

  /** `page` is unset when the file being edited is not one. */
  constructor(root: Frame, page?: { artifact: string; path: string }) {
    const frame = h("iframe", { title: "Preview", sandbox: root.sandbox, referrerpolicy: "no-referrer" });
    this.element = h("div", { class: "edit-preview" }, frame);
    this.root = root;
    this.page = page;
    this.bridge = new Bridge(frame, root, {
      message: (message) => {
        if (message.type === "ready") this.bridge.send({ type: "restore", ...this.scroll });
        if (message.type === "scroll") this.scroll = { x: message.x, y: message.y };
        if (message.type === "link") confirmLink(message.url);
        if (message.type === "call") {
          this.bridge.send({ type: "result", id: message.id, code: "not_allowed", value: "A preview cannot do this." });
        }
      },
      unreachable() {},
      escaped() {},
    });
  }

  typed(text: string) {
    clearTimeout(this.timer);
    if (this.page) this.timer = setTimeout(() => this.show(text), PAUSE_MS);
  }

  show(text: string) {
    const turn = ++this.turn;
    return attempt(async () => {
      let { url } = this.root;
      if (this.page) {
        const { draft } = await hold(this.page, text);
        url += `${this.page.path.split("/").map(encodeURIComponent).join("/")}?offprint-draft=${draft}`;
      }
      if (turn === this.turn) this.bridge.load({ ...this.root, url }, "", "");
    });
  }
}
