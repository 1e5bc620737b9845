// Runs inline, before any module, so that a module which throws or does not load is reported too.
// It is not bundled, so it imports types only.

import type { Outcome, Reporter } from "./outcome.ts";

let settle: (outcome: Outcome) => void;
let failure: Outcome | undefined;
let judge: (() => Outcome) | undefined;

window.__offprintStory = new Promise((resolve) => {
  settle = resolve;
});
window.__offprintOutcome = () => failure ?? judge?.();

const reporter: Reporter = {
  strict: true,
  finish(given) {
    judge = given;
    settle(failure ?? given());
  },
  fail(thrown) {
    if (failure) return;
    const { message, stack } = Object(thrown);
    failure = { status: "error", message: String(message || thrown), stack: String(stack ?? "") };
    settle(failure);
    show(failure);
  },
};
window.__offprintReporter = reporter;

function show({ message, stack }: Outcome): void {
  const panel = document.createElement("pre");
  panel.id = "offprint-error";
  panel.setAttribute("role", "alert");
  panel.appendChild(document.createElement("strong")).textContent = message ?? "";
  panel.append(stack?.replace(/^(?!\s+at |.*@.*:\d+$).*\n?/gm, "") ?? "");
  document.body.append(panel);
}

addEventListener(
  "error",
  (event: Event) => {
    // Modules run once the page is parsed. An earlier error is from preview-head.html, which Storybook survives.
    if (!reporter.strict || document.readyState === "loading") return;
    const { target } = event;
    if (event instanceof ErrorEvent) {
      // Without an error object, it is a browser's notice, such as of a ResizeObserver loop.
      if (event.error != null) reporter.fail(event.error);
    } else if (target instanceof HTMLScriptElement && target.type === "module") {
      if (!target.src || target.src.startsWith(new URL(".", location.href).href)) {
        reporter.fail("the preview's script, or one that it imports, did not load");
      }
    }
  },
  true,
);

// Storybook's page sets these, and libraries have come to count on them.
Object.assign(window, { global: window, CONFIG_TYPE: "PRODUCTION", FEATURES: {}, IS_STORYBOOK: true });
