// What host.go gives the JavaScript beside it, and calls in it. The engine runs those files as they are, in one scope.

/** A compiled workflow. Given its globals, it returns its body. */
type Script = (globals: object) => () => Promise<unknown>;

interface Entries {
  start(script: Script, argsText: string): void;
  /** Ends a call, with its result as JSON or with a problem. */
  settle(id: number, result: string, problem: string): void;
  /** Fires a timer. */
  wake(id: number): void;
  /** Makes an error that parallel() and pipeline() let through. */
  refusal(message: string): Error;
}

declare const host: {
  /** The budget in tokens, or 0. */
  total: number;
  entries: Partial<Entries>;
  agent(prompt: string, requestText: string): number;
  publish(phase: string, requestText: string): number;
  load(name: string, argsText: string): Script;
  url(
    text: string,
    base: string,
  ): [protocol: string, hostname: string, port: string, pathname: string, query: string, fragment: string];
  spent(): number;
  setTimer(milliseconds: number): number;
  clearTimer(id: number): void;
  dropped(): void;
  phase(title: string): void;
  log(phase: string, text: string): void;
  items(caller: string, count: number): void;
  threw(message: string, stack: string): void;
  finish(resultText: string): void;
  fail(message: string, stack: string): void;
};
