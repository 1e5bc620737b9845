// The window of a story's frame, and the one way in which its built-ins are changed.

export type Realm = Window & typeof globalThis;

/** Puts `around` in the way of each call of a method, if this browser has it. */
export function intercept<Self, Result>(
  owner: Self | undefined,
  name: string,
  around: (call: () => Result, self: Self, args: unknown[]) => Result,
): void {
  const methods = owner as Record<string, (...args: unknown[]) => Result> | undefined;
  const original = methods?.[name];
  if (!methods || !original) return;
  methods[name] = new Proxy(original, {
    apply: (target, self, args) => around(() => Reflect.apply(target, self, args), self, args),
  });
}

/** Reports each use of a property that has a getter or a setter. */
export function watch<Self>(owner: Self, name: string, kind: "get" | "set", used: (self: Self) => void): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  intercept<unknown, unknown>(descriptor, kind, (call, self) => {
    const result = call();
    used(self as Self);
    return result;
  });
  if (descriptor) Object.defineProperty(owner, name, descriptor);
}

/** Changes a global when the story first reads it. Most never do, and making one costs time. */
export function whenRead<T>(win: Realm, name: string, change: (value: T) => void): void {
  const descriptor = Object.getOwnPropertyDescriptor(win, name);
  if (!descriptor) return;
  const set = (value: unknown) => Object.defineProperty(win, name, { value, writable: true, configurable: true });
  Object.defineProperty(win, name, {
    configurable: true,
    set,
    get() {
      Object.defineProperty(win, name, descriptor);
      const value = Reflect.get(win, name);
      change(value);
      return value;
    },
  });
}
