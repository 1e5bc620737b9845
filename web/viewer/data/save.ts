// Saves a file that a page made, if the person agrees.

import { Failure } from "../api";
import { confirm, dialogIsOpen } from "../ui/dialog";
import { h } from "../ui/dom";
import { size } from "../ui/format";

const MAX_BYTES = 256 * 2 ** 20;
const MAX_NAME = 100;
/** A page that asks again at once would leave the person no moment to reach the viewer's controls. */
const REST_AFTER_REFUSAL_MS = 1000;

let refusedAt = Number.NEGATIVE_INFINITY;

/** A name that every file system takes, and whose extension cannot be hidden by spaces or by a change of direction. */
function safeName(name: string): string {
  const clean = name.replace(/[\p{C}/\\:*?"<>|]/gu, "_").replace(/\s+/g, " ");
  const letters = [...clean.replace(/^[ .]+/, "").replace(/[ .]+$/, "")];
  if (letters.length > MAX_NAME) letters.splice(MAX_NAME - 21, letters.length - MAX_NAME + 1, "…");
  return letters.join("") || "download";
}

export async function save(asked: string, data: unknown): Promise<boolean> {
  if (!(typeof data === "string" || data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data)))
    throw new Failure("invalid", "A download takes text, a Blob or bytes.");
  // With a type of its own, the browser could add an extension that the person was not shown.
  const file = new Blob([data as BlobPart], { type: "application/octet-stream" });
  if (file.size > MAX_BYTES)
    throw new Failure("limit", `The file is ${size(file.size)}; the limit is ${size(MAX_BYTES)}.`);
  if (dialogIsOpen() || performance.now() - refusedAt < REST_AFTER_REFUSAL_MS)
    throw new Failure("too_fast", "A page may ask to save one file at a time.");

  const name = safeName(asked.slice(-1000));
  if (!(await confirm("Save this file?", `The page offers “${name}” (${size(file.size)}).`, "Save", "primary"))) {
    refusedAt = performance.now();
    return false;
  }
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return true;
}
