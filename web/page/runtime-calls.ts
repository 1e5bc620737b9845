// Calls from the page to the viewer, and topics that the viewer announces.

import { listen, send, shown } from "./runtime-bridge";

const waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
const topics = new Map<string, Set<(payload: never) => void>>();
// A late answer meant for the document before this one must match no call of this one's.
let lastID = Math.floor(Math.random() * 2 ** 40);

/** Asks the viewer. A refusal rejects with an Error that has the failure's `code`. */
export function ask<T>(method: string, input: unknown = {}): Promise<T> {
  return new Promise((resolve, reject) => {
    if (!shown)
      throw Object.assign(new Error("Only the page in the viewer's frame can do this."), { code: "not_allowed" });
    send({ type: "call", id: ++lastID, method, input });
    waiting.set(lastID, { resolve, reject });
  });
}

/** Returns a function that stops listening. */
export function on<T>(topic: string, listener: (payload: T) => void): () => void {
  const listeners = topics.get(topic) ?? new Set();
  topics.set(topic, listeners.add(listener));
  return () => void listeners.delete(listener);
}

listen((message) => {
  if (message.type === "emit")
    for (const listener of topics.get(message.topic) ?? []) listener(message.payload as never);
  if (message.type !== "result") return;
  const call = waiting.get(message.id);
  waiting.delete(message.id);
  if (message.code) call?.reject(Object.assign(new Error(String(message.value)), { code: message.code }));
  else call?.resolve(message.value);
});
