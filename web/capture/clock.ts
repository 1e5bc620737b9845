// Time in a story's frame. It stands still while the story works, and jumps to the next timer
// when the story is idle, so waiting is free and the machine's speed changes nothing.

import { type Realm, whenRead } from "./realm.ts";

const epoch = Date.UTC(2025, 0, 15, 10, 30);
const frameLength = 16;
/** A story that reads the time this often without yielding is waiting for it to pass. */
const spinReads = 100_000;

interface Timer {
  at: number;
  run: () => void;
  every?: number;
}

export class Clock {
  /** Milliseconds since the document began. */
  now = 0;
  readonly #win: Realm;
  readonly #timers = new Map<number, Timer>();
  #lastID = 0;
  #reads = 0;
  #depth = 0;

  constructor(win: Realm) {
    this.#win = win;
    this.#replaceTimers(win);
    this.#replaceDates(win);
  }

  /** When the next timer is due, or Infinity. */
  get next(): number {
    return this.#earliest()?.[1].at ?? Number.POSITIVE_INFINITY;
  }

  /** Moves to the next timer and runs it. */
  step(): void {
    const earliest = this.#earliest();
    if (!earliest) return;
    const [id, timer] = earliest;
    this.#depth = timer.at > this.now ? 0 : this.#depth + 1;
    this.now = Math.max(this.now, timer.at);
    this.#reads = 0;
    if (timer.every === undefined) this.#timers.delete(id);
    else timer.at = this.now + timer.every;
    try {
      timer.run();
    } catch (thrown) {
      this.#win.reportError(thrown);
    }
  }

  #earliest(): [number, Timer] | undefined {
    let found: [number, Timer] | undefined;
    for (const entry of this.#timers) if (!found || entry[1].at < found[1].at) found = entry;
    return found;
  }

  #add(timer: Timer): number {
    this.#timers.set(++this.#lastID, timer);
    return this.#lastID;
  }

  #read(): number {
    if (++this.#reads > spinReads) this.now++;
    return this.now;
  }

  #replaceTimers(win: Realm): void {
    // As in a browser, a long chain of timers with no delay is slowed, or time would never pass.
    const after = (ms: unknown) => this.now + Math.max(Number(ms) | 0, this.#depth > 100 ? 4 : 0);
    const bound = (handler: unknown, args: unknown[]) => () =>
      (typeof handler === "function" ? handler : new win.Function(String(handler))).apply(win, args);
    const cancel = (id: unknown) => void this.#timers.delete(Number(id));
    Object.assign(win, {
      setTimeout: (handler: unknown, ms: unknown, ...args: unknown[]) =>
        this.#add({ at: after(ms), run: bound(handler, args) }),
      setInterval: (handler: unknown, ms: unknown, ...args: unknown[]) =>
        this.#add({ at: after(ms), run: bound(handler, args), every: Math.max(Number(ms) | 0, 4) }),
      requestAnimationFrame: (callback: FrameRequestCallback) =>
        this.#add({ at: (Math.floor(this.now / frameLength) + 1) * frameLength, run: () => callback(this.now) }),
      requestIdleCallback: (callback: IdleRequestCallback) =>
        this.#add({ at: this.now + 1, run: () => callback({ didTimeout: false, timeRemaining: () => 50 }) }),
      clearTimeout: cancel,
      clearInterval: cancel,
      cancelAnimationFrame: cancel,
      cancelIdleCallback: cancel,
    });
  }

  #replaceDates(win: Realm): void {
    const wall = () => epoch + this.#read();
    const { Date: RealDate, Intl: intl, performance } = win;
    RealDate.now = wall;
    win.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
      construct: (target, args, derived) => Reflect.construct(target, args.length > 0 ? args : [wall()], derived),
      apply: () => new RealDate(wall()).toString(),
    });
    performance.now = () => this.#read();
    Object.defineProperty(performance, "timeOrigin", { value: epoch });
    Object.defineProperty(win.Event.prototype, "timeStamp", { get: () => this.now });

    const formats = intl.DateTimeFormat.prototype;
    const { formatToParts } = formats;
    const format = Object.getOwnPropertyDescriptor(formats, "format")?.get;
    formats.formatToParts = function (date = wall()) {
      return formatToParts.call(this, date);
    };
    Object.defineProperty(formats, "format", {
      get() {
        return (date = wall()) => format?.call(this)(date);
      },
    });
    whenRead<Temporal>(win, "Temporal", ({ Now, Instant }) => {
      const instant = () => Instant.fromEpochMilliseconds(wall());
      const zoned = (zone = "UTC") => instant().toZonedDateTimeISO(zone);
      Object.assign(Now, {
        instant,
        zonedDateTimeISO: zoned,
        plainDateTimeISO: (zone?: string) => zoned(zone).toPlainDateTime(),
        plainDateISO: (zone?: string) => zoned(zone).toPlainDate(),
        plainTimeISO: (zone?: string) => zoned(zone).toPlainTime(),
      });
    });
  }
}

type Zoned = Record<"toPlainDateTime" | "toPlainDate" | "toPlainTime", () => unknown>;

interface Temporal {
  Now: object;
  Instant: { fromEpochMilliseconds(ms: number): { toZonedDateTimeISO(zone: string): Zoned } };
}
