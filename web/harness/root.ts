// Mounting, from React 18 on.

import type { ReactElement } from "react";
import { createRoot } from "react-dom/client";

export function renderer(container: HTMLElement): (element: ReactElement) => void {
  const root = createRoot(container);
  return (element) => root.render(element);
}
