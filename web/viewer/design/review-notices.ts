// What the review says about the proposal as a whole.

import { call } from "../api";
import { dialog } from "../ui/dialog";
import { h } from "../ui/dom";
import { count } from "../ui/format";
import { type Notice, setNotice } from "../ui/notice";
import type { Grades } from "./grades";
import type { Proposal } from "./model";
import { reviewURL } from "./project";

function outcome(grades: Grades): Notice | undefined {
  if (grades.where("waiting").length || !grades.changes.length) return undefined;
  const sync = h("code", {}, "designsync sync");
  const rejected = grades.where("rejected").length;
  const broken = grades.where("broken").length;
  if (rejected || broken) {
    const what = [rejected && count(rejected, "rejected change"), broken && count(broken, "broken preview")];
    const text = [`Held back by ${what.filter(Boolean).join(" and ")}. Fix the code, then run `, sync, " again."];
    return { icon: "alert", tone: "warning", text };
  }
  const { branch, default: isDefault } = grades.review;
  const next =
    branch && !isDefault
      ? ["Merge ", h("code", {}, branch), ", and the next ", sync, " on the default branch publishes it."]
      : ["Run ", sync, " again to publish it."];
  return { icon: "check", tone: "success", text: ["Everything is accepted. ", ...next] };
}

/** Once nothing waits for a grade, says what to do next. */
export function noticeOutcome(grades: Grades) {
  setNotice("outcome", outcome(grades));
}

/** Points to a later proposal from the same branch, among the recent ones. */
export async function noticeNewer(artifact: string, { proposal, branch }: Proposal) {
  const { items } = await call("proposals.list", { artifact });
  const newer = items.find((other) => other.proposal > proposal && other.branch === branch);
  if (!newer) return;
  setNotice("newer", {
    icon: "branch",
    text: ["There is a newer sync. Grades carry over wherever a change looks the same."],
    actions: [
      h("a", { class: "button", href: reviewURL(artifact, newer.proposal) }, `Open proposal ${newer.proposal}`),
    ],
  });
}

const KEYS = [
  ["A", "Accept, and go to the next that waits"],
  ["R", "Reject, and go to the next that waits"],
  ["Shift A", "Accept all that wait"],
  ["N", "Write a note for the grade"],
  ["J ↓ →", "Next change"],
  ["K ↑ ←", "Previous change"],
  ["1 2 3 4 5", "Side by side, before, after, difference, slider"],
  ["L", "Live preview"],
  ["Z", "Zoom"],
] as const;

export function showKeys() {
  const rows = KEYS.flatMap(([keys, action]) => [
    h("dt", {}, ...keys.split(" ").map((key) => h("kbd", {}, key))),
    h("dd", {}, action),
  ]);
  dialog("Keyboard shortcuts", [h("dl", { class: "keys" }, ...rows)]);
}
