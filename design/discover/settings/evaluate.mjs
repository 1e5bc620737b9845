// Runs a repo's Storybook and Vite configuration, and reports what matters to a preview
// with everything that the answer depends on. bundle.go appends the call of evaluate.
import childProcess from "node:child_process";
import fs from "node:fs";
import Module from "node:module";
import path from "node:path";
import url from "node:url";

const { writeFileSync } = fs;
const { createRequire } = Module;
const realEnv = process.env;
const out = { stories: [], static: [], aliases: [], define: {}, sassPaths: [], modules: [], failures: [], reads: [], volatile: false };

// Build tools and their plugins take seconds to load, and set nothing that is wanted here.
const heavy =
  /storybook|chromatic|vite|webpack|rspack|rsbuild|rollup|rolldown|esbuild|plugin|loader|babel|swc|postcss|tailwind|autoprefixer|sass|remark|rehype|mdx|svgr|docgen|playwright|dotenv|^(typescript|less|next)(\/|$)/;

/** Can be called, constructed, spread and read at any depth, and does nothing. */
const inert = new Proxy(function () {}, {
  get(_, key) {
    if (key === "then" || key === "__esModule") return undefined;
    if (key === Symbol.iterator) return function* () {};
    return key === Symbol.toPrimitive || key === "toJSON" ? () => "" : inert;
  },
  set: () => true,
  apply: () => inert,
  construct: () => inert,
  getPrototypeOf: () => inheritInert,
});
const inheritInert = new Proxy({}, { get: (_, key) => inert[key] });

const isPlain = (value) => value?.constructor === Object;
const list = (value) => (value == null ? [] : [value].flat());
const aliasList = (alias) =>
  Object.entries(alias ?? {}).map(([find, value]) => (isPlain(value) ? value : { find, replacement: list(value)[0] }));

function merge(base, more) {
  const merged = { ...base };
  for (const [key, value] of Object.entries(more ?? {})) {
    const old = merged[key];
    if (value == null) continue;
    if (key === "alias" && old && !(isPlain(old) && isPlain(value))) merged[key] = [...aliasList(value), ...aliasList(old)];
    else if (Array.isArray(old) || (old && Array.isArray(value))) merged[key] = [...list(old), ...list(value)];
    else merged[key] = isPlain(old) && isPlain(value) ? merge(old, value) : value;
  }
  return merged;
}

const isPublic = (name) => /^(STORYBOOK_|VITE_|NODE_ENV$)/.test(name);
const same = (value) => value;
let viteConfig = {};

/** The helpers of heavy packages that configuration cannot do without. */
const helpers = Object.assign(Object.create(inheritInert), {
  defineConfig: same,
  defineMain: same,
  defineProject: same,
  mergeConfig: merge,
  merge: (...configs) => configs.flat().reduce(merge),
  normalizePath: (file) => file.replaceAll("\\", "/"),
  loadEnv: () => ({ ...process.env }),
  loadConfigFromFile: async () => ({ config: viteConfig }),
  DefinePlugin: function (definitions) {
    addDefines(definitions);
  },
});
const helped = new Proxy(function () {}, {
  get: (_, key) => (key === "default" ? helped : helpers[key]),
  apply: () => inert,
  construct: () => inert,
  getPrototypeOf: () => helpers,
});

function resolve(name, from) {
  try {
    return createRequire(from).resolve(name);
  } catch {
    return path.resolve(path.dirname(from), /^[./]/.test(name) ? "" : "node_modules", name);
  }
}

function load(name, from) {
  const isFile = name.startsWith(".") || path.isAbsolute(name);
  if (isFile || Module.isBuiltin(name)) return createRequire(from)(name);
  if (heavy.test(name) && !name.endsWith(".json")) return helped;
  try {
    return createRequire(from)(name);
  } catch {
    out.reads.push({ kind: "exists", name: path.join(path.dirname(resolve(name, from)), path.basename(name)) });
    return helped;
  }
}

