// Draws diagrams and highlights code. Only pages that have either load this.
import { highlightCode } from "./libs-code";
import { drawDiagrams } from "./libs-diagrams";

const script = document.currentScript as HTMLScriptElement;
/** What the page loads for itself, and so is left to call. */
const own = (script.dataset.own ?? "").split(" ");

if (!own.includes("mermaid") && !("mermaid" in window)) void drawDiagrams(script.src);
if (!own.includes("highlight") && !("hljs" in window)) void highlightCode(script.src, own.includes("theme"));
