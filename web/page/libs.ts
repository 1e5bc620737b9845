// Draws diagrams and highlights code. Only pages that have either load this.
import { highlightCode } from "./libs-code";
import { drawDiagrams } from "./libs-diagrams";

const script = document.currentScript as HTMLScriptElement;
/** What the page loads for itself, and so is left to call. */
const own = (script.dataset.own ?? "").split(" ");

/** An element is a global too, by its id: a heading may well be "Mermaid". */
function isLoaded(name: string): boolean {
  return name in window && !(Reflect.get(window, name) instanceof Element);
}

if (!own.includes("mermaid") && !isLoaded("mermaid")) void drawDiagrams(script.src);
if (!own.includes("highlight") && !isLoaded("hljs")) void highlightCode(script.src, own.includes("theme"));
