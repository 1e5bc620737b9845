// The script that runs first in every page. It makes a page pleasant to use
// inside the viewer. It is no guard: the page shares its realm and can undo it,
// so the response's headers and the viewer hold the boundary.

import { provideAPI } from "./runtime-api";
import { reportBlocked } from "./runtime-blocked";
import { opaque } from "./runtime-bridge";
import { supportComments } from "./runtime-comments";
import { supportDecisions } from "./runtime-decisions";
import { handleLinks } from "./runtime-links";
import { reportLocation } from "./runtime-location";
import { rebaseURLs } from "./runtime-rebase";
import { keepScroll } from "./runtime-scroll";
import { provideStorage } from "./runtime-storage";

for (const name of Object.getOwnPropertyNames(window)) {
  // A CSP does not govern WebRTC.
  if (/^(webkit)?RTC/.test(name)) Reflect.deleteProperty(window, name);
}
if (opaque) {
  provideStorage();
  rebaseURLs();
}
reportLocation();
reportBlocked();
handleLinks();
keepScroll();
provideAPI();
supportComments();
supportDecisions();

// Code that hydrates the whole document expects only the elements that it wrote.
document.currentScript?.remove();
