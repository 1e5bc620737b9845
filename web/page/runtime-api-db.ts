// The page's side of a collection. The viewer only says which documents
// changed; a subscription reads them as any list would.

import { ask, on } from "./runtime-calls";

const UPDATE_TRIES = 12;
const RETRY_MS = 1000;
/** The most ids that one list can name. */
const MAX_IDS = 64;

const codeOf = (error: unknown) => (error as Offprint.Failure).code;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

let lastTime = 0;

function newID(): string {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const [random = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  return lastTime.toString(36).padStart(9, "0") + random.toString(36).padStart(13, "0");
}

export function collection<T>(name: string): Offprint.Collection<T> {
  const call = <Out>(method: string, input?: object) => ask<Out>(`db.${method}`, { ...input, collection: name });
  const self: Offprint.Collection<T> = {
    get: async (id) => (await call<Offprint.Page<Offprint.Document<T>>>("list", { ids: [id] })).items[0] ?? null,
    // As text, so that toJSON applies and a framework's proxies can cross to the viewer.
    set: async (id, data, condition) => call("set", { ...condition, id, json: JSON.stringify(data) }),
    add: (data) => self.set(newID(), data, { ifRevision: 0 }),
    async update(id, change) {
      for (let tries = 1; ; tries++) {
        const current = await self.get(id);
        try {
          return await self.set(id, change(current?.data), { ifRevision: current?.revision ?? 0 });
        } catch (error) {
          if (codeOf(error) !== "conflict" || tries === UPDATE_TRIES) throw error;
          await pause(Math.random() * 10 * tries ** 2);
        }
      }
    },
    delete: (id, condition) => call("delete", { ...condition, id }).then(() => {}),
    list: (options) => call("list", { ...options, where: { ...options?.where } }),
    subscribe: (listener, options = {}) => subscribe(name, listener, options),
  };
  return self;
}

function subscribe<T>(
  collection: string,
  ...[listener, { where, onError = reportError } = {}]: Parameters<Offprint.Collection<T>["subscribe"]>
): () => void {
  const known = new Map<string, Offprint.Document<T>>();
  /** The ids to read again. "" stands for all of them. */
  const stale = new Set([""]);
  let [first, busy, stopped] = [true, false, false];

  async function read(ids?: string[]) {
    const found = new Map<string, Offprint.Document<T>>();
    let cursor = "";
    do {
      const input = { collection, where: { ...where }, ids, cursor, limit: 1000 };
      const page = await ask<Offprint.Page<Offprint.Document<T>>>("db.list", input);
      for (const document of page.items) found.set(document.id, document);
      cursor = page.next_cursor;
    } while (cursor && !stopped);
    return found;
  }

  async function refresh() {
    // Reading everything is the cheaper once it takes fewer requests.
    const everything = stale.has("") || stale.size / MAX_IDS > 1 + known.size / 1000;
    const ids = everything ? undefined : [...stale].slice(0, MAX_IDS);
    for (const id of ids ?? [...stale]) stale.delete(id);
    const found = await read(ids);
    const changed = [...found.values()].filter(({ id, revision }) => known.get(id)?.revision !== revision);
    const removed = (ids ?? [...known.keys()]).filter((id) => !found.has(id) && known.delete(id));
    for (const document of changed) known.set(document.id, document);
    if (stopped || !(first || changed.length || removed.length)) return;
    first = false;
    const documents = [...known.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    // What the listener throws is the page's own error, and must not end the subscription.
    queueMicrotask(() => listener(documents, { changed, removed }));
  }

  // One read at a time: a change during it marks its document again, so none is missed and a burst takes few reads.
  async function catchUp() {
    if (busy) return;
    busy = true;
    while (stale.size && !stopped) {
      await refresh().catch((error) => {
        stale.add("");
        if (["unreachable", "failed", "internal", "too_fast"].includes(codeOf(error))) return pause(RETRY_MS);
        stop();
        return onError(error);
      });
    }
    busy = false;
  }

  const unlisten = on<string>(`db:${collection}`, (id) => {
    stale.add(id);
    catchUp();
  });
  function stop() {
    stopped = true;
    unlisten();
  }
  catchUp();
  return stop;
}
