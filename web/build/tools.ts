// Runs a repo's own copies of its style and SVG tools, in Node, one request a line.

// biome-ignore lint/suspicious/noExplicitAny: the tools are the repo's, in whichever version it has
type Any = any;
declare const require: Any;
declare const process: Any;

interface Setup {
  dir: string;
  postcss: string;
  tailwindConfig: string;
  tailwind: string;
  loadPaths: string[];
  sassPrelude: string;
  aliases: [string, string][];
  svgr: Record<string, boolean>;
}

interface Job {
  tool: "sass" | "less" | "postcss" | "svgr";
  file: string;
  text: string;
}

interface Input {
  path: string;
  glob?: string;
  merged?: boolean;
}

const fs = require("node:fs");
const path = require("node:path");
const { createRequire } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");

let setup: Setup;
/** What the current job has read, and what every job of its tool depends on. */
let inputs: Input[] = [];
const toolFiles = new Set<string>();

/** Finds a package from the repo, or else from one of the packages that bring it along. */
function locate(name: string, through: string[] = [], from = setup.dir): string | undefined {
  const lookFrom = (file: string, wanted: string): string | undefined => {
    try {
      return createRequire(file).resolve(wanted);
    } catch {
      const folders: string[] = createRequire(file).resolve.paths(wanted) ?? [];
      const manifest = folders.map((dir) => path.join(dir, wanted, "package.json")).find(fs.existsSync);
      if (!manifest) return undefined;
      // A package that can only be imported.
      const { exports, module, main } = JSON.parse(fs.readFileSync(manifest, "utf8"));
      let entry = exports?.["."] ?? exports ?? module ?? main;
      while (entry && typeof entry === "object") entry = entry.import ?? entry.default;
      return entry && fs.realpathSync(path.join(manifest, "..", entry));
    }
  };
  const start = path.join(from, "package.json");
  let found = lookFrom(start, name);
  for (const carrier of through) {
    const file = found ? undefined : lookFrom(start, carrier);
    if (file) found = lookFrom(file, name);
  }
  if (found) toolFiles.add(found);
  return found;
}

async function use(name: string, through: string[] = [], from = setup.dir): Promise<Any> {
  const file = locate(name, through, from);
  if (!file) throw new Error(`this needs the package ${name}, which the repo has not installed`);
  const loaded = await import(pathToFileURL(file).href);
  return loaded.default ?? loaded;
}

/** Lists the files that an import may mean, going by aliases and packages. */
function candidates(spec: string, from: string): string[] {
  const aliased = setup.aliases.flatMap(([find, to]) =>
    RegExp(find).test(spec) ? [spec.replace(RegExp(find), to)] : [],
  );
  return [...aliased, spec.replace(/^~/, "")].flatMap((name) =>
    path.isAbsolute(name)
      ? [name]
      : (createRequire(from).resolve.paths("x") as string[]).map((dir) => path.join(dir, name)),
  );
}

function merged(file: string): void {
  inputs.push({ path: file, merged: true }, { path: path.dirname(file) });
}

async function sass({ file, text }: Job): Promise<string> {
  // The embedded compiler is several times as fast.
  const compiler = await use(locate("sass-embedded") ? "sass-embedded" : "sass");
  const exists = (name: string) =>
    [name, path.join(path.dirname(name), `_${path.basename(name)}`)].some((base) =>
      ["", ".scss", ".sass", ".css"].some((ext) => fs.existsSync(base + ext)),
    );
  const findFileUrl = (spec: string) => {
    const found = candidates(spec, file).find(exists) ?? (spec.startsWith("pkg:") ? undefined : locate(spec));
    return found && path.isAbsolute(found) ? pathToFileURL(found) : null;
  };
  // On the sheet's first line, so that errors keep their lines.
  const prelude = file.endsWith(".sass") ? setup.sassPrelude : setup.sassPrelude.replaceAll("\n", " ");
  const result = compiler.compileString(prelude + text, {
    url: pathToFileURL(file),
    syntax: file.endsWith(".sass") ? "indented" : "scss",
    loadPaths: [...setup.loadPaths, setup.dir],
    importers: [
      ...setup.loadPaths.map((dir) => ({
        findFileUrl: (spec: string) => (exists(path.join(dir, spec)) ? pathToFileURL(path.join(dir, spec)) : null),
      })),
      { findFileUrl },
      ...(compiler.NodePackageImporter ? [new compiler.NodePackageImporter(setup.dir)] : []),
    ],
    logger: compiler.Logger?.silent,
    charset: false,
  });
  for (const url of result.loadedUrls) if (url.protocol === "file:") merged(fileURLToPath(url));
  return result.css;
}

