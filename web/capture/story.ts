// One story, from an empty frame until nothing in it will change.

import { Clock } from "./clock.ts";
import { Frames } from "./frames.ts";
import { type Band, findBand } from "./ink.ts";
import { seedRandomness } from "./random.ts";
import type { Realm } from "./realm.ts";
import { Scene } from "./scene.ts";
import { Work } from "./work.ts";

/** How long timers run on after a story is done: past entrances and mock requests, short of toasts closing. */
const afterwards = 2500;
/** A story that is not done by this time on its own clock never will be. */
const patience = 120_000;

export interface Outcome {
  status: "ok" | "error" | "blank";
  message?: string;
  stack?: string;
  skip?: boolean;
  delay?: number;
}

const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class Story {
  readonly #win: Realm;
  readonly #clock: Clock;
  readonly #work: Work;
  readonly #scene: Scene;
  readonly #frames: Frames;
  /** Why the story cannot go on, whatever it reports itself. */
  readonly #broken: Promise<Outcome>;
  #break: (outcome: Outcome) => void = () => {};
  readonly #life = new AbortController();
  #outcome: Outcome | undefined;
  #resting = false;

  /** The window's document is open and still empty. */
  constructor(win: Realm) {
    this.#win = win;
    this.#broken = new Promise((resolve) => {
      this.#break = resolve;
    });
    this.#clock = new Clock(win);
    this.#work = new Work(win);
    this.#scene = new Scene(win, this.#work);
    this.#frames = new Frames(win);
    seedRandomness(win);
    for (const name of ["alert", "confirm", "prompt"]) {
      Reflect.set(win, name, () => this.#fail(`the story opened a dialog with ${name}(), which nobody can answer`));
    }
    Object.assign(win, { open: () => null, print: () => {} });
    // A story that has ended must not answer what the next one does.
    for (const type of ["blur", "storage", "message"]) {
      win.addEventListener(type, (event) => this.#ended && event.stopImmediatePropagation(), true);
    }
    for (const page of [win, window]) {
      page.addEventListener(
        "beforeunload",
        (event) => event.isTrusted && this.#fail("the story navigated away from its page"),
        {
          signal: this.#life.signal,
        },
      );
    }
  }

  run(html: string): Promise<Outcome> {
    return Promise.race([this.#broken, this.#play(html)]);
  }

  /** Lets the story answer a change of its viewport or its scroll position. */
  async adjust(): Promise<void> {
    this.#frames.due(); // so that one frame tells it everything
    await nextFrame();
    await Promise.race([this.#broken, this.#runOn(afterwards)]);
  }

  /** The rows that the story draws on, if they are known and the story cannot tell that the others are cut off. */
  band(viewport: number): Band | undefined {
    return this.#scene.hasShadowTrees || this.#frames.watchesIntersections ? undefined : findBand(this.#win, viewport);
  }

  /** Whether the story will look the same however long it waits, and after it has lost the focus. */
  get inert(): boolean {
    const { document } = this.#win;
    const selects = document.getSelection()?.type === "Range";
    return this.#resting && !this.#work.opaque && !selects && !document.querySelector(":focus");
  }

  /** Ends the story, and returns a test of whether something in real time has changed it since. */
  park(): () => boolean {
    const { document } = this.#win;
    this.end();
    this.#scene.changed();
    return () => this.#win.document !== document || this.#scene.changed();
  }

  end(): void {
    this.#life.abort();
  }

  get #ended(): boolean {
    return this.#life.signal.aborted;
  }

  #fail(message: string): void {
    this.end();
    this.#break({ status: "error", message });
  }

  async #play(html: string): Promise<Outcome> {
    const win = this.#win;
    this.#work.until(win, "load");
    win.document.write(html);
    win.document.close();
    win.focus();
    await this.#work.idle();
    const reported = Reflect.get(win, "__offprintStory") as Promise<Outcome> | undefined;
    if (!reported) return { status: "error", message: "the page does not render a story" };
    const done = reported.then((outcome) => {
      this.#outcome = outcome;
    });
    this.#scene.autofocus();
    for (await this.#rest(); !this.#outcome && !this.#ended; await this.#rest()) {
      if (this.#clock.next <= patience) await this.#step();
      else await Promise.race([done, sleep(10)]);
    }
    const outcome = this.#outcome ?? (await this.#broken);
    if (outcome.status !== "error") await this.#runOn(afterwards + (outcome.delay ?? 0));
    // What arrived late may have filled a blank story, or broken it.
    return Reflect.get(win, "__offprintOutcome")?.() ?? outcome;
  }

  async #runOn(ms: number): Promise<void> {
    const end = this.#clock.now + ms;
    for (let round = 0; round < 20 && !this.#ended; round++) {
      for (await this.#rest(); this.#clock.next <= end && !this.#ended; await this.#rest()) await this.#step();
      this.#scene.awaitImages();
      this.#scene.freeze();
      if (!this.#work.busy) break;
      this.#scene.touch();
    }
    if (this.#scene.stopAnimations() || this.#work.busy) this.#resting = false;
  }

  async #step(): Promise<void> {
    if (this.#work.opaque) await sleep(Math.min(this.#clock.next - this.#clock.now, 250));
    this.#scene.touch();
    this.#clock.step();
  }

  /** Waits until only the passing of time could change the story. The rounds are counted, since some never rest. */
  async #rest(): Promise<void> {
    this.#resting = false;
    for (let round = 0; round < 20 && !this.#ended; round++) {
      const idle = await this.#work.idle();
      const animated = this.#scene.stopAnimations();
      const changed = this.#scene.changed();
      if (changed || animated) this.#scene.awaitResources();
      if (this.#frames.due() || animated) await nextFrame();
      else if (!this.#work.busy) {
        this.#resting = idle;
        return;
      }
    }
  }
}
