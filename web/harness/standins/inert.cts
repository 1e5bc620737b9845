// Any module that serves only Storybook's own screens. Whatever is imported from it
// is a function that does nothing but pass its children on, and so is each of its properties.
// It is CommonJS, because a bundler checks the names imported from an ES module.

declare const module: { exports: unknown };

/** React and `await` look for these to tell what they were given. */
const absent = /^(then|prototype|\$\$typeof|_.*|defaultProps|propTypes|(child)?[cC]ontextTypes?|getDerived.*)$/;

const inert: object = new Proxy((props?: { children?: unknown }) => props?.children ?? null, {
  get: (target, key) => Reflect.get(target, key) ?? (typeof key === "symbol" || absent.test(key) ? undefined : inert),
});

// An importer sees the prototype's properties too, and the function itself as the default export.
module.exports = Object.setPrototypeOf(() => null, inert);
