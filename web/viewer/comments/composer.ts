// The box in which a comment is written.

import { ensureName } from "../share/guest";
import { h } from "../ui/dom";
import { describe } from "../ui/toast";

export class Composer {
  readonly element: HTMLElement;
  readonly field: HTMLTextAreaElement;

  /** The text stays until `send` has succeeded. `done` follows that, or giving up. */
  constructor(label: string, verb: string, send: (text: string) => Promise<unknown>, done: () => void) {
    const field = h("textarea", { "aria-label": label, placeholder: `${label}…`, rows: 1 });
    const problem = h("p", { class: "comments-problem", role: "alert" });
    const button = h("button", { class: "button primary", onclick: submit }, verb);
    function finish() {
      field.value = problem.textContent = "";
      field.blur();
      done();
    }
    async function submit() {
      if (button.disabled || !field.value.trim()) return field.focus();
      button.disabled = field.readOnly = true;
      try {
        if (!(await ensureName())) return;
        await send(field.value);
        finish();
      } catch (error) {
        problem.textContent = describe(error);
      } finally {
        button.disabled = field.readOnly = false;
      }
    }
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) submit();
      if (event.key === "Escape" && !field.value) finish();
    });
    const cancel = h("button", { class: "button quiet", onclick: finish }, "Cancel");
    this.field = field;
    this.element = h(
      "div",
      { class: "comments-composer" },
      field,
      problem,
      h("div", { class: "actions" }, cancel, button),
    );
  }
}
