// Runs the CommonJS modules that a build is made of.

type Exports = Record<string, unknown>;
type Require = (spec: string) => Exports;
type Body = (module: { exports: Exports }, exports: Exports, require: Require) => void;

/** What the errors that stories run into most mean. React's production build gives only their numbers. */
const reactErrors: Record<string, string> = {
  31: "An object cannot be rendered as a child: %s",
  60: "An element has both children and dangerouslySetInnerHTML",
  62: "The style prop must be an object",
  130: "Something that is not a component (%s) was rendered as one; check its import and export",
  137: "<%s> can have no children",
  143: "Exactly one element was expected as the child",
  152: "%s returned nothing",
  185: "Updates keep causing more updates",
  200: "A portal's container is not a DOM element",
  299: "A portal's or a root's container is not a DOM element",
  300: "Fewer hooks were called than in the last render",
  301: "Rendering keeps setting state",
  306: "A lazy component resolved to %s, which is no component",
  310: "More hooks were called than in the last render",
  321: "A hook was called outside a component's render",
  426: "A component suspended with no Suspense boundary above it",
  482: "An async component cannot render in the browser",
  527: "react is %s but react-dom is %s",
};

/** base is the URL that assets are relative to, or empty to leave that to the document. */
export function createRegistry(base: string) {
  const definitions = new Map<string, { imports: Record<string, string>; body: Body }>();
  const started = new Map<string, { exports: Exports }>();

  const namespaces = new WeakMap<object, { size: number; copy: Exports }>();

  function load(id: string): Exports {
    const running = started.get(id);
    if (running) return running.exports;
    const definition = definitions.get(id);
    if (!definition) throw new Error(`Cannot find module "${id}"`);
    const module = { exports: {} };
    started.set(id, module);
    try {
      definition.body.call(module.exports, module, module.exports, (spec) => load(definition.imports[spec] ?? spec));
    } catch (error) {
      started.delete(id);
      throw error;
    }
    return module.exports;
  }

  return {
    require: load,

    define(id: string, imports: Record<string, string>, body: Body): void {
      definitions.set(id, { imports, body });
    },

    markESM(exports: Exports): Exports {
      Reflect.defineProperty(exports, "__esModule", { value: true });
      return exports;
    },

    /** Is what `import * as` gets. A CommonJS module's is made again only if it has gained exports. */
    namespace(exports: Exports): Exports {
      if (Object(exports) !== exports) return { default: exports };
      if (exports.__esModule) return exports;
      const names = Object.getOwnPropertyNames(exports);
      const known = namespaces.get(exports);
      if (known?.size === names.length) return known.copy;
      const copy = Object.create(Object.getPrototypeOf(exports), { default: { value: exports, enumerable: true } });
      for (const name of names) {
        const enumerable = Object.prototype.propertyIsEnumerable.call(exports, name);
        Reflect.defineProperty(copy, name, { get: () => exports[name], enumerable });
      }
      namespaces.set(exports, { size: names.length, copy });
      return copy;
    },

    /** Is the body of a barrel. Its exports are there before its imports run, as those may import it in turn. */
    forward(exports: Exports, require: Require, names: Record<string, [string, string]>, order: string[]): void {
      Object.defineProperty(exports, "__esModule", { value: true });
      for (const [name, [spec, inner]] of Object.entries(names)) {
        const get = () => {
          const from = require(spec);
          return inner === "*" || (inner === "default" && !from?.__esModule) ? from : from[inner];
        };
        Object.defineProperty(exports, name, { get, enumerable: true });
      }
      for (const spec of order) require(spec);
    },

    /** Gives a module the names of its `export *` as soon as it sets its exports, for imports that lead back to it. */
    stars(module: { exports: Exports }, require: Require, starred: Record<string, string[]>): void {
      const set = (value: Exports) => {
        Object.defineProperty(module, "exports", { value, writable: true });
        for (const [spec, names] of Object.entries(starred)) {
          for (const name of names)
            Reflect.defineProperty(value, name, { get: () => require(spec)[name], enumerable: true });
        }
      };
      const first = module.exports;
      Object.defineProperty(module, "exports", { get: () => first, set });
    },

    /** As in Node and Vite, a CommonJS module that has no default export is its own. */
    fillDefault(exports: Exports): void {
      if (exports?.__esModule && !("default" in exports)) {
        Reflect.defineProperty(exports, "default", { value: exports, writable: true, configurable: true });
      }
    },

    /** Makes the exports of a CSS module, whose names may also be asked for in camel case. */
    classes(names: Record<string, string>): Exports {
      for (const [name, value] of Object.entries(names)) {
        const camel = name.replace(/-+(\w)/g, (_, letter: string) => letter.toUpperCase());
        if (!(camel in names)) Object.defineProperty(names, camel, { value });
      }
      return Object.defineProperties(
        {},
        { ...Object.getOwnPropertyDescriptors(names), default: { value: names }, __esModule: { value: true } },
      );
    },

    url: (path: string): string => (base ? new URL(path, base).href : path),

    /** Imports the file that a template names, from among those that it could. */
    pick(files: Record<string, () => Promise<unknown>>, name: string): Promise<unknown> {
      const key = Object.keys(files).find((file) => file === name || file.replace(/\.\w+$/, "") === name);
      return files[key ?? ""]?.() ?? Promise.reject(new Error(`Cannot find module "${name}"`));
    },

    /** Is the value of webpack's require.context. */
    context(files: Record<string, () => unknown>) {
      const get = (key: string) => (files[key] ?? (() => load(key)))();
      return Object.assign(get, { keys: () => Object.keys(files), resolve: (key: string) => key });
    },

    explain(args: ArrayLike<unknown>): string {
      let next = 1;
      const text = reactErrors[String(args[0])];
      return text ? `${text.replace(/%s/g, () => String(args[next++]))}. ` : "";
    },
  };
}
