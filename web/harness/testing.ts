// Offers the repo's test utilities to the page. They take long to evaluate, so
// `require` puts that off until a story uses one.

import type { Values } from "./csf.ts";
import { page } from "./page.ts";

declare function require(module: string): Values;

export const utilities = (): Values => require("offprint:harness/installed-testing");

page.testing = utilities;
