// What a design project stores, as package design declares it. All of it is a repo's own text.

import type { Actor } from "../api";

export interface Look {
  pixels?: string;
  key?: string;
}

export interface Image extends Look {
  path: string;
  width: number;
  height: number;
}

export interface Problem {
  message: string;
  file?: string;
  line?: number;
}

export interface Shot {
  id: string;
  name: string;
  variant?: string;
  status: "ok" | "error" | "blank" | "needs_preview";
  problem?: Problem;
  live?: string;
  /** The viewport's. */
  width?: number;
  dark?: boolean;
  image?: Image;
}

export interface Component {
  name: string;
  title: string;
  description?: string;
  shots: Shot[];
}

export interface Prop {
  name: string;
  type: string;
  required: boolean;
  default?: string;
  description?: string;
  deprecated?: boolean;
}

export interface Doc {
  props: Prop[] | null;
  extends?: string;
}

export interface Token {
  name: string;
  value: string;
  kind: string;
  themes?: Record<string, string>;
}

export interface Subject {
  id: string;
  before: Look;
  after: Look;
}

export interface Change {
  id: string;
  component: string;
  name: string;
  kind: "added" | "changed" | "removed" | "broken";
  before?: Image;
  after?: Image;
  problem?: Problem;
  subject: Subject;
  accepted?: boolean;
}

export interface Grade {
  accepted: boolean;
  note?: string;
  actor: Actor;
  created_at: string;
}

export interface Proposal {
  proposal: number;
  commit?: string;
  branch?: string;
  default?: boolean;
  actor: Actor;
  created_at: string;
}

export interface Review extends Proposal {
  base: number;
  changes: Change[] | null;
  /** One for each change. */
  grades: (Grade | null)[] | null;
  summary: string;
}

/** Pixels differ between machines and keys between builds, so either being equal is enough. */
export function sameLook(a: Look, b: Look): boolean {
  return Boolean((a.pixels && a.pixels === b.pixels) || (a.key && a.key === b.key));
}

/** Splits a title such as "Forms/Button" into its group and its last part. */
export function place({ title, name }: Component): { group: string; label: string } {
  const parts = (title || name).split("/");
  return { label: parts.pop() || name, group: parts.join(" / ") };
}

/** One shot for each of a component's previews: that of the variant, or else its first. */
export function previews({ shots }: Component, variant = ""): Shot[] {
  const chosen = new Map<string, Shot>();
  for (const shot of shots) {
    if (!chosen.has(previewID(shot)) || (shot.variant ?? "") === variant) chosen.set(previewID(shot), shot);
  }
  return [...chosen.values()];
}

export function previewID({ id, variant }: Shot): string {
  return variant ? id.slice(0, -variant.length - 1) : id;
}

/** Gathers items by a key, in the order in which the keys first appear. */
export function grouped<T>(items: T[], key: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    if (!groups.get(key(item))?.push(item)) groups.set(key(item), [item]);
  }
  return [...groups];
}

/** Returns a test for text that holds every word of the query, whatever its case and accents. */
export function matcher(query: string): (text: string) => boolean {
  const fold = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = fold(query).split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => fold(text).includes(word));
}
