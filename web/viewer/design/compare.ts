// The ways of looking at a screenshot beside its earlier self. The two may differ in size, and meet at the top left.

import { type Child, h } from "../ui/dom";
import { count } from "../ui/format";
import type { Image } from "./model";
import { content, frame, pixels } from "./picture";
import type { Project } from "./project";

export type Mode = "both" | "before" | "after" | "difference" | "slider";

export const MODES: [Mode, string][] = [
  ["both", "Side by side"],
  ["before", "Before"],
  ["after", "After"],
  ["difference", "Difference"],
  ["slider", "Slider"],
];

/** Past this, a difference would take more memory than a phone has. */
const MOST_PIXELS = 2 ** 25;
const MARK = [255, 0, 140, 255];

const MARGIN = 16;

type Area = { x: number; y: number; width: number; height: number };

/** The image's `alt` is its label. */
async function load(project: Project, image: Image, alt: string): Promise<HTMLImageElement> {
  const img = h("img", { alt, src: project.imageURL(image) });
  await img.decode().catch(() => Promise.reject(new Error("A screenshot cannot be loaded.")));
  return img;
}

/** What covers all the images, less the space above and to the left that is empty in each, as a centred story has. */
function cover(...images: HTMLImageElement[]): Area {
  const contents = images.map((image) => content(image, MOST_PIXELS));
  const x = Math.max(0, Math.min(...contents.map((c) => c.x)) - MARGIN);
  const y = Math.max(0, Math.min(...contents.map((c) => c.y)) - MARGIN);
  const width = Math.max(...images.map((image) => image.naturalWidth)) - x;
  const height = Math.max(...images.map((image) => image.naturalHeight)) - y;
  return { x, y, width, height };
}

/** A box of the area's size, scaled down to fit, with a caption. */
function plate({ width, height }: Area, caption: Child[], ...layers: Child[]): HTMLElement {
  const box = h("div", { class: "plate" }, ...layers);
  const figure = h("figure", { class: "look" }, h("figcaption", {}, ...caption), box);
  figure.style.setProperty("--width", String(width));
  figure.style.setProperty("--height", String(height));
  return figure;
}

function layer(image: HTMLImageElement, area: Area): HTMLElement {
  frame(image, area);
  return h("div", { class: "layer" }, image);
}

function caption({ alt, naturalWidth, naturalHeight }: HTMLImageElement): HTMLElement {
  return h("span", {}, h("b", {}, alt), `${naturalWidth} × ${naturalHeight}`);
}

function alone(image: HTMLImageElement, area = cover(image)): HTMLElement {
  return plate(area, [caption(image)], layer(image, area));
}

function slider(before: HTMLImageElement, after: HTMLImageElement, area: Area): HTMLElement {
  const range = h("input", { type: "range", value: 50, "aria-label": "How much of before is shown" });
  const figure = plate(area, [caption(before), caption(after)], layer(after, area), layer(before, area), range, h("i"));
  figure.classList.add("slider");
  range.addEventListener("input", () => figure.style.setProperty("--split", `${range.value}%`));
  return figure;
}

/** Marks each pixel that differs, on a faded copy of the later image. */
function difference(before: HTMLImageElement, after: HTMLImageElement, area: Area): HTMLElement {
  const [width, height] = [area.x + area.width, area.y + area.height];
  if (width * height > MOST_PIXELS) throw new Error("These images are too large to subtract. Use the slider.");
  const result = pixels(after, width, height);
  const old = new Uint32Array(pixels(before, width, height).data.buffer);
  const dots = new Uint32Array(result.data.buffer);
  let changed = 0;
  for (let i = 0; i < dots.length; i++) {
    if (dots[i] === old[i]) {
      result.data[4 * i + 3] = dots[i] ? 56 : 0;
    } else {
      result.data.set(MARK, 4 * i);
      changed++;
    }
  }
  const canvas = h("canvas", { width: area.width, height: area.height, role: "img", "aria-label": "What changed" });
  canvas.getContext("2d")?.putImageData(result, -area.x, -area.y);
  const share = (100 * changed) / dots.length;
  const tally = `${count(changed, "pixel")} (${changed && share < 0.1 ? "under 0.1" : share.toFixed(1)}%)`;
  return plate(area, [h("span", {}, h("b", {}, "Difference"), tally)], canvas);
}

export async function single(project: Project, image: Image, label: string): Promise<HTMLElement> {
  return alone(await load(project, image, label));
}

export async function compare(project: Project, from: Image, to: Image, mode: Mode): Promise<HTMLElement[]> {
  const [before, after] = await Promise.all([load(project, from, "Before"), load(project, to, "After")]);
  const area = cover(before, after);
  if (mode === "slider") return [slider(before, after, area)];
  if (mode === "difference") return [difference(before, after, area)];
  return { both: [before, after], before: [before], after: [after] }[mode].map((image) => alone(image, area));
}
