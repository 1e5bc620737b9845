// The script of the settings screen: tokens and, for administrators, users.

import { showAccount } from "./account";
import { tokensSection } from "./accounts/tokens";
import { usersSection } from "./accounts/users";
import { boot } from "./boot";
import { byId, h } from "./ui/dom";
import { parameter } from "./urls";

addEventListener("DOMContentLoaded", () => {
  const sections = [tokensSection(parameter("user")), boot.admin && usersSection()];
  byId("view").append(h("div", { class: "list settings" }, ...sections));
  showAccount();
});
