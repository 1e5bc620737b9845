// Screenshots as images.

import { h } from "../ui/dom";
import type { Image } from "./model";
import type { Project } from "./project";

/** The image's pixels, from the top left of an area of the given size. */
export function pixels(image: HTMLImageElement, width: number, height: number, scale = 1): ImageData {
  const context = h("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("This browser cannot read an image's pixels.");
  context.drawImage(image, 0, 0, image.naturalWidth * scale, image.naturalHeight * scale);
  return context.getImageData(0, 0, width, height);
}

/** A thumbnail's content is looked for in this many pixels, which is fine enough to frame it and quick. */
const QUICK_SCAN = 40_000;

/** Finds what differs from the image's last pixel, which is taken for its background. A larger image is scaled to `most` pixels. */
export function content(image: HTMLImageElement, most: number) {
  const scale = Math.min(1, Math.sqrt(most / (image.naturalWidth * image.naturalHeight)));
  const width = Math.max(1, Math.floor(image.naturalWidth * scale));
  const height = Math.max(1, Math.floor(image.naturalHeight * scale));
  const { data } = pixels(image, width, height, scale);
  const dots = new Uint32Array(data.buffer);
  const ground = dots.at(-1);
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let i = 0; i < dots.length; i++) {
    if (dots[i] === ground) continue;
    const y = Math.floor(i / width);
    left = Math.min(left, i % width);
    right = Math.max(right, (i % width) + 1);
    top = Math.min(top, y);
    bottom = y + 1;
  }
  if (!right) [left, top, right, bottom] = [0, 0, width, height];
  // Whole pixels keep the image sharp.
  const full = (n: number) => Math.round(n / scale);
  const size = { width: full(right - left), height: full(bottom - top) };
  return { x: full(left), y: full(top), ...size, ground: `rgb(${data.slice(-4, -1).join(" ")})` };
}

/** Shows the given part of a loaded image across the width of its parent. */
export function frame(image: HTMLImageElement, { x, y, width }: { x: number; y: number; width: number }) {
  image.style.width = `${(100 * image.naturalWidth) / width}%`;
  image.style.translate = `${(-100 * x) / image.naturalWidth}% ${(-100 * y) / image.naturalHeight}%`;
}

/** Shows a screenshot without its empty margins, centred on its own background. */
export function trimmed(project: Project, image: Image, alt: string): HTMLElement {
  const img = h("img", { loading: "lazy", decoding: "async", alt, src: project.imageURL(image) });
  const crop = h("div", { class: "crop" }, img);
  const box = h("div", { class: "trimmed" }, crop);
  img.addEventListener("error", () => box.replaceWith(h("p", { class: "remark" }, "The screenshot cannot be shown.")));
  img.addEventListener("load", () => {
    const area = content(img, QUICK_SCAN);
    box.style.background = area.ground;
    crop.style.setProperty("--width", String(area.width));
    crop.style.setProperty("--height", String(area.height));
    frame(img, area);
    box.classList.add("ready");
  });
  return box;
}
