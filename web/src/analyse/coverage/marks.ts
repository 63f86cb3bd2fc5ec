// The trials on the map as few paths. An element for each of 22,000 would take seconds to draw.

import { range, rollups } from "d3-array";
import { type Point, type Points, pointAt, type Size } from "./geometry";

export interface MarkPath {
  /** Dots are stroked with round caps, crosses are stroked thinly, and slices are filled. */
  shape: "dot" | "cross" | "slice";
  colour: string;
  path: string;
}

export interface Look {
  radius: number;
  /** A trial without a colour is left out. */
  colourOf: (id: number) => string | undefined;
  hasFailed: (id: number) => boolean;
}

interface Spot {
  at: Point;
  failed: boolean;
  colours: string[];
}

/** The spots are stacked in this many layers, so that no colour lies on top throughout. */
const LAYERS = 60;
/** Smaller dots have no room for slices, and show one of their trials by lot. */
const LEAST_SLICED_RADIUS = 2.2;

const tenth = (pixel: number) => Math.round(pixel * 10) / 10;

/** An order that has nothing to do with time, and stays as it is when trials are added. */
const lot = (id: number) => Math.imul(id, 0x9e3779b1) >>> 0;

/** Trials so close that one would hide the other share a spot. */
function spotsOf(points: Points, { width, height }: Size, { radius, colourOf, hasFailed }: Look): Spot[] {
  const cell = radius * 1.2;
  const columns = Math.ceil(width / cell) + 1;
  const spots = new Map<number, Spot>();
  const lots = Uint32Array.from(points.id, lot);
  for (const row of range(lots.length).sort((a, b) => (lots[a] ?? 0) - (lots[b] ?? 0))) {
    const [x, y] = pointAt(points, row);
    const id = points.id[row] ?? 0;
    const colour = x < 0 || y < 0 || x > width || y > height ? undefined : colourOf(id);
    if (colour === undefined) continue;
    const failed = hasFailed(id);
    const key = (Math.floor(y / cell) * columns + Math.floor(x / cell)) * 2 + Number(failed);
    const spot = spots.get(key);
    if (spot) spot.colours.push(colour);
    else spots.set(key, { at: [x, y], failed, colours: [colour] });
  }
  return [...spots.values()];
}

/** A pie with each colour's share of the trials. */
function slices([x, y]: Point, radius: number, counts: [string, number][], total: number): MarkPath[] {
  const edge = (share: number) =>
    `${tenth(x + radius * Math.sin(2 * Math.PI * share))} ${tenth(y - radius * Math.cos(2 * Math.PI * share))}`;
  let done = 0;
  return counts.map(([colour, count]) => {
    const from = edge(done / total);
    done += count;
    const arc = `A${tenth(radius)} ${tenth(radius)} 0 ${Number(count > total / 2)} 1 ${edge(done / total)}`;
    return { shape: "slice", colour, path: `M${tenth(x)} ${tenth(y)}L${from}${arc}z` };
  });
}

function marksAt({ at, failed, colours }: Spot, radius: number): MarkPath[] {
  const [x, y] = at;
  const colour = colours[0] ?? "";
  if (failed) {
    const side = tenth(Math.max(3.5, radius));
    const path = `M${tenth(x - side / 2)} ${tenth(y - side / 2)}l${side} ${side}m0 -${side}l-${side} ${side}`;
    return [{ shape: "cross", colour, path }];
  }
  if (radius < LEAST_SLICED_RADIUS || colours.every((other) => other === colour))
    return [{ shape: "dot", colour, path: `M${tenth(x)} ${tenth(y)}h0` }];
  const counts = rollups(colours.toSorted(), (same) => same.length, String);
  return slices(at, radius * 1.25, counts, colours.length);
}

/** What is in view, in the order of drawing. */
export function markPaths(points: Points, size: Size, look: Look): MarkPath[] {
  const spots = spotsOf(points, size, look);
  const perLayer = Math.ceil(spots.length / LAYERS);
  return range(0, spots.length, perLayer || 1).flatMap((first) => {
    const layer = new Map<string, MarkPath>();
    for (const mark of spots.slice(first, first + perLayer).flatMap((spot) => marksAt(spot, look.radius))) {
      const key = mark.shape + mark.colour;
      layer.set(key, { ...mark, path: (layer.get(key)?.path ?? "") + mark.path });
    }
    return [...layer.values()];
  });
}