async function less({ file, text }: Job): Promise<string> {
  const paths = [path.dirname(file), ...createRequire(file).resolve.paths("x")];
  const source = text.replace(/(@import[^"';]*["'])~/g, "$1");
  const result = await (await use("less")).render(source, { filename: file, paths, javascriptEnabled: true });
  for (const name of result.imports) merged(path.resolve(name));
  return result.css;
}

async function readConfig(file: string): Promise<Any> {
  const text = fs.readFileSync(file, "utf8");
  if (path.basename(file) === "package.json") return JSON.parse(text).postcss;
  if (!/\.[cm]?[jt]s$/.test(file)) {
    return /^\s*\{/.test(text) ? JSON.parse(text) : (await use("yaml", ["postcss-load-config", "vite"])).parse(text);
  }
  const loaded = /ts$/.test(file)
    ? (await use("jiti", ["tailwindcss", "@tailwindcss/postcss", "vite"]))(file)(file)
    : await import(pathToFileURL(file).href);
  const config = await (loaded.default ?? loaded);
  return typeof config === "function" ? config({ env: "production", mode: "production", cwd: setup.dir }) : config;
}

async function configuredPlugins(): Promise<Any[]> {
  const listed = setup.postcss ? ((await readConfig(setup.postcss))?.plugins ?? []) : [];
  const plugins = [];
  for (const item of Array.isArray(listed) ? listed : Object.entries(listed)) {
    const [plugin, options] = Array.isArray(item) ? item : [item];
    if (!plugin || options === false) continue;
    if (typeof plugin !== "string") plugins.push(plugin);
    else {
      const make = await use(plugin, ["next", "react-scripts"], path.dirname(setup.postcss));
      plugins.push(options && Object.keys(options).length > 0 ? make(options) : make);
    }
  }
  return plugins;
}

let configured: Promise<Any[]> | undefined;

/** Does what Tailwind 4's Vite plugin does, for a repo that has no PostCSS plugin for it. */
async function tailwind4(file: string, text: string): Promise<string> {
  const carriers = ["@tailwindcss/vite", "@tailwindcss/postcss", "@tailwindcss/cli"];
  const { compile } = await use("@tailwindcss/node", carriers);
  const { Scanner } = await use("@tailwindcss/oxide", carriers);
  const compiler = await compile(text, {
    base: path.dirname(file),
    shouldRewriteUrls: true,
    onDependency: (name: string) => inputs.push({ path: name, merged: true }),
    customCssResolver: async (spec: string) =>
      candidates(spec, file).find((name) => name.endsWith(".css") && fs.existsSync(name)),
  });
  const everything = { base: setup.dir, pattern: "**/*" };
  const roots = compiler.root === "none" ? [] : [compiler.root ?? everything];
  const sources = [...roots, ...(compiler.sources ?? compiler.globs)].map((source) => ({ negated: false, ...source }));
  const scanner = new Scanner({ sources });
  const css = compiler.build(scanner.scan());
  for (const name of scanner.files) inputs.push({ path: name });
  for (const { base, pattern } of scanner.globs) inputs.push({ path: base, glob: pattern });
  return css;
}

async function postcss({ file, text }: Job): Promise<string> {
  configured ??= configuredPlugins();
  const plugins = [...(await configured)];
  const hasTailwind = setup.postcss && fs.readFileSync(setup.postcss, "utf8").includes("tailwindcss");
  if (
    !hasTailwind &&
    Number(setup.tailwind) >= 4 &&
    /@(import|tailwind|apply|theme|reference|variant|utility)\b/.test(text)
  ) {
    text = await tailwind4(file, text);
  } else if (!hasTailwind && setup.tailwind && (setup.tailwindConfig || text.includes("@tailwind"))) {
    plugins.unshift((await use("tailwindcss"))(setup.tailwindConfig || undefined));
  }
  if (plugins.length === 0) return text;
  const processor = await use("postcss", ["@tailwindcss/postcss", "tailwindcss", "vite", "postcss-loader", "next"]);
  const result = await processor(plugins).process(text, { from: file, map: false });
  for (const message of result.messages) {
    if (message.type === "dependency") {
      inputs.push({ path: path.resolve(message.file), merged: /\.p?css$/.test(message.file) });
    } else if (message.type === "dir-dependency") {
      inputs.push({ path: path.resolve(message.dir), glob: message.glob || "**/*" });
    }
  }
  // What the configuration itself loaded, such as a file of tokens.
  for (const name of Object.keys(require.cache)) if (!name.includes("node_modules")) toolFiles.add(name);
  if (setup.postcss) addImports(setup.postcss, new Set());
  return result.css;
}

/** Adds the repo's files that an ES module imports, which Node does not list. */
function addImports(file: string, seen: Set<string>): void {
  if (seen.has(file) || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return;
  seen.add(file);
  toolFiles.add(file);
  for (const [, name] of fs.readFileSync(file, "utf8").matchAll(/["'](\.\.?\/[^"'\n]+)["']/g)) {
    addImports(path.resolve(path.dirname(file), name), seen);
  }
}

async function svgr({ file, text }: Job): Promise<string> {
  const carriers = ["vite-plugin-svgr", "@svgr/webpack", "@svgr/rollup", "@svgr/cli"];
  const core = await use("@svgr/core", carriers);
  const jsx = await use("@svgr/plugin-jsx", carriers);
  const options = { ...setup.svgr, exportType: "default", typescript: false };
  const state = { filePath: file, componentName: "Svg", caller: { defaultPlugins: [jsx.default ?? jsx] } };
  const code: string = await (core.transform ?? core.default ?? core)(text, options, state);
  return `${code.replace("export default ", "const SvgComponent = ")}\nexport { SvgComponent as ReactComponent };`;
}

function describe(error: Any, job: Job) {
  const span = error?.span;
  const file = span?.url?.protocol === "file:" ? fileURLToPath(span.url) : (error?.file ?? error?.filename ?? job.file);
  inputs.push({ path: file, merged: true });
  const message = String(error?.sassMessage ?? error?.reason ?? error?.message ?? error).split("\n")[0];
  return { message: `${job.tool}: ${message}`, file, line: span ? span.start.line + 1 : (error?.line ?? 0) };
}

export async function serve(lines: AsyncIterable<string>, given: Setup, mark: string): Promise<void> {
  setup = given;
  for await (const line of lines) {
    const job: Job = JSON.parse(line);
    inputs = [];
    const reply = await { sass, less, postcss, svgr }[job.tool](job).then(
      (text) => ({ text }),
      (error) => ({ error: describe(error, job) }),
    );
    for (const file of toolFiles) inputs.push({ path: file });
    const distinct = new Map(inputs.map((input) => [JSON.stringify(input), input]));
    process.stdout.write(`${mark}${JSON.stringify({ ...reply, inputs: [...distinct.values()] })}\n`);
  }
  process.exit();
}
