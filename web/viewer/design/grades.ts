// A proposal's changes and where each stands. A grade shows at once, and is taken back if the server refuses it.

import { call } from "../api";
import { boot } from "../boot";
import { attempt } from "../ui/toast";
import type { Change, Grade, Review } from "./model";

/** The most that one call grades. */
const BATCH = 1000;
const ORDER: Change["kind"][] = ["broken", "changed", "removed", "added"];

export type State = "waiting" | "accepted" | "rejected" | "added" | "broken" | "skipped";

export function needsGrade({ kind, accepted }: Change): boolean {
  return (kind === "changed" || kind === "removed") && !accepted;
}

export class Grades {
  review: Review;
  /** Those that hold a sync back come first. */
  readonly changes: Change[];
  private readonly artifact: string;
  private readonly changed: () => void;
  private saved = new Map<string, Grade | null | undefined>();
  private readonly unsaved = new Map<string, Grade>();
  /** Reads and writes go in order, so that no older answer replaces a newer one. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(artifact: string, review: Review, changed: () => void) {
    this.artifact = artifact;
    this.review = review;
    this.changed = changed;
    this.changes = [...(review.changes ?? [])].sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
    this.take(review);
    addEventListener("beforeunload", (event) => this.unsaved.size > 0 && event.preventDefault());
  }

  of({ id }: Change): Grade | undefined {
    return this.unsaved.get(id) ?? this.saved.get(id) ?? undefined;
  }

  state(change: Change): State {
    if (change.kind === "broken") return change.accepted ? "skipped" : "broken";
    if (change.kind === "added") return "added";
    const accepted = change.accepted || this.of(change)?.accepted;
    return accepted === undefined ? "waiting" : accepted ? "accepted" : "rejected";
  }

  where(state: State): Change[] {
    return this.changes.filter((change) => this.state(change) === state);
  }

  async refresh() {
    const { artifact, review } = this;
    await this.inTurn(async () => this.take(await call("design.review", { artifact, proposal: review.proposal })));
    this.changed();
  }

  async set(changes: Change[], accept: boolean, note: string) {
    const actor = { user: { id: "", name: boot.user } };
    const grade = { accepted: accept, note, actor, created_at: new Date().toISOString() };
    for (const { id } of changes) this.unsaved.set(id, grade);
    this.changed();
    await attempt(() => this.inTurn(() => this.save(changes, accept, note)));
    for (const { id } of changes) if (this.unsaved.get(id) === grade) this.unsaved.delete(id);
    this.changed();
  }

  private async save(changes: Change[], accept: boolean, note: string) {
    for (let start = 0; start < changes.length; start += BATCH) {
      const batch = changes.slice(start, start + BATCH);
      const subjects = batch.map((change) => change.subject);
      const { grades } = await call("grades.set", { artifact: this.artifact, subjects, accept, note });
      for (const [i, { id }] of batch.entries()) this.saved.set(id, grades[i]);
    }
  }

  private take(review: Review) {
    this.review = review;
    this.saved = new Map(review.changes?.map(({ id }, i) => [id, review.grades?.[i]]));
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => undefined);
    return done;
  }
}
