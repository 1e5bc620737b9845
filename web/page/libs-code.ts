import { isDark } from "./libs-colour";

interface Highlighter {
  getLanguage(name: string): unknown;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
}

/** A longer block would hold the page up for seconds. */
const maxLength = 500_000;
/** How long to work before letting the page paint, in milliseconds. */
const slice = 30;

/** Names that people write, for languages that highlight.js keeps in a file of another name. */
const files = new Map(
  Object.entries({
    bat: "dos",
    clj: "clojure",
    cmd: "dos",
    docker: "dockerfile",
    erl: "erlang",
    ex: "elixir",
    hs: "haskell",
    jl: "julia",
    proto: "protobuf",
    ps1: "powershell",
    pwsh: "powershell",
    tex: "latex",
  }),
);

/** Highlights each code block that names its language. `themed` says that the page brings its own colours. */
export async function highlightCode(base: string, themed: boolean): Promise<void> {
  const blocks = [...document.querySelectorAll<HTMLElement>("pre code:not(.hljs)")].filter(languageOf);
  const first = blocks[0];
  if (!first || !(await load(new URL("lib/highlight/highlight.min.js", base)))) return;
  const { hljs } = window as unknown as { hljs: Highlighter };

  const unknown = [...new Set(blocks.map(languageOf))].filter((name) => !hljs.getLanguage(name));
  await Promise.all(unknown.map((name) => load(new URL(`lib/highlight/languages/${name}.min.js`, base))));

  const needsColours = !themed && !first.closest(".markdown-body");
  if (needsColours) {
    const href = new URL("highlight.css", base).href;
    document.head.prepend(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
  }
  const scheme = needsColours ? (isDark(first) ? "dark" : "light") : "";
  let deadline = performance.now() + slice;
  for (const block of blocks) {
    const [language, code] = [languageOf(block), block.textContent];
    // A block with elements in it has been marked up already.
    if (!hljs.getLanguage(language) || code.length > maxLength || block.childElementCount > 0) continue;
    block.innerHTML = hljs.highlight(code, { language, ignoreIllegals: true }).value;
    block.classList.add("hljs");
    if (scheme) block.style.colorScheme = scheme;
    if (performance.now() > deadline) {
      await new Promise((resume) => setTimeout(resume));
      deadline = performance.now() + slice;
    }
  }
}

function languageOf(block: HTMLElement): string {
  const name = /(?:^|\s)lang(?:uage)?-([\w+#-]+)/.exec(block.className)?.[1]?.toLowerCase() ?? "";
  return /^(none|plain|mermaid)$/.test(name) ? "" : (files.get(name) ?? name);
}

function load(url: URL): Promise<boolean> {
  return new Promise((done) => {
    const handlers = { onload: () => done(true), onerror: () => done(false) };
    document.head.append(Object.assign(document.createElement("script"), { src: url.href }, handlers));
  });
}
