// Runs inline, before any module, so that a module which throws or fails to load is reported too.

import type { Outcome } from "./outcome.ts";

let finish: (outcome: Outcome) => void;
window.__offprintStory = new Promise((resolve) => {
  finish = resolve;
});
function fail(thrown: unknown): void {
  const { message, stack } = Object(thrown);
  finish({ status: "error", message: String(message ?? thrown), stack });
}
window.__offprintReporter = { finish: (outcome) => finish(outcome), fail };
addEventListener("error", (event) => fail(event.error ?? event.message));
