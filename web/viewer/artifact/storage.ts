// A single-host frame has no storage of its own, so the viewer keeps it. As on
// an origin of its own, each fixed version has storage apart from the latest's.
// `readFromPage` has already bounded the size of what arrives.

import { frameName, type StorageArea, type StoredItems } from "../../protocol";
import { setNotice } from "../ui/notice";

function area(name: StorageArea): Storage {
  return name === "local" ? localStorage : sessionStorage;
}

/** A browser may refuse storage altogether, which is the same as holding nothing. */
export function recall<T>(name: StorageArea, key: string): T | undefined {
  try {
    return JSON.parse(area(name).getItem(key) ?? "");
  } catch {
    return undefined;
  }
}

/** Reports whether there was room. */
export function keep(name: StorageArea, key: string, value: unknown): boolean {
  try {
    area(name).setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The name that hands a frame what its page stored before. */
export function storedName(id: string, version: number): string {
  const items = (name: StorageArea) => recall<StoredItems>(name, `${id}:page:${version}`) ?? [];
  return frameName({ local: items("local"), session: items("session") });
}

export function store(id: string, version: number, name: StorageArea, items: StoredItems) {
  const text = ["This browser has no room to keep what the page stored. It will be lost on reload."];
  const kept = keep(name, `${id}:page:${version}`, items);
  setNotice(`storage-${name}`, kept ? undefined : { icon: "info", tone: "warning", text, dismissible: true });
}

export function forgetStorage(id: string) {
  try {
    for (const storage of [localStorage, sessionStorage]) {
      for (const key of Object.keys(storage)) if (key.startsWith(`${id}:`)) storage.removeItem(key);
    }
  } catch {
    // Storage is refused, so nothing was kept.
  }
}
