// The ways of looking at a screenshot beside its earlier self. The two may differ in size, and meet at the top left.

import { type Child, h } from "../ui/dom";
import { count } from "../ui/format";
import type { Image } from "./model";
import { later } from "./parts";
import { picture, pixels } from "./picture";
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

type Size = { width: number; height: number };

/** A box of the given size, scaled down to fit, with a caption. */
function plate({ width, height }: Size, caption: Child[], ...content: Child[]): HTMLElement {
  const box = h("div", { class: "plate" }, ...content);
  const figure = h("figure", { class: "look" }, h("figcaption", {}, ...caption), box);
  figure.style.setProperty("--width", String(Number(width)));
  figure.style.setProperty("--height", String(Number(height)));
  return figure;
}

function layer(project: Project, image: Image, label: string, area: Size): HTMLElement {
  const img = picture(project, image, label);
  img.loading = "eager";
  img.style.width = `${(100 * image.width) / area.width}%`;
  return h("div", { class: "layer" }, img);
}

function caption(label: string, { width, height }: Size): HTMLElement {
  return h("span", {}, h("b", {}, label), `${width} × ${height}`);
}

export function single(project: Project, image: Image, label: string, area: Size = image): HTMLElement {
  return plate(area, [caption(label, image)], layer(project, image, label, area));
}

function slider(project: Project, before: Image, after: Image, area: Size): HTMLElement {
  const range = h("input", { type: "range", value: 50, "aria-label": "How much of before is shown" });
  const layers = [layer(project, after, "After", area), layer(project, before, "Before", area)];
  const figure = plate(area, [caption("Before", before), caption("After", after)], ...layers, range, h("i"));
  figure.classList.add("slider");
  range.addEventListener("input", () => figure.style.setProperty("--split", `${range.value}%`));
  return figure;
}

async function decode(project: Project, image: Image): Promise<HTMLImageElement> {
  const img = h("img", { src: project.imageURL(image) });
  await img.decode().catch(() => Promise.reject(new Error("A screenshot cannot be loaded.")));
  return img;
}

/** Marks each pixel that differs, on a faded copy of the later image. */
async function difference(project: Project, before: Image, after: Image): Promise<Child[]> {
  const [a, b] = await Promise.all([decode(project, before), decode(project, after)]);
  const width = Math.max(a.naturalWidth, b.naturalWidth);
  const height = Math.max(a.naturalHeight, b.naturalHeight);
  if (width * height > MOST_PIXELS) throw new Error("These images are too large to subtract. Use the slider.");
  const result = pixels(b, width, height);
  const old = new Uint32Array(pixels(a, width, height).data.buffer);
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
  const canvas = h("canvas", { width, height, role: "img", "aria-label": "The pixels that changed" });
  canvas.getContext("2d")?.putImageData(result, 0, 0);
  const share = (100 * changed) / dots.length;
  const tally = `${count(changed, "pixel")} (${changed && share < 0.1 ? "under 0.1" : share.toFixed(1)}%)`;
  return [plate({ width, height }, [h("span", {}, h("b", {}, "Difference"), tally)], canvas)];
}

export function compare(project: Project, before: Image, after: Image, mode: Mode): HTMLElement[] {
  const area = { width: Math.max(before.width, after.width), height: Math.max(before.height, after.height) };
  if (mode === "slider") return [slider(project, before, after, area)];
  if (mode === "difference") return [later(() => difference(project, before, after))];
  return [
    ...(mode === "after" ? [] : [single(project, before, "Before", area)]),
    ...(mode === "before" ? [] : [single(project, after, "After", area)]),
  ];
}
