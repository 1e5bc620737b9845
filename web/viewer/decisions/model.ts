// Decisions and page data, with the fields of package api that the viewer reads.

import type { Actor } from "../api";

export interface Wording {
  question: string;
  options: { id: string; label: string; description?: string }[];
  multiple: boolean;
}

export interface Answer {
  seq: number;
  choices: string[];
  note: string;
  by: Actor["user"];
  at: string;
  version: number;
  wording: Wording;
  reopened_by?: Actor;
}

export interface Decision extends Wording {
  id: string;
  status: "open" | "resolved";
  answer: Answer | null;
  history: Answer[];
}

export interface Decisions {
  items: Decision[];
  version: number;
}

type Named = { artifact: string; decision: string };

declare module "../api" {
  interface Operations {
    "decisions.list": [{ artifact: string; version: number }, Decisions];
    "decisions.resolve": [Named & { version: number; choices: string[]; note: string }, Decision];
    "decisions.reopen": [Named & { answer: number }, Decision];
    "data.get": [{ artifact: string; version: number }, unknown];
  }
}
