// An opaque origin has no storage, and throws at any mention of it. This stands
// in: the frame's name carries the items from page to page, and the viewer keeps them.

import { frameName, readFrameName, STORAGE_QUOTA, type StorageArea, type StoredItems } from "../protocol";
import { send } from "./runtime-bridge";

export function provideStorage(): void {
  const stored = readFrameName(window.name);
  const setName = Object.getOwnPropertyDescriptor(window, "name")?.set?.bind(window);
  // A page's own `var name` must not wipe what is stored.
  define(window, "name", "");

  for (const area of ["local", "session"] satisfies StorageArea[]) {
    const save = (items: StoredItems) => {
      stored[area] = items;
      setName?.(frameName(stored));
      send({ type: "storage", area, items });
    };
    define(window, `${area}Storage`, createStorage(stored[area], save));
  }
  // As in a browser with cookies turned off.
  Object.defineProperty(document, "cookie", { get: () => "", set() {}, configurable: true });
}

function define(target: object, name: string, value: unknown): void {
  Object.defineProperty(target, name, { value, writable: true, enumerable: true, configurable: true });
}

function createStorage(initial: StoredItems, save: (items: StoredItems) => void): Storage {
  const items = new Map(initial);
  const weigh = (key: string, value: string | undefined) => (value === undefined ? 0 : key.length + value.length);
  let used = initial.reduce((sum, [key, value]) => sum + weigh(key, value), 0);
  let saving = false;

  function put(key: string, value?: string): true {
    const next = used - weigh(key, items.get(key)) + weigh(key, value);
    if (next > STORAGE_QUOTA) throw new DOMException(`Storing "${key}" exceeds the quota.`, "QuotaExceededError");
    used = next;
    if (value === undefined) items.delete(key);
    else items.set(key, value);
    if (!saving) {
      saving = true;
      queueMicrotask(() => {
        saving = false;
        save([...items]);
      });
    }
    return true;
  }

  const methods: Storage = {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(String(key)) ?? null,
    setItem: (key, value) => void put(String(key), String(value)),
    removeItem: (key) => void put(String(key)),
    clear() {
      for (const key of items.keys()) put(key);
    },
  };
  Object.setPrototypeOf(methods, Storage.prototype);

  // Items are also properties: `localStorage.theme`, `Object.keys(localStorage)`.
  return new Proxy(Object.create(methods), {
    get: (target, key) => (key in target ? target[key] : items.get(String(key))),
    set: (_, key, value) => put(String(key), String(value)),
    has: (target, key) => key in target || items.has(String(key)),
    deleteProperty: (_, key) => put(String(key)),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor: (_, key) =>
      items.has(String(key))
        ? { value: items.get(String(key)), writable: true, enumerable: true, configurable: true }
        : undefined,
  });
}
