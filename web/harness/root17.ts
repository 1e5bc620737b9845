// Mounting in React 17, which has no react-dom/client.

import type { ReactElement } from "react";
import * as ReactDOM from "react-dom";

const legacy = ReactDOM as unknown as { render(element: ReactElement, container: HTMLElement): void };

export function renderer(container: HTMLElement): (element: ReactElement) => void {
  return (element) => legacy.render(element, container);
}
