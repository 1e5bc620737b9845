/** Whether an element is on a dark ground, judged by its text, since a page need not follow the system's scheme. */
export function isDark(element: Element): boolean {
  const pen = document.createElement("canvas").getContext("2d");
  if (!pen) return false;
  // A canvas turns every way of writing a colour into RGB.
  pen.fillStyle = getComputedStyle(element).color;
  pen.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = pen.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 150;
}
