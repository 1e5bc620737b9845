import type { Values } from "./csf.ts";

/** Stands for an object or a function that is made when it is first used. */
export function lazy(make: () => Values): Values {
  let made: Values | undefined;
  const real = () => {
    made ??= make();
    return made;
  };
  return new Proxy(() => {}, {
    // Awaiting it is not a use.
    get: (_, key) => (key === "then" ? undefined : Reflect.get(real(), key)),
    set: (_, key, value) => Reflect.set(real(), key, value),
    apply: (_, self, args) => Reflect.apply(real() as () => unknown, self, args),
  });
}
