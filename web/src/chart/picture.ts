// Charts as files for papers: self-contained, and in the light theme on white.

const carriedStyles = [
  "display",
  "dominant-baseline",
  "fill",
  "fill-opacity",
  "font-family",
  "font-size",
  "font-weight",
  "opacity",
  "paint-order",
  "stroke",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "stroke-opacity",
  "stroke-width",
  "text-anchor",
];

/** About 300 dots per inch at the size on screen. */
const pixelsPerPoint = 3;

/** A copy with its style sheets written into its attributes. Elements marked `data-screen-only` are left out. */
export function standalone(chart: SVGSVGElement): SVGSVGElement {
  const copy = chart.cloneNode(true) as SVGSVGElement;
  const onScreen = chart.getBoundingClientRect();
  const width = onScreen.width || chart.width.baseVal.value;
  const height = onScreen.height || chart.height.baseVal.value;
  for (const element of copy.querySelectorAll("[data-screen-only]")) element.remove();

  const stage = document.createElement("div");
  stage.dataset.theme = "light";
  Object.assign(stage.style, { position: "fixed", left: "100vw", color: "var(--text)" });
  stage.append(copy);
  document.body.append(stage);
  const styled = [copy, ...copy.querySelectorAll("*")].map((element) => {
    const style = getComputedStyle(element);
    return { element, values: carriedStyles.map((name) => [name, style.getPropertyValue(name)] as const) };
  });
  stage.remove();

  for (const { element, values } of styled) {
    element.removeAttribute("class");
    element.removeAttribute("style");
    for (const [name, value] of values) element.setAttribute(name, value);
  }
  if (!copy.hasAttribute("viewBox")) copy.setAttribute("viewBox", `0 0 ${width} ${height}`);
  copy.setAttribute("width", String(width));
  copy.setAttribute("height", String(height));
  return copy;
}

export const toSvg = (picture: SVGSVGElement) =>
  new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });

export async function toPng(picture: SVGSVGElement): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(toSvg(picture));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(image.width * pixelsPerPoint, image.height * pixelsPerPoint);
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser cannot draw a PNG. Save the chart as SVG instead.");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
