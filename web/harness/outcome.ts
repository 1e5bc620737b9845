// What the page tells whoever opened it.

export interface Outcome {
  status: "ok" | "error" | "blank";
  message?: string;
  stack?: string;
  /** The story asks not to be compared. */
  skip?: boolean;
}

/** Ends the page's one story. Only the first call of either counts. */
export interface Reporter {
  finish(outcome: Outcome): void;
  fail(thrown: unknown): void;
}

declare global {
  interface Window {
    __offprintStory: Promise<Outcome>;
    __offprintReporter: Reporter;
  }
}
