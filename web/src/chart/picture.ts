// Charts as files for papers: self-contained, and in the light theme on white.

import type { ReactElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

const carriedStyles = [
  "fill",
  "fill-opacity",
  "font-family",
  "font-size",
  "font-weight",
  "paint-order",
  "stroke",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "stroke-opacity",
  "stroke-width",
  "text-anchor",
];

/** A CSS pixel is a 96th of an inch, so this gives over 300 dots per inch. */
const pixelsPerPoint = 4;

/** Draws a figure off the page, and writes its style sheets into its attributes. */
export function standalone(figure: ReactElement): SVGSVGElement {
  const stage = document.createElement("div");
  stage.dataset.theme = "light";
  Object.assign(stage.style, { position: "fixed", left: "100vw" });
  const root = createRoot(document.body.appendChild(stage));
  try {
    flushSync(() => root.render(figure));
    const drawn = stage.firstElementChild;
    if (!(drawn instanceof SVGSVGElement)) throw new Error("The chart could not be drawn.");
    const copy = drawn.cloneNode(true) as SVGSVGElement;
    carryStyles(drawn, copy);
    copy.setAttribute("viewBox", `0 0 ${drawn.width.baseVal.value} ${drawn.height.baseVal.value}`);
    return copy;
  } finally {
    root.unmount();
    stage.remove();
  }
}

/** Leaves out what an element inherits, which keeps the file small and easy to restyle. */
function carryStyles(from: Element, to: Element, inherited?: CSSStyleDeclaration) {
  const style = getComputedStyle(from);
  to.removeAttribute("class");
  to.removeAttribute("style");
  for (const name of carriedStyles) {
    const value = style.getPropertyValue(name);
    if (value === inherited?.getPropertyValue(name)) to.removeAttribute(name);
    else to.setAttribute(name, value);
  }
  [...from.children].forEach((child, position) => {
    carryStyles(child, to.children[position] as Element, style);
  });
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
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