function requireFrom(base) {
  const from = String(base).startsWith("file:") ? url.fileURLToPath(base) : base;
  return Object.assign((name) => load(name, from), {
    resolve: (name) => resolve(name, from),
    resolveURL: (name) => url.pathToFileURL(resolve(name, from)).href,
  });
}

/** Notes each file, folder and variable that is read, and keeps secrets out of the answer. */
function watchReads() {
  const kinds = { readFile: "file", readdir: "folder", opendir: "folder", exists: "exists", stat: "exists", lstat: "exists", access: "exists" };
  const wrap = (owner, key, note) => {
    const real = owner[key];
    if (real) owner[key] = Object.assign((...args) => note(args, () => real.apply(owner, args)), real);
  };
  for (const [owner, suffix] of [[fs, ""], [fs, "Sync"], [fs.promises, ""]]) {
    for (const [key, kind] of Object.entries(kinds)) {
      wrap(owner, key + suffix, (args, call) => {
        const name = path.resolve(args[0] instanceof URL ? url.fileURLToPath(args[0]) : String(args[0]));
        if (kind === "file" && /^\.env(\.|$)/.test(path.basename(name))) args[0] = process.argv[3];
        else if (args[1]?.recursive) out.volatile = true;
        else if (!name.includes("node_modules") || name.endsWith(".json")) out.reads.push({ kind, name });
        return call();
      });
    }
    wrap(owner, `glob${suffix}`, unwatched);
  }
  for (const key of ["exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync"]) wrap(childProcess, key, unwatched);
  // Listing the environment shows only what is meant for browsers, as `define: { "process.env": process.env }` is common.
  process.env = new Proxy(realEnv, {
    get(env, name) {
      if (typeof name === "string") out.reads.push({ kind: "env", name });
      return env[name];
    },
    set: (env, name, value) => Reflect.set(env, name, value),
    ownKeys: (env) => Object.keys(env).filter(isPublic),
  });
  Module.createRequire = requireFrom;
  Module.syncBuiltinESMExports();
}

function unwatched(_, call) {
  const { env } = process;
  out.volatile = true;
  process.env = realEnv;
  try {
    return call();
  } finally {
    process.env = env;
  }
}

function addDefines(definitions, prefix = "") {
  for (const [key, value] of Object.entries(definitions ?? {})) {
    if (isPlain(value) && /^(process|import\.meta)(\.env)?$/.test(prefix + key)) addDefines(value, `${prefix}${key}.`);
    else if (typeof value !== "function") out.define[prefix + key] = typeof value === "string" ? value : (JSON.stringify(value) ?? "undefined");
  }
}

function addEnv(env) {
  for (const [name, value] of Object.entries(env ?? {})) {
    if (name === "NODE_ENV" || !/^[A-Za-z_]\w*$/.test(name) || typeof value === "function") continue;
    for (const owner of ["process.env", "import.meta.env"]) out.define[`${owner}.${name}`] = JSON.stringify(value) ?? "undefined";
  }
}

function addAliases(alias, isWebpack) {
  for (let { find, replacement } of aliasList(alias)) {
    if (typeof replacement !== "string") continue;
    if (isWebpack && find.endsWith("$")) find = new RegExp(`^${find.slice(0, -1).replace(/[^\w@/-]/g, "\\$&")}$`);
    const regexp = find instanceof RegExp;
    if (regexp || typeof find === "string") out.aliases.push({ find: regexp ? (find.ignoreCase ? "(?i)" : "") + find.source : find, regexp, replacement });
  }
}

