// The types of `window.offprint`. Every Offprint server has this file at /offprint.d.ts.

declare namespace Offprint {
  /** A member is there only if the page declares its capability. */
  interface API {
    /** Who is looking. Comes with any of db, assets, data and decisions. */
    user(): Promise<Viewer>;
    db: Database;
    downloads: Downloads;
    assets: Assets;
    data(): Promise<PageData>;
    decisions: Decisions;
  }

  /** What every refusal rejects with. */
  interface Failure extends Error {
    /** Such as not_allowed, not_signed_in, conflict, invalid, limit, too_fast or unreachable. */
    code: string;
  }

  interface Person {
    id: string;
    name: string;
  }

  /** `id` and `name` are empty for someone who is signed out. */
  interface Viewer extends Person {
    role: "viewer" | "commenter" | "editor" | "owner";
  }

  interface Paging {
    cursor?: string;
    /** 100 if unset, and at most 1,000. */
    limit?: number;
  }

  interface Page<T> {
    items: T[];
    /** Empty on the last page. */
    next_cursor: string;
  }

  interface Document<T = unknown> {
    id: string;
    revision: number;
    data: T;
    /** Who made it, as the server knows them. */
    author: Person;
    created_at: string;
    updated_at: string;
    /** Who wrote to it last: its author, or an editor. */
    updated_by: Person;
  }

  interface Filter {
    /** Top-level fields, and what each must equal. */
    where?: Record<string, string | number | boolean | null>;
  }

  interface Condition {
    /** Reject with the code conflict unless this is the document's revision. 0: unless it is new. */
    ifRevision?: number;
  }

  interface Changes<T> {
    /** New or altered since the last call. In the first call, all of them. */
    changed: Document<T>[];
    /** The ids that were deleted, or no longer match. */
    removed: string[];
  }

  interface Database {
    collection<T = unknown>(name: string): Collection<T>;
  }

  interface Collection<T> {
    get(id: string): Promise<Document<T> | null>;
    set(id: string, data: T, condition?: Condition): Promise<Document<T>>;
    /** Makes a document under a new id, which sorts by time. */
    add(data: T): Promise<Document<T>>;
    /** Sets what `change` returns, and calls it again if someone else wrote meanwhile. */
    update(id: string, change: (data: T | undefined) => T): Promise<Document<T>>;
    delete(id: string, condition?: Condition): Promise<void>;
    list(options?: Filter & Paging): Promise<Page<Document<T>>>;
    /** Calls `listener` with every document in the order of their ids, now and after changes. Returns a way to stop. */
    subscribe(
      listener: (documents: Document<T>[], changes: Changes<T>) => void,
      options?: Filter & { onError?(error: Failure): void },
    ): () => void;
  }

  interface Downloads {
    /** Asks the person, and resolves to whether they saved the file. */
    save(name: string, data: string | Blob | BufferSource): Promise<boolean>;
  }

  interface Asset {
    id: string;
    name: string;
    /** An address that this page can load. */
    url: string;
    size: number;
    mime: string;
    sha256: string;
  }

  interface Assets {
    list(options?: Paging): Promise<Page<Asset>>;
    upload(file: Blob, name?: string): Promise<Asset>;
    url(id: string): string;
  }

  interface PageData {
    version: number;
    items: { schema: string; file: string; line: number; data: unknown }[];
    invalid: { file: string; line: number; reason: string }[];
  }

  interface Decision {
    id: string;
    question: string;
    options: { id: string; label: string; description?: string }[];
    multiple: boolean;
    status: "open" | "resolved";
    answer: { choices: string[]; note: string; by: Person; at: string; version: number } | null;
  }

  interface Decisions {
    list(): Promise<Decision[]>;
    /** Returns a way to stop. */
    onChange(listener: (decisions: Decision[]) => void): () => void;
  }
}

/** Undefined in a page that declares no capability. */
declare var offprint: Offprint.API;
