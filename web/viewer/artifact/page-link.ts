// The viewer's end of the calls that a page makes, and of the topics that it hears.

import type { FromPage, FromViewer } from "../../protocol";
import { Failure } from "../api";
import { describe } from "../ui/toast";

/** The input is the page's own, and so may be anything. */
type Method = (input: Record<string, unknown>) => unknown;

/** A page that calls in a loop must not be able to bury the viewer. */
const MAX_PENDING = 200;

export class PageLink {
  private readonly send: (message: FromViewer) => void;
  private readonly methods = new Map<string, Method>();
  private readonly readers: (() => void)[] = [];
  private pending = 0;

  constructor(send: (message: FromViewer) => void) {
    this.send = send;
  }

  handle(name: string, method: Method) {
    this.methods.set(name, method);
  }

  emit(topic: string, payload?: unknown) {
    this.send({ type: "emit", topic, payload });
  }

  /** `listener` is called each time the frame has a new document. */
  onReady(listener: () => void) {
    this.readers.push(listener);
  }

  ready() {
    for (const listener of this.readers) listener();
  }

  async answer({ id, method, input }: Extract<FromPage, { type: "call" }>) {
    try {
      if (++this.pending > MAX_PENDING)
        throw new Failure("too_fast", `A page may have ${MAX_PENDING} calls under way.`);
      const run = this.methods.get(method);
      if (!run) throw new Failure("not_allowed", `A page cannot call ${method} here.`);
      this.send({ type: "result", id, code: "", value: await run(Object(input)) });
    } catch (error) {
      this.send({ type: "result", id, code: error instanceof Failure ? error.code : "failed", value: describe(error) });
    } finally {
      this.pending--;
    }
  }
}
