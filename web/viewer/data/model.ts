// The operations on documents.

import type { List } from "../api";

export interface Collection {
  name: string;
  rule: "" | "editors" | "commenters" | "own";
  documents: number;
  size: number;
}

export type Row = Offprint.Document & { updated_by: { agent?: boolean } };

/** The server checks these, so what a page sent can go as it came. */
type Unchecked<Name extends string> = { artifact: string; collection: string } & Partial<Record<Name, unknown>>;

declare module "../api" {
  interface Operations {
    "db.set": [Unchecked<"id" | "data" | "if_revision">, Row];
    "db.delete": [Unchecked<"id" | "if_revision">, unknown];
    "db.list": [Unchecked<"where" | "ids" | "cursor" | "limit">, List<Row>];
    "db.collections": [{ artifact: string }, List<Collection>];
  }
}
