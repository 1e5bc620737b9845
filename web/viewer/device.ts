// The script of the screen where a person approves a command's login.

import { showAccount } from "./account";
import type { LoginRequest } from "./accounts/operations";
import { button } from "./accounts/parts";
import { call } from "./api";
import { boot } from "./boot";
import { byId, type Child, fill, h } from "./ui/dom";
import { time } from "./ui/format";
import { describe } from "./ui/toast";
import { parameter } from "./urls";

function show(heading: string, ...body: Child[]) {
  const title = h("h1", { tabindex: -1 }, heading);
  fill(byId("view"), h("section", { class: "message device" }, title, ...body));
  (document.querySelector("input") ?? title).focus();
}

function askForCode(problem: string) {
  const code = h("input", { "aria-label": "Code", placeholder: "XXXX-XXXX", maxlength: 20, autocomplete: "off" });
  function onsubmit(event: Event) {
    event.preventDefault();
    lookUp(code.value);
  }
  show(
    "Enter the code",
    h("p", { role: "alert" }, problem || "It is in the terminal where you ran the login command."),
    h("form", { onsubmit }, code, h("button", { class: "button primary" }, "Continue")),
  );
}

function askForAnswer({ user_code, client, agent, created_at }: LoginRequest) {
  async function answer(approve: boolean) {
    await call("login.answer", { user_code, approve });
    if (approve) show("Approved", h("p", {}, "Your terminal is logged in. You can close this tab."));
    else show("Denied", h("p", {}, "It was given nothing. You can close this tab."));
  }
  const deny = button("Deny", () => answer(false));
  const approve = button("Approve", () => answer(true), "primary");
  show(
    "Approve this login?",
    h("code", { class: "device-code" }, user_code),
    h(
      "p",
      {},
      "A program that calls itself ",
      h("b", {}, h("bdi", {}, client)),
      " asked ",
      time(created_at),
      agent ? " to act as an agent of " : " to act as ",
      h("b", {}, h("bdi", {}, boot.user)),
      ", with all of your access.",
    ),
    h("p", {}, "Approve only if you started this yourself, and your terminal shows the same code."),
    h("div", { class: "actions" }, deny, approve),
  );
}

function lookUp(user_code: string) {
  if (!user_code) return askForCode("");
  call("login.get", { user_code }).then(askForAnswer, (error) => askForCode(describe(error)));
}

addEventListener("DOMContentLoaded", () => {
  lookUp(parameter("code"));
  showAccount();
});
