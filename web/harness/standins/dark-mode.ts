// storybook-dark-mode, whose switch is in Storybook's toolbar. Here it follows the colour scheme.

export const DARK_MODE_EVENT_NAME = "DARK_MODE";
export const UPDATE_DARK_MODE_EVENT_NAME = "UPDATE_DARK_MODE";

export const useDarkMode = (): boolean => matchMedia("(prefers-color-scheme: dark)").matches;
