// What a page's runtime and the viewer say to each other over postMessage.
// The page is untrusted: the viewer checks each message's origin and source,
// and reads it with `readFromPage`, which checks its shape.

/** Matches artifact.RuntimeVersion. */
export const VERSION = 1;

export type StorageArea = "local" | "session";
export type StoredItems = [key: string, value: string][];
export type Stored = Record<StorageArea, StoredItems>;

/**
 * A `path` is a published path: percent-decoded, with no leading slash, and
 * empty for the version's own page. A `hash` is as `location.hash` gives it.
 */
export type FromPage =
  | { type: "ready"; path: string; hash: string; title: string }
  | { type: "location"; path: string; hash: string }
  | { type: "scroll"; x: number; y: number }
  /** The page wants to leave for another site. The viewer asks the person. */
  | { type: "link"; url: string }
  /** `directive` is a CSP directive, or "download". */
  | { type: "blocked"; url: string; directive: string }
  /** The frame is not signed in. */
  | { type: "denied" }
  /** Opaque frames only: all that one storage area now holds. */
  | { type: "storage"; area: StorageArea; items: StoredItems }
  | { type: "call"; id: number; method: string; input: unknown };

export type FromViewer =
  | { type: "restore"; x: number; y: number }
  | { type: "goto"; hash: string }
  /** With a `code` the call failed, and `value` says why. */
  | { type: "result"; id: number; code: string; value: unknown }
  | { type: "emit"; topic: string; payload: unknown };

/** Adds the version that the other side looks for. */
export function envelope<M extends FromPage | FromViewer>(message: M): M & { offprint: number } {
  return { ...message, offprint: VERSION };
}

/** The most that one storage area of an opaque frame holds, in characters of keys and values. */
export const STORAGE_QUOTA = 2 ** 20;

const NAME_PREFIX = "offprint:";

/**
 * The `name` to give an opaque frame before it is put in the document. A name
 * is the only thing that a page can read from its parent before its first script runs.
 */
export function frameName(stored: Stored): string {
  return NAME_PREFIX + JSON.stringify(stored);
}

/** The inverse of `frameName`. Any other name holds nothing. */
export function readFrameName(name: string): Stored {
  try {
    const { local, session } = JSON.parse(name.slice(NAME_PREFIX.length));
    if (isItems(local) && isItems(session)) return { local, session };
  } catch {
    // Not a name of ours.
  }
  return { local: [], session: [] };
}

type Check = (value: unknown) => boolean;
type Shapes<M extends { type: string }> = {
  [T in M["type"]]: Record<Exclude<keyof Extract<M, { type: T }>, "type">, Check>;
};

const isText: Check = (value) => typeof value === "string";
const isAnything: Check = () => true;

function isItems(items: unknown): items is StoredItems {
  return (
    Array.isArray(items) &&
    items.length <= STORAGE_QUOTA &&
    [...items].every((item) => Array.isArray(item) && item.length === 2 && isText(item[0]) && isText(item[1])) &&
    items.reduce((size, [key, value]) => size + key.length + value.length, 0) <= STORAGE_QUOTA
  );
}

function read<M extends { type: string }>(data: unknown, shapes: Shapes<M>): M | undefined {
  const message = Object(data);
  if (message.offprint !== VERSION || !isText(message.type) || !Object.hasOwn(shapes, message.type)) return undefined;
  const fields = Object.entries<Check>(shapes[message.type as M["type"]]);
  return fields.every(([name, check]) => check(message[name])) ? message : undefined;
}

/** Returns an event's data if it is a well-formed message from a page. */
export function readFromPage(data: unknown): FromPage | undefined {
  return read<FromPage>(data, {
    ready: { path: isText, hash: isText, title: isText },
    location: { path: isText, hash: isText },
    scroll: { x: Number.isFinite, y: Number.isFinite },
    link: { url: isText },
    blocked: { url: isText, directive: isText },
    denied: {},
    call: { id: Number.isFinite, method: isText, input: isAnything },
    storage: { area: (area) => area === "local" || area === "session", items: isItems },
  });
}

/** Returns an event's data if it is a well-formed message from the viewer. */
export function readFromViewer(data: unknown): FromViewer | undefined {
  return read<FromViewer>(data, {
    restore: { x: Number.isFinite, y: Number.isFinite },
    goto: { hash: isText },
    result: { id: Number.isFinite, code: isText, value: isAnything },
    emit: { topic: isText, payload: isAnything },
  });
}
