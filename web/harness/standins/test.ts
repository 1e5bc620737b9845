// The usual imports from storybook/test. The real ones are evaluated only in a story that uses them.

import { lazy } from "../lazy.ts";
import { utilities } from "../testing.ts";

export { fn } from "./spy.ts";

export const expect = lazy(() => utilities().expect);
export const fireEvent = lazy(() => utilities().fireEvent);
export const screen = lazy(() => utilities().screen);
export const userEvent = lazy(() => utilities().userEvent);
export const waitFor = lazy(() => utilities().waitFor);
export const waitForElementToBeRemoved = lazy(() => utilities().waitForElementToBeRemoved);
export const within = lazy(() => utilities().within);
