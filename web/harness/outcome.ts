// What the page tells whoever opened it.

export interface Outcome {
  status: "ok" | "error" | "blank";
  message?: string;
  stack?: string;
  /** The story asks not to be compared. */
  skip?: boolean;
  /** The milliseconds that the story asks to be given before its screenshot. */
  delay?: number;
}

export interface Reporter {
  /** Whether an uncaught error fails the story now. */
  strict: boolean;
  /** Ends the story well, unless it has failed. */
  finish(judge: () => Outcome): void;
  fail(thrown: unknown): void;
}

declare global {
  interface Window {
    /** Settles after loaders, render, effects and play. */
    __offprintStory: Promise<Outcome>;
    /** The outcome judged again, for a story that appears or fails after it has settled. */
    __offprintOutcome(): Outcome | undefined;
    __offprintReporter: Reporter;
  }
}
