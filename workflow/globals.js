// The globals of a workflow. The engine runs this as the body of a function of
// `host` (see host.go), to which only strings and numbers cross.
const { parse, stringify } = JSON;

/** @typedef {{ resolve(result: unknown): void, reject(error: Error): void, error: Error }} Waiter */
/** @type {Map<number, Waiter>} */
const waiting = new Map();
/** @type {Map<number, () => void>} */
const timers = new Map();
const refusals = new WeakSet();

/** @param {unknown} value */
function show(value) {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  try {
    return stringify(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/** @param {any} error Whatever a script threw. */
const stackOf = (error) => String(error?.stack ?? "");

/** @param {() => number} begin Starts a call in the host, and returns its id. */
function call(begin) {
  // Made now, while the stack still holds the script's line.
  const error = new Error();
  return new Promise((resolve, reject) => waiting.set(begin(), { resolve, reject, error }));
}

/** @type {(name: string, items: unknown, work: (item: unknown, index: number) => unknown) => Promise<unknown[]>} */
function each(name, items, work) {
  if (!Array.isArray(items)) throw new TypeError(`${name}() takes an array, not ${show(items).slice(0, 80)}`);
  host.items(name, items.length);
  return Promise.all(
    Array.from(items, async (item, index) => {
      let value = null;
      try {
        value = await work(item, index);
      } catch (error) {
        if (refusals.has(/** @type {object} */ (error))) throw error;
        host.threw(`${name}() dropped item ${index}: ${show(error)}`, stackOf(error));
      }
      if (value === null) host.dropped();
      return value;
    }),
  );
}

/** @param {unknown} thunks */
async function parallel(thunks) {
  return each("parallel", thunks, (thunk) => (typeof thunk === "function" ? thunk() : thunk));
}

/** @type {(items: unknown, ...stages: Function[]) => Promise<unknown[]>} */
async function pipeline(items, ...stages) {
  if (stages.some((stage) => typeof stage !== "function")) {
    throw new TypeError("pipeline() takes an array, then a function for each stage");
  }
  return each("pipeline", items, async (item, index) => {
    let value = item;
    for (const stage of stages) {
      value = await stage(value, item, index);
      if (value === null) break;
    }
    return value;
  });
}

/** @type {(options: Record<string, unknown>, name: string) => string} */
const option = (options, name) => show(options[name] ?? "");

/** @type {(prompt: unknown, options: Record<string, unknown> | undefined, phase: string) => number} */
function beginAgent(prompt, options, phase) {
  if (typeof prompt !== "string" || prompt.trim() === "") {
    throw new TypeError(`agent() takes a prompt, as text that is not empty, not ${stringify(prompt)?.slice(0, 80)}`);
  }
  const o = options ?? {};
  if (typeof o !== "object") throw new TypeError("agent() takes its options as an object");
  const request = {
    Label: option(o, "label"),
    Phase: option(o, "phase") || phase,
    Schema: o.schema ?? undefined,
    Model: option(o, "model"),
    Effort: option(o, "effort"),
    AgentType: option(o, "agentType"),
    Isolation: o.isolation ? option(o, "isolation") : "",
  };
  return host.agent(prompt, stringify(request));
}

/**
 * Makes the globals that each workflow of a run has for itself.
 * @type {(argsText: string, nested: boolean, firstPhase: string) => object}
 */
function scope(argsText, nested, firstPhase) {
  let current = firstPhase;
  /** @param {unknown[]} values */
  const log = (...values) => host.log(current, values.map(show).join(" "));
  return {
    args: argsText ? parse(argsText) : undefined,
    parallel,
    pipeline,
    log,
    console: { log, info: log, warn: log, error: log, debug: log },
    /** @param {unknown} title */
    phase(title) {
      current = show(title);
      host.phase(current);
    },
    // Not async, which would cost each call a second promise. What beginAgent throws still rejects.
    /** @type {(prompt: unknown, options?: Record<string, unknown>) => Promise<unknown>} */
    agent: (prompt, options) => call(() => beginAgent(prompt, options, current)),
    /** @type {(name: any, args: unknown) => Promise<unknown>} */
    async workflow(name, args) {
      if (nested) throw new Error("workflow() nests only one level deep");
      const target = name?.scriptPath ?? name?.name ?? name;
      if (typeof target !== "string") throw new TypeError("workflow() takes a name");
      const text = stringify(args) ?? "";
      return host.load(target, text)(scope(text, true, current))();
    },
    /** @param {unknown} what */
    async publish(what) {
      if (typeof what !== "object" || what === null || Array.isArray(what)) {
        throw new TypeError("publish() takes an object");
      }
      return call(() => host.publish(current, stringify(what)));
    },
  };
}

const budget = Object.freeze({
  total: host.total || null,
  spent: () => host.spent(),
  remaining: () => (host.total ? Math.max(0, host.total - host.spent()) : Infinity),
});

/** @type {(callback: unknown, delay: unknown, ...values: unknown[]) => number} */
function setTimeout(callback, delay, ...values) {
  if (typeof callback !== "function") throw new TypeError("setTimeout() takes a function");
  const id = host.setTimer(Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31));
  timers.set(id, () => callback(...values));
  return id;
}

/** @param {number} id */
function clearTimeout(id) {
  if (timers.delete(id)) host.clearTimer(id);
}

/** @param {unknown} error */
const fail = (error) => host.fail(show(error), stackOf(error));

/** @type {Entries} */
const entries = {
  start(script, argsText) {
    const globals = scope(argsText, false, "");
    Object.assign(globalThis, globals, { budget, setTimeout, clearTimeout });
    script(globals)()
      .then((value) => host.finish(stringify(value) ?? "null"))
      .catch(fail);
  },
  settle(id, result, problem) {
    const { resolve, reject, error } = /** @type {Waiter} */ (waiting.get(id));
    waiting.delete(id);
    if (problem) reject(Object.assign(error, { message: problem }));
    else resolve(parse(result));
  },
  wake(id) {
    const callback = /** @type {() => void} */ (timers.get(id));
    timers.delete(id);
    try {
      callback();
    } catch (error) {
      fail(error);
    }
  },
  refusal(message) {
    const error = new Error(message);
    refusals.add(error);
    return error;
  },
};
Object.assign(host.entries, entries);
