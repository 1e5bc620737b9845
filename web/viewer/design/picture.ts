// Screenshots as images.

import { h } from "../ui/dom";
import type { Image } from "./model";
import type { Project } from "./project";

export function picture(project: Project, image: Image, alt: string): HTMLImageElement {
  const { width, height } = image;
  return h("img", { loading: "lazy", decoding: "async", width, height, alt, src: project.imageURL(image) });
}

/** The image's pixels, from the top left of an area of the given size. */
export function pixels(image: HTMLImageElement, width: number, height: number, scale = 1): ImageData {
  const context = h("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("This browser cannot read an image's pixels.");
  context.drawImage(image, 0, 0, image.naturalWidth * scale, image.naturalHeight * scale);
  return context.getImageData(0, 0, width, height);
}

/** Content is looked for at this size, which is fine enough to frame it and quick. */
const SCAN = 200;

/** Finds what differs from the image's last pixel, which is taken for its background. */
function content(image: HTMLImageElement) {
  const scale = Math.min(1, SCAN / Math.sqrt(image.naturalWidth * image.naturalHeight));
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
  const [x, y, w, tall] = [left / scale, top / scale, (right - left) / scale, (bottom - top) / scale];
  return { x, y, width: w, height: tall, ground: `rgb(${data.slice(-4, -1).join(" ")})` };
}

/** Shows a screenshot without its empty margins, centred on its own background. */
export function trimmed(project: Project, image: Image, alt: string): HTMLElement {
  const img = picture(project, image, alt);
  const crop = h("div", { class: "crop" }, img);
  const box = h("div", { class: "trimmed" }, crop);
  img.addEventListener("error", () => box.replaceWith(h("p", { class: "remark" }, "The screenshot cannot be shown.")));
  img.addEventListener("load", () => {
    const { x, y, width, height, ground } = content(img);
    box.style.background = ground;
    crop.style.setProperty("--width", String(width));
    crop.style.setProperty("--height", String(height));
    img.style.width = `${(100 * img.naturalWidth) / width}%`;
    img.style.translate = `${(-100 * x) / img.naturalWidth}% ${(-100 * y) / img.naturalHeight}%`;
    box.classList.add("ready");
  });
  return box;
}
