// A stand-in exports all of this module, so that importing a name which it
// lacks gives undefined instead of failing the build. That takes CommonJS.

declare const module: { exports: unknown };

module.exports = {};
