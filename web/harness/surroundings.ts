// The page around a story: the layout and backgrounds parameters.

import type { Context, Values } from "./csf.ts";

const builtIn: Values = { light: "#f8f8f8", dark: "#333" };

/** Storybook 7 and 8 list `values` and name a `default`. Later ones key `options`, and choose by a global. */
function background({ parameters, globals }: Context): string | undefined {
  const { disable, disabled, options, values, default: fallback } = parameters.backgrounds ?? {};
  if (disable || disabled) return undefined;
  const listed = Array.isArray(values) ? Object.fromEntries(values.map((item) => [item.name, item])) : undefined;
  const known: Values = { ...(listed ?? builtIn), ...options };
  const chosen = globals.backgrounds?.value ?? globals.backgrounds;
  const colors: Values = Object.fromEntries(Object.entries(known).map(([name, item]) => [name, item?.value ?? item]));
  return colors[chosen] ?? Object.values(colors).find((color) => color === chosen) ?? colors[fallback];
}

export function applySurroundings(context: Context): void {
  const { classList, style } = document.body;
  const layout = context.parameters.layout ?? "padded";
  classList.add("sb-show-main");
  if (["centered", "fullscreen", "padded"].includes(layout)) classList.add(`sb-main-${layout}`);
  const color = background(context);
  if (color) style.setProperty("background", color, "important");
}
