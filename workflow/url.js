// Enough of URL to compare and tidy addresses, as scripts do with their sources.

/** @typedef {[name: string, value: string]} Pair */

/** @param {string} text */
const decodeQuery = (text) => {
  const spaced = text.replaceAll("+", " ");
  try {
    return decodeURIComponent(spaced);
  } catch {
    return spaced;
  }
};
/** @param {string} text */
const encodeQuery = (text) => encodeURIComponent(text).replaceAll("%20", "+");

class URLSearchParams {
  // The text is the only state, so a query that is not changed keeps its spelling.
  text = "";
  /** @param {any} init Text, pairs or an object. */
  constructor(init = "") {
    if (typeof init === "string") this.text = init.replace(/^\?/, "");
    else this.#write(init[Symbol.iterator] ? [...init] : Object.entries(init));
  }
  /** @param {Pair[]} pairs */
  #write(pairs) {
    this.text = pairs.map((pair) => pair.map(encodeQuery).join("=")).join("&");
  }
  entries() {
    /** @param {string} part */
    const split = (part) => /** @type {string[]} */ (part.match(/^([^=]*)=?(.*)$/s)).slice(1);
    const parts = this.text.split("&").filter(Boolean);
    return parts.map((part) => /** @type {Pair} */ (split(part).map(decodeQuery))).values();
  }
  [Symbol.iterator]() {
    return this.entries();
  }
  keys() {
    return [...this].map(([key]) => key).values();
  }
  /** @param {string} name */
  getAll(name) {
    return [...this].filter(([key]) => key === name).map(([, value]) => value);
  }
  /** @param {string} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }
  /** @param {string} name */
  has(name) {
    return this.get(name) !== null;
  }
  /** @type {(name: string, value: string) => void} */
  append(name, value) {
    this.#write([...this, [name, value]]);
  }
  /** @param {string} name */
  delete(name) {
    this.#write([...this].filter(([key]) => key !== name));
  }
  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    const at = [...this.keys()].indexOf(name);
    const others = [...this].filter(([key]) => key !== name);
    this.#write(others.toSpliced(at < 0 ? others.length : at, 0, [name, value]));
  }
  toString() {
    return this.text;
  }
}

class URL {
  /** @param {unknown} text */
  constructor(text, base = "") {
    const [protocol, hostname, port, pathname, query, hash] = host.url(String(text), String(base));
    this.protocol = protocol;
    this.hostname = hostname;
    this.port = port;
    this.pathname = pathname;
    this.hash = hash && `#${hash}`;
    this.searchParams = new URLSearchParams(query);
  }
  get search() {
    return this.searchParams.text && `?${this.searchParams.text}`;
  }
  set search(text) {
    this.searchParams = new URLSearchParams(text);
  }
  get host() {
    return this.port ? `${this.hostname}:${this.port}` : this.hostname;
  }
  get origin() {
    return this.hostname ? `${this.protocol}//${this.host}` : "null";
  }
  get href() {
    const slashes = this.pathname.startsWith("/") ? "//" : "";
    return this.protocol + slashes + this.host + this.pathname + this.search + this.hash;
  }
  toString() {
    return this.href;
  }
  toJSON() {
    return this.href;
  }
}

Object.assign(globalThis, { URL, URLSearchParams });
