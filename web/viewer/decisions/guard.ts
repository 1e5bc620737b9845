// A page can ask for the panel at a moment of its choosing, such as just before a click that is meant
// for something else. So the controls do nothing until they have stood still, unclicked, for a while.

const HOLD_MS = 600;

export class Guard {
  private readonly root: HTMLElement;
  private timer?: number;

  constructor(root: HTMLElement) {
    this.root = root;
    // However long a run of clicks lasts, none of them counts.
    root.addEventListener("pointerdown", () => this.timer !== undefined && this.hold(), { capture: true });
  }

  /** Call it whenever the controls have appeared or moved. */
  hold() {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.set(false), HOLD_MS);
    this.set(true);
  }

  private set(held: boolean) {
    if (!held) this.timer = undefined;
    for (const control of this.root.querySelectorAll("input, button")) control.toggleAttribute("disabled", held);
  }
}
