// The text being edited. Until it is saved it is also kept in this browser, so that a reload loses nothing.

import { keep, recall } from "../artifact/storage";
import { boot } from "../boot";
import { setNotice } from "../ui/notice";
import type { Text } from "./operations";

export class Draft {
  /** The version that the text was made from. */
  base: number;
  text: string;
  /** An earlier visit left this draft. */
  readonly restored: boolean;
  /** The browser has the text as it is now. */
  safe = true;
  private published: string;
  private readonly key: string;

  constructor(artifact: string, opened: Text) {
    this.key = `${artifact}:draft:${boot.user_id}:${opened.path}`;
    const kept = recall<{ base: number; text: string } | null>("local", this.key);
    this.published = opened.text;
    this.restored = Boolean(kept && kept.text !== opened.text);
    this.base = kept && this.restored ? kept.base : opened.version;
    this.text = kept?.text ?? opened.text;
  }

  get changed(): boolean {
    return this.text !== this.published;
  }

  set(text: string, base = this.base) {
    this.text = text;
    this.base = base;
    this.safe = keep("local", this.key, this.changed ? { base, text } : null) || !this.changed;
    const warning = ["This browser has no room to keep your draft. Save before you leave."];
    setNotice("draft", this.safe ? undefined : { icon: "alert", tone: "warning", text: warning });
  }

  /** Takes up the file as the server has it. */
  reset({ text, version }: Text) {
    this.published = text;
    this.set(text, version);
  }
}
