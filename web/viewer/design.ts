// The script of a design project's screens. It is a bundle of its own, which ordinary pages do not load.

import { showAccount } from "./account";
import { boot } from "./boot";
import { showGallery } from "./design/gallery";
import { showReview } from "./design/review";
import { byId, fill } from "./ui/dom";
import { message } from "./ui/message";
import { describe } from "./ui/toast";
import { parameter } from "./urls";

addEventListener("DOMContentLoaded", () => {
  if (boot.screen !== "design") return;
  const show = boot.data.proposal && !parameter("view") ? showReview : showGallery;
  show(boot.data).catch((error) => fill(byId("view"), message("This project cannot be shown", describe(error))));
  showAccount();
});
