// The paths of a step chart. Their size is bounded by the pixels on screen, however many trials there are.

import { bisectRight } from "d3-array";

/** Points in rising order of x. */
export interface Points {
  x: readonly number[];
  y: readonly number[];
}

type Scale = (value: number) => number;

const tenth = (pixel: number) => Math.round(pixel * 10) / 10;

/** A line that holds each value until the next. */
export function stepPath({ x, y }: Points, toX: Scale, toY: Scale): string {
  return x
    .map((at, index) => {
      const value = y[index] ?? 0;
      if (index === 0) return `M${tenth(toX(at))},${tenth(toY(value))}`;
      const changes = value !== y[index - 1];
      return changes || index === x.length - 1 ? `H${tenth(toX(at))}V${tenth(toY(value))}` : "";
    })
    .join("");
}

/** One path of dots for each colour, to be stroked with round caps. Dots in one cell of two pixels are one. */
export function dotPaths({ x, y }: Points, toX: Scale, toY: Scale, colourOf: (y: number) => string) {
  const taken = new Set<number>();
  const paths = new Map<string, string>();
  x.forEach((at, index) => {
    const value = y[index] ?? 0;
    const [left, top] = [toX(at), toY(value)];
    const cell = (Math.round(left / 2) * 65_536 + Math.round(top / 2)) * 2 + Number(value === 0);
    if (taken.has(cell)) return;
    taken.add(cell);
    const colour = colourOf(value);
    paths.set(colour, `${paths.get(colour) ?? ""}M${tenth(left)},${tenth(top)}h0`);
  });
  return paths;
}

/** The step line's value at `at`, or undefined outside it. */
export function valueAt({ x, y }: Points, at: number): number | undefined {
  return at > (x.at(-1) ?? 0) ? undefined : y[bisectRight(x, at) - 1];
}

/** The numbers from 1 to `count`. */
export const ordinals = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

const durationSteps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

/** At most `most` ticks after 0, at round times such as every 15 minutes. */
export function durationTicks(seconds: number, most: number): number[] {
  const day = 86_400;
  const least = seconds / Math.max(1, most);
  const step = durationSteps.find((candidate) => candidate >= least) ?? Math.ceil(least / day) * day;
  return [0, ...ordinals(Math.floor(seconds / step)).map((count) => count * step)];
}
