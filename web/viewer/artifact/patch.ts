// Reads a unified diff into rows to draw.

export interface Row {
  kind: "hunk" | "same" | "added" | "removed" | "remark";
  text: string;
  from: number | "";
  to: number | "";
  /** The line on the other side that this one replaces, or is replaced by. */
  other?: string;
}

export function parsePatch(patch: string): Row[] {
  const rows: Row[] = [];
  let from = 0;
  let to = 0;
  let unpaired: Row[] = [];
  let paired = 0;
  for (const raw of patch.split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(raw);
    const text = raw.slice(1);
    if (raw[0] !== "+" && raw[0] !== "\\" && (raw[0] !== "-" || paired)) [unpaired, paired] = [[], 0];
    if (hunk) {
      [from, to] = [Number(hunk[1]), Number(hunk[2])];
      rows.push({ kind: "hunk", text: raw, from: "", to: "" });
    } else if (!rows.length || !raw) {
      // The file names above the first hunk, or the end.
    } else if (raw[0] === "-") {
      const row: Row = { kind: "removed", text, from: from++, to: "" };
      unpaired.push(row);
      rows.push(row);
    } else if (raw[0] === "+") {
      const old = unpaired[paired++];
      if (old) old.other = text;
      rows.push({ kind: "added", text, from: "", to: to++, other: old?.text });
    } else if (raw[0] === "\\") {
      rows.push({ kind: "remark", text: text.trim(), from: "", to: "" });
    } else {
      rows.push({ kind: "same", text, from: from++, to: to++ });
    }
  }
  return rows;
}

/** Splits a line into the words that it starts with in common with another, those that differ, and the common end. */
export function splitChange(text: string, other: string): [string, string, string] {
  const most = Math.min(text.length, other.length);
  let start = 0;
  let end = 0;
  while (start < most && text[start] === other[start]) start++;
  while (end < most - start && text.at(-1 - end) === other.at(-1 - end)) end++;
  // Widen to whole words, which also keeps an emoji's two halves together.
  const inWord = (at: number) => /[\p{L}\p{N}\p{Cs}]/u.test(text.charAt(at));
  while (start > 0 && inWord(start - 1)) start--;
  while (end > 0 && inWord(text.length - end)) end--;
  return [text.slice(0, start), text.slice(start, text.length - end), text.slice(text.length - end)];
}
