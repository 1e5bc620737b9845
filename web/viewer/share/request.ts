// Asking for access from the page that says an artifact was not found.

import { call } from "../api";
import { h } from "../ui/dom";
import { attempt } from "../ui/toast";
import "./operations";

export function offerRequest(artifact: string) {
  const answer = h("p", { role: "status" });
  const onclick = () =>
    attempt(async () => {
      await call("access.request", { artifact });
      button.remove();
      answer.textContent = "If it exists, its owner has been asked. Their answer will reach your inbox.";
    });
  const button = h("button", { class: "button primary share-request", onclick }, "Request access");
  document.querySelector(".message > .button")?.before(answer, button);
}
