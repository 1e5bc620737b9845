// The review of a proposal, where its changes are graded.

import { call, may } from "../api";
import { follow } from "../artifact/follow";
import { addControls } from "../artifact/toolbar";
import type { DesignData } from "../boot";
import { confirm } from "../ui/dialog";
import { byId, fill, h } from "../ui/dom";
import { count } from "../ui/format";
import { icon } from "../ui/icons";
import { menuItem } from "../ui/menu";
import { copy, message } from "../ui/message";
import { attempt } from "../ui/toast";
import { artifactURL } from "../urls";
import { Grades, needsGrade } from "./grades";
import { Live } from "./live";
import type { Change } from "./model";
import { shortcuts } from "./parts";
import { anchor, galleryURL, Project } from "./project";
import { Detail } from "./review-detail";
import { ChangeList } from "./review-list";
import { noticeNewer, noticeOutcome, showKeys } from "./review-notices";

/** Adds the bar's controls, and returns the place for where the proposal comes from. */
function bar(state: DesignData, copySummary: () => unknown): HTMLElement {
  const { id, url, title } = state.artifact;
  const source = h("span", { class: "source-of" });
  document.title = `Proposal ${state.proposal} · ${title} · Offprint`;
  addControls(url, {
    picker: source,
    tabs: [h("a", { href: "", "aria-current": "page" }, "Review"), h("a", { href: galleryURL(state) }, "Gallery")],
    more: () => [
      menuItem({ icon: "copy", run: copySummary }, "Copy summary as Markdown"),
      menuItem({ icon: "info", run: showKeys }, "Keyboard shortcuts"),
      menuItem({ icon: "branch", href: artifactURL(id, { query: { view: "proposals" } }) }, "All proposals"),
      menuItem({ icon: "grid", href: artifactURL(id) }, "Latest version"),
    ],
  });
  return source;
}

/** Draws the changes and takes the keys. Returns the function that brings it in line with the grades. */
function desk(state: DesignData, grades: Grades, first: Change): () => void {
  const { changes } = grades;
  const mayGrade = may(state.artifact.role, "editor");
  let current = first;

  function select(change: Change | undefined) {
    if (!change) return;
    current = change;
    list.mark(change);
    detail.show(change);
    detail.update(grades);
    history.replaceState(null, "", `#${encodeURIComponent(change.id)}`);
  }

  function step(by: number) {
    select(changes[changes.indexOf(current) + by]);
  }

  function grade(accept: boolean) {
    if (!mayGrade || !needsGrade(current)) return;
    grades.set([current], accept, detail.note.value.trim());
    detail.note.value = "";
    const at = changes.indexOf(current);
    select([...changes.slice(at), ...changes.slice(0, at)].find((change) => grades.state(change) === "waiting"));
  }

  async function acceptAll() {
    const asked = grades.where("waiting");
    if (!mayGrade || !asked.length) return;
    const text = "This accepts every change that has no grade yet. Rejected ones stay rejected.";
    if (!(await confirm(`Accept ${count(asked.length, "change")}?`, text, "Accept all", "primary"))) return;
    // Someone else may have rejected one meanwhile.
    await grades.set(grades.where("waiting"), true, "");
  }

  const list = new ChangeList(grades, select, mayGrade ? acceptAll : undefined);
  const project = new Project(state.artifact.id, 0, state.proposal);
  const detail = new Detail(project, new Live(state), { step, grade: mayGrade ? grade : undefined });
  byId("view").append(h("div", { class: "design review" }, list.element, detail.element));

  const keys: Record<string, () => unknown> = {
    a: () => grade(true),
    r: () => grade(false),
    n: () => detail.note.focus(),
    l: () => detail.liveButton.click(),
    z: () => detail.zoomButton.click(),
    "?": showKeys,
  };
  for (const [i, button] of detail.modes.querySelectorAll("button").entries()) keys[i + 1] = () => button.click();
  shortcuts((pressed, { shiftKey, repeat, target }) => {
    const stage = (target as Element).closest(".stage");
    const scrolls = stage && (stage.scrollHeight > stage.clientHeight || stage.scrollWidth > stage.clientWidth);
    if (scrolls && pressed.startsWith("Arrow")) return undefined;
    const key = pressed.toLowerCase();
    if (["j", "arrowdown", "arrowright"].includes(key)) return () => step(1);
    if (["k", "arrowup", "arrowleft"].includes(key)) return () => step(-1);
    // A key held down must not grade what nobody has looked at.
    if (repeat) return undefined;
    return key === "a" && shiftKey ? acceptAll : keys[key];
  });

  list.update();
  const linked = () => changes.find((change) => change.id === anchor());
  addEventListener("hashchange", () => select(linked()));
  select(linked() ?? grades.where("waiting")[0] ?? first);
  return () => {
    list.update();
    detail.update(grades);
    noticeOutcome(grades);
  };
}

export async function showReview(state: DesignData) {
  const { artifact, proposal } = state;
  const source = bar(state, async () => {
    await grades.refresh();
    await copy(grades.review.summary, "Summary copied");
  });
  const review = await call("design.review", { artifact: artifact.id, proposal });
  fill(
    source,
    h("b", {}, `Proposal ${proposal}`),
    review.branch && h("code", { title: review.commit }, icon("branch"), h("bdi", {}, review.branch)),
    review.base > 0 &&
      h("a", { href: artifactURL(artifact.id, { version: review.base }) }, `against version ${review.base}`),
  );

  const grades: Grades = new Grades(artifact.id, review, () => redraw?.());
  const [first] = grades.changes;
  const redraw = first && desk(state, grades, first);
  redraw?.();
  if (!first) {
    const browse = h("a", { class: "button", href: galleryURL(state) }, "Browse the proposal");
    byId("view").append(message("No preview looks different", "There is nothing to grade.", browse));
  }

  attempt(() => noticeNewer(artifact.id, review));
  follow(artifact, ["grade", "proposal"], async () => {
    await Promise.all([grades.refresh(), noticeNewer(artifact.id, review)]);
  });
}
