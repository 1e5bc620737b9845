// One change of a review: its images, its live preview, and the controls that grade it.

import { type Child, fill, h } from "../ui/dom";
import { time, who } from "../ui/format";
import { icon } from "../ui/icons";
import { compare, MODES, type Mode, single } from "./compare";
import { type Grades, needsGrade } from "./grades";
import type { Live } from "./live";
import type { Change, Shot } from "./model";
import { choice, later, problemBox } from "./parts";
import type { Project } from "./project";

interface Actions {
  step(by: number): void;
  /** Unset for a reader who may not grade. */
  grade?(accept: boolean): void;
}

function toggle(name: string, key: string, changed: () => void): HTMLButtonElement {
  const button = h("button", { class: "button quiet", "aria-pressed": "false", "aria-keyshortcuts": key }, name);
  button.addEventListener("click", () => {
    button.ariaPressed = String(button.ariaPressed !== "true");
    changed();
  });
  return button;
}

export class Detail {
  readonly element: HTMLElement;
  readonly note = h("input", { placeholder: "Add a note", "aria-label": "Note for the grade", maxlength: 2000 });
  readonly liveButton = toggle("Live", "L", () => this.draw());
  readonly zoomButton = toggle("Zoom", "Z", () => this.stage.classList.toggle("zoomed"));
  readonly modes = choice("Compare", MODES, "both", (mode) => {
    this.mode = mode;
    this.liveButton.ariaPressed = "false";
    this.draw();
  });
  private readonly title = h("h2", { "aria-live": "polite" });
  private readonly stage = h("div", { class: "stage", tabindex: 0, role: "group", "aria-label": "The change" });
  private readonly standing = h("p", { class: "standing" });
  private readonly controls = h("div", { class: "grading" });
  private readonly project: Project;
  private readonly live: Live;
  private mode: Mode = "both";
  private change?: Change;
  private shots?: Promise<Shot[]>;

  constructor(project: Project, live: Live, { step, grade }: Actions) {
    this.project = project;
    this.live = live;
    const stepper = (name: string, by: number) =>
      h(
        "button",
        { class: "button square", "aria-label": name, "data-step": by, onclick: () => step(by) },
        icon("chevron"),
      );
    const verb = (name: string, key: string, accept: boolean) =>
      h(
        "button",
        {
          class: accept ? "button primary accept" : "button reject",
          "aria-keyshortcuts": key,
          onclick: () => grade?.(accept),
        },
        name,
        h("kbd", { "aria-hidden": "true" }, key),
      );
    if (grade) fill(this.controls, this.note, verb("Reject", "R", false), verb("Accept", "A", true));
    // Leaving the field gives the keys back to grading.
    this.note.addEventListener(
      "keydown",
      ({ key }) => (key === "Enter" || key === "Escape") && this.stage.focus({ focusVisible: false }),
    );
    const steps = h("div", { class: "actions" }, stepper("Previous change", -1), stepper("Next change", 1));
    this.element = h(
      "div",
      { class: "detail" },
      h(
        "div",
        { class: "detail-head" },
        this.title,
        this.modes,
        h("div", { class: "actions" }, this.zoomButton, this.liveButton),
      ),
      this.stage,
      h("div", { class: "detail-foot" }, steps, this.standing, this.controls),
    );
  }

  show(change: Change) {
    this.change = change;
    this.note.value = "";
    const badge = h("span", { class: "badge", "data-state": change.kind }, change.kind);
    fill(this.title, h("span", {}, h("bdi", {}, change.component), " / ", h("bdi", {}, change.name)), badge);
    this.modes.hidden = !(change.before && change.after);
    this.liveButton.disabled = change.kind === "removed";
    this.controls.hidden = !needsGrade(change);
    this.draw();
  }

  /** Says who graded the change, or why nobody needs to. */
  update(grades: Grades) {
    if (!this.change) return;
    const state = grades.state(this.change);
    const grade = needsGrade(this.change) && grades.of(this.change);
    this.standing.dataset.state = state;
    if (grade) {
      const by = [h("b", {}, state), " by ", h("bdi", {}, who(grade.actor)), ", ", time(grade.created_at)];
      return fill(this.standing, ...by, grade.note && h("q", {}, grade.note));
    }
    const words = {
      waiting: "Waiting for a grade",
      accepted: "Accepted by the sync",
      rejected: "",
      added: "A new preview needs no grade.",
      broken: "This blocks the sync until it is fixed, or recorded with --skip-broken.",
      skipped: "The sync recorded this as known to be broken.",
    };
    fill(this.standing, words[state]);
  }

  private draw() {
    const { change } = this;
    if (!change) return;
    const live = this.liveButton.ariaPressed === "true" && !this.liveButton.disabled;
    fill(
      this.stage,
      later(() => (live ? this.preview(change) : this.images(change))),
    );
  }

  private async images({ kind, before, after, problem }: Change): Promise<Child[]> {
    const { project } = this;
    if (kind !== "broken" && before && after) return compare(project, before, after, this.mode);
    return [
      before && (await single(project, before, kind === "removed" ? "Removed" : "Before")),
      kind === "broken" ? problemBox("Does not render", problem) : after && (await single(project, after, "New")),
      kind !== "broken" && !before && !after && h("p", { class: "remark" }, "This preview has no screenshot."),
    ];
  }

  private async preview({ id }: Change): Promise<Child[]> {
    this.shots ??= this.project.components().then((components) => components.flatMap(({ shots }) => shots));
    const shots = await this.shots.catch((error) => {
      this.shots = undefined;
      throw error;
    });
    const shot = shots.find((shot) => shot.id === id);
    return [shot?.live ? this.live.preview(shot) : h("p", { class: "remark" }, "This preview did not build.")];
  }
}
