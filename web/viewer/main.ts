import { showAccount } from "./account";
import { reachable } from "./api";
import { showArtifact } from "./artifact/screen";
import { boot, type LaunchData } from "./boot";
import { showList } from "./list";
import { offerRequest } from "./share/request";
import { copyButton } from "./ui/message";

/** Signs in at the viewer's own name if this browser resolves it, else on the loopback host. */
async function launch({ probe, named, loopback }: LaunchData) {
  location.replace((await reachable(probe, 5000)) ? named : loopback);
}

addEventListener("DOMContentLoaded", () => {
  for (const command of document.querySelectorAll(".command")) command.append(copyButton(command.textContent ?? ""));
  if (boot.screen === "artifact") showArtifact(boot.data);
  if (boot.screen === "list") showList(boot.data);
  if (boot.screen === "missing") offerRequest(boot.data.artifact);
  if (boot.screen === "launch") launch(boot.data);
  showAccount();
});
