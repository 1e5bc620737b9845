// What scripts expect of JavaScript and the engine lacks.
/** @type {<T>(object: T, name: string, value: unknown) => T} */
function define(object, name, value) {
  return Object.defineProperty(object, name, { value, writable: true, configurable: true });
}

/** @type {(value: any, seen: Map<object, unknown>) => unknown} */
function clone(value, seen) {
  if (typeof value === "function" || typeof value === "symbol") {
    throw new TypeError(`structuredClone() cannot copy a ${typeof value}`);
  }
  if (typeof value !== "object" || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  /** @type {<T>(copy: T) => T} */
  const keep = (copy) => {
    seen.set(value, copy);
    return copy;
  };
  if (value instanceof Date || value instanceof RegExp) return keep(Reflect.construct(value.constructor, [value]));
  if (value instanceof Error) return keep(define(new Error(value.message), "name", value.name));
  if (value instanceof Map) {
    const copy = keep(new Map());
    for (const [key, item] of value) copy.set(clone(key, seen), clone(item, seen));
    return copy;
  }
  if (value instanceof Set) {
    const copy = keep(new Set());
    for (const item of value) copy.add(clone(item, seen));
    return copy;
  }
  if (ArrayBuffer.isView(value)) return keep(/** @type {Uint8Array} */ (value).slice());
  const copy = keep(Array.isArray(value) ? new Array(value.length) : {});
  for (const key of Object.keys(value)) {
    Object.defineProperty(copy, key, {
      value: clone(value[key], seen),
      writable: true,
      configurable: true,
      enumerable: true,
    });
  }
  return copy;
}

define(globalThis, "structuredClone", (/** @type {unknown} */ value) => clone(value, new Map()));
define(globalThis, "queueMicrotask", (/** @type {() => void} */ run) => void Promise.resolve().then(() => run()));

/** @type {(source: any, map?: (item: unknown, index: number) => unknown) => Promise<unknown[]>} */
const fromAsync = async (source, map = (item) => item) => {
  const items = [];
  const iterable = source[Symbol.asyncIterator] || source[Symbol.iterator] ? source : Array.from(source);
  for await (const item of iterable) items.push(await map(item, items.length));
  return items;
};
define(Array, "fromAsync", fromAsync);

/**
 * Always American English, so that a prompt is the same on the machine that resumes it.
 * @type {(this: number, locale?: unknown, options?: Intl.NumberFormatOptions) => string}
 */
const toLocaleString = function (_locale, options) {
  const percent = options?.style === "percent";
  const value = Number(this) * (percent ? 100 : 1);
  if (!(Math.abs(value) < 1e21)) return String(value);
  const least = options?.minimumFractionDigits ?? 0;
  const most = options?.maximumFractionDigits ?? Math.max(least, percent ? 0 : 3);
  const [whole = "", digits = ""] = value.toFixed(most).split(".");
  const fraction = digits.replace(/0+$/, "").padEnd(least, "0");
  const grouped = options?.useGrouping === false ? whole : whole.replace(/\B(?=(\d{3})+$)/g, ",");
  return grouped + (fraction && `.${fraction}`) + (percent ? "%" : "");
};
define(Number.prototype, "toLocaleString", toLocaleString);

// These allocate in one step, before the watch on memory could notice.
for (const name of ["repeat", "padStart", "padEnd"]) {
  const native = Reflect.get(String.prototype, name);
  /** @type {(this: string, count: number, fill?: string) => string} */
  const bounded = function (count, fill) {
    if (count * (name === "repeat" ? String(this).length : 1) > 2 ** 28) throw new RangeError("Invalid string length");
    return native.call(this, count, fill);
  };
  define(String.prototype, name, bounded);
}
for (const name of Object.getOwnPropertyNames(globalThis).filter((name) => /^ArrayBuffer$|\d.*Array$/.test(name))) {
  /** @type {ProxyHandler<Function>["construct"]} */
  const construct = (native, values, target) => {
    if (Number(values[0]?.length ?? values[0]) > 2 ** 25) throw new RangeError("Invalid array length");
    return Reflect.construct(native, values, target);
  };
  define(globalThis, name, new Proxy(Reflect.get(globalThis, name), { construct }));
}

const nativeCompare = String.prototype.localeCompare;
/**
 * The engine ignores the options, and so would sort "10" before "2".
 * @type {(this: string, other: string, locale?: unknown, options?: Intl.CollatorOptions) => number}
 */
const localeCompare = function (other, _locale, options) {
  /** @param {unknown} value */
  const key = (value) => {
    let text = options?.numeric ? String(value).replace(/\d+/g, (digits) => digits.padStart(32, "0")) : String(value);
    if (options?.sensitivity === "base") text = text.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
    return options?.sensitivity === "base" || options?.sensitivity === "accent" ? text.toLowerCase() : text;
  };
  return nativeCompare.call(key(this), key(other));
};
define(String.prototype, "localeCompare", localeCompare);