/** Sass's options lie at a different depth for Vite, for sass-loader and for each addon. */
function addSass(value, depth = 0) {
  if (depth > 12 || !(isPlain(value) || Array.isArray(value))) return;
  for (const [key, item] of Object.entries(value)) {
    if (key === "includePaths" || key === "loadPaths") out.sassPaths.push(...list(item).filter((p) => typeof p === "string"));
    else if (key === "additionalData" && typeof item === "string") out.sassPrelude ??= item;
    else if (key !== "less" && key !== "stylus") addSass(item, depth + 1);
  }
}

async function attempt(part, work) {
  try {
    return await work();
  } catch (error) {
    out.failures.push({ part, message: String(error?.message ?? error), stack: String(error?.stack ?? "") });
  }
}

const call = async (value, ...args) => (typeof value === "function" ? value(...args) : value);

async function finish(main, options) {
  let vite = merge({ plugins: [], define: {}, resolve: {}, build: {}, server: {}, css: {}, optimizeDeps: { include: [] } }, viteConfig);
  vite.resolve.alias ??= [];
  vite = (await attempt("viteFinal", () => main.viteFinal?.(vite, options))) ?? vite;
  addAliases(vite.resolve?.alias);
  addDefines(vite.define);
  if (typeof vite.publicDir === "string" || vite.publicDir === false) out.publicDir = vite.publicDir || "";

  // Hooks look for the rules that Storybook would have put here.
  const rules = [/\.(mjs|tsx?|jsx?)$/, /\.css$/, /\.(svg|png|jpe?g|gif|woff2?)$/].map((test) => ({ test, use: [{ loader: "", options: {} }], include: [], exclude: [] }));
  let webpack = { plugins: [], output: {}, optimization: {}, module: { rules }, resolve: { alias: {}, fallback: {}, modules: [], plugins: [], extensions: [] } };
  webpack = (await attempt("webpackFinal", () => main.webpackFinal?.(webpack, options))) ?? webpack;
  addAliases(webpack.resolve?.alias, true);
  out.modules = list(webpack.resolve?.modules).filter((folder) => typeof folder === "string" && !folder.includes("node_modules"));
  addSass([vite.css?.preprocessorOptions, webpack.module?.rules, main.addons, main.framework]);
}

async function readMain(main, options) {
  out.stories = list(await call(main.stories, [], options)).filter(Boolean).map((entry) => (typeof entry === "string" ? { glob: entry } : entry));
  out.static = list(await call(main.staticDirs, [], options)).map((entry) => (typeof entry === "string" ? { from: entry } : entry));
  out.framework = String(main.framework?.name ?? main.framework ?? "") + String(main.core?.builder?.name ?? main.core?.builder ?? "");
  out.viteConfigPath = main.framework?.options?.builder?.viteConfigPath ?? main.core?.builder?.options?.viteConfigPath;
  out.annotations = list(await call(main.previewAnnotations, [], options)).filter((entry) => typeof entry === "string");
  addEnv(await call(main.env, {}, options));
}

async function evaluate({ configDir, importMain, importVite }) {
  realEnv.NODE_ENV = "production";
  realEnv.STORYBOOK = "true";
  globalThis.offprintRequire = requireFrom;
  globalThis.require = requireFrom(path.join(configDir, "main.js"));
  watchReads();
  addEnv({ ...process.env });
  const options = { configDir, configType: "PRODUCTION", presets: { apply: async (_, initial) => initial ?? {} } };
  const unwrap = (module) => module.default?.default ?? module.default ?? module;
  await attempt("vite", async () => {
    viteConfig = (await call(await unwrap(await importVite()), { command: "build", mode: "production" })) ?? {};
  });
  await attempt("main", async () => {
    const module = await importMain();
    const main = { ...module, ...(await call(await unwrap(module))) };
    await readMain(main, options);
    for (const key of ["previewHead", "previewBody"]) {
      if (main[key]) out[key] = await attempt(key, async () => String(await call(main[key], "\0", options)));
    }
    await finish(main, options);
  });
  writeFileSync(process.argv[2], JSON.stringify(out));
  process.exit(0); // a plugin may have left a timer running
}
