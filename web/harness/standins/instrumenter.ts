// The test utilities wrap themselves in this for Storybook's step debugger.

export * from "./open.cts";

export const instrument = <T>(utilities: T): T => utilities;
