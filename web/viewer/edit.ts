// The script of the editor. It is a bundle of its own, which readers do not load.

import { showAccount } from "./account";
import { boot } from "./boot";
import { type EditData, showEditor } from "./edit/screen";

addEventListener("DOMContentLoaded", () => {
  showEditor(boot.data as EditData);
  showAccount();
});
