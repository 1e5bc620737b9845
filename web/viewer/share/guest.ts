// The name of someone who came by a secret link.

import { type Actor, call } from "../api";
import { boot } from "../boot";
import { dialog } from "../ui/dialog";
import { h } from "../ui/dom";

declare module "../api" {
  interface Operations {
    "guests.name": [{ name: string }, Actor["user"]];
  }
}

/** artifact.UnnamedGuest. */
const UNNAMED = "Guest";

function askName(): Promise<string> {
  return new Promise((resolve) => {
    const field = h("input", { maxlength: 60, autocomplete: "name", "aria-label": "Your name" });
    const go = h(
      "button",
      { class: "button primary", disabled: true, onclick: () => resolve(field.value) },
      "Continue",
    );
    field.addEventListener("input", () => go.toggleAttribute("disabled", !field.value.trim()));
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      go.click();
    });
    const text = h("p", {}, "Others will see it beside what you write, marked as a guest’s.");
    dialog("What is your name?", [text, field], go).addEventListener("close", () => resolve(""));
    field.focus();
  });
}

let asking: Promise<boolean> | undefined;

async function chooseName(): Promise<boolean> {
  const name = await askName();
  if (name) boot.user = (await call("guests.name", { name })).name;
  return Boolean(name);
}

/** Asks a guest for their name, once, before their first change. False means that they declined. */
export async function ensureName(): Promise<boolean> {
  if (!boot.guest || boot.user !== UNNAMED) return true;
  asking ??= chooseName().finally(() => {
    asking = undefined;
  });
  return asking;
}
