// What a story has asked of the browser and not yet got. Its clock waits for all of it.

import { intercept, type Realm, watch, whenRead } from "./realm.ts";

/** Resolves when the tasks that are already queued have run. */
function queuedTasks(): Promise<void> {
  const { scheduler } = window as unknown as {
    scheduler: { postTask(task: () => void, options: { priority: string }): Promise<void> };
  };
  return scheduler.postTask(() => {}, { priority: "background" });
}

export class Work {
  /** The story runs code that cannot be followed, so its clock must not outrun the real one. */
  opaque = false;
  readonly #pending = new Set<unknown>();
  #active = false;
  #wake = () => {};

  constructor(win: Realm) {
    this.#followRequests(win);
    this.#followData(win);
    intercept(win.MessagePort.prototype, "postMessage", (call) => {
      this.#active = true;
      return call();
    });
    win.addEventListener("message", () => {
      this.#active = true;
    });
    whenRead<typeof Worker>(win, "Worker", ({ prototype }) => this.#opaqueAfter(prototype, "postMessage"));
  }

  /** Holds the clock until the promise settles. */
  add<T>(promise: Promise<T>): Promise<T> {
    const end = () => {
      this.#pending.delete(promise);
      this.#active = true;
      this.#wake();
    };
    this.#pending.add(promise);
    promise.then(end, end);
    return promise;
  }

  /** Holds the clock until the target fires one of the events. */
  until(target: EventTarget, ...events: string[]): void {
    this.add(
      new Promise((resolve) => {
        for (const event of events) target.addEventListener(event, resolve, { once: true });
      }),
    );
  }

  /** Holds the clock while an image loads. Its events would not come if its source were removed. */
  image(image: HTMLImageElement): void {
    if (image.loading === "lazy") image.loading = "eager";
    if (!image.complete) this.add(image.decode());
  }

  get busy(): boolean {
    return this.#pending.size > 0;
  }

  /** Resolves when the story has nothing to do but wait for a timer, or, with false, has messaged itself for too long. */
  async idle(): Promise<boolean> {
    for (let round = 0; round < 200; round++) {
      while (this.busy) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
      this.#active = false;
      await queuedTasks();
      if (!this.#active && !this.busy) return true;
    }
    return false;
  }

  #promises(owner: object | undefined, ...names: string[]): void {
    for (const name of names) intercept<object, Promise<unknown>>(owner, name, (call) => this.add(call()));
  }

  #opaqueAfter(owner: object, name: string): void {
    intercept(owner, name, (call) => {
      this.opaque = true;
      return call();
    });
  }

  #followRequests(win: Realm): void {
    let followed = false;
    intercept<Realm, Promise<Response>>(win, "fetch", (call) => {
      if (!followed) this.#promises(win.Response.prototype, "arrayBuffer", "blob", "json", "text");
      followed = true;
      return this.add(call());
    });
    whenRead<typeof XMLHttpRequest>(win, "XMLHttpRequest", ({ prototype }) =>
      intercept(prototype, "send", (call, request) => {
        call();
        if (request.readyState !== request.DONE) this.until(request, "loadend");
      }),
    );
    // An image that is in no document, as when an avatar tries its source before showing it.
    watch(win.HTMLImageElement.prototype, "src", "set", (image) => this.image(image));
    this.#promises(win.HTMLImageElement.prototype, "decode");
    whenRead<typeof FontFace>(win, "FontFace", ({ prototype }) => this.#promises(prototype, "load"));
  }

  #followData(win: Realm): void {
    this.#promises(win, "createImageBitmap");
    whenRead<typeof Blob>(win, "Blob", ({ prototype }) => this.#promises(prototype, "arrayBuffer", "text"));
    whenRead<typeof FileReader>(win, "FileReader", ({ prototype }) => {
      for (const name of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
        intercept(prototype, name, (call, reader) => {
          call();
          this.until(reader, "loadend");
        });
      }
    });
    whenRead<Crypto>(win, "crypto", ({ subtle }) => this.#promises(subtle, "digest"));
    whenRead<CacheStorage>(win, "caches", (caches) => this.#opaqueAfter(caches, "open"));
    whenRead<IDBFactory>(win, "indexedDB", (factory) => {
      this.#promises(factory, "databases");
      intercept<IDBFactory, IDBOpenDBRequest>(factory, "open", (call) => {
        const request = call();
        this.until(request, "success", "error", "blocked");
        return request;
      });
      intercept<IDBDatabase, IDBTransaction>(win.IDBDatabase.prototype, "transaction", (call) => {
        const transaction = call();
        this.until(transaction, "complete", "abort");
        return transaction;
      });
    });
  }
}
