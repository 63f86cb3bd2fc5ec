// From the map's coordinates to pixels, and what is drawn and found there.

import { range } from "d3-array";
import { contourDensity } from "d3-contour";
import { geoPath } from "d3-geo";
import { polygonContains } from "d3-polygon";

export type Point = [number, number];

export interface Size {
  width: number;
  height: number;
}

/** The part of the map in view, whatever the panel's size. */
export interface Camera {
  x: number;
  y: number;
  zoom: number;
}

/** Columns with one entry for each trial. */
export interface Points {
  id: ArrayLike<number>;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
}

/** The layout spans 0 to 1, and failed trials lie below it. */
export const WHOLE_MAP: Camera = { x: 0.45, y: 0.45, zoom: 1 };
const SPAN = 1.22;
const MOST_ZOOM = 200;
const FEWEST_ZOOM = 0.5;

/** The axes mean nothing, so the map may stretch this much to fill its panel. */
const MOST_STRETCH = 1.6;

function pixelsPerUnit({ zoom }: Camera, { width, height }: Size): Point {
  const fit = (side: number, other: number) => (Math.min(side, other * MOST_STRETCH) * zoom) / SPAN;
  return [fit(width, height), fit(height, width)];
}

/** The strip below the layout in which the failed trials stand. */
const STRIP = { left: -0.11, top: -0.065, length: 0.92, step: 0.034, rows: 3 };

/** The daemon puts all failed trials at one spot. This gives each a place, to be seen and picked. */
export function lineUpFailed({ id, x, y }: Points, hasFailed: (id: number) => boolean): Points {
  const lined = { id, x: Float32Array.from(x), y: Float32Array.from(y) };
  const failed = range(id.length).filter((row) => hasFailed(id[row] ?? 0));
  const step = Math.min(STRIP.step, STRIP.length / Math.ceil(failed.length / STRIP.rows));
  failed.forEach((row, position) => {
    lined.x[row] = STRIP.left + Math.floor(position / STRIP.rows) * step;
    lined.y[row] = STRIP.top - (position % STRIP.rows) * STRIP.step;
  });
  return lined;
}

export function project(map: Points, camera: Camera, size: Size): Points {
  const [across, up] = pixelsPerUnit(camera, size);
  return {
    id: map.id,
    x: Float32Array.from(map.x, (x) => size.width / 2 + (x - camera.x) * across),
    y: Float32Array.from(map.y, (y) => size.height / 2 - (y - camera.y) * up),
  };
}

export function pan(camera: Camera, size: Size, [dx, dy]: Point): Camera {
  const [across, up] = pixelsPerUnit(camera, size);
  return { ...camera, x: camera.x - dx / across, y: camera.y + dy / up };
}

/** What lies under `pixel` stays there. */
export function zoomAt(camera: Camera, size: Size, factor: number, pixel: Point): Camera {
  const [dx, dy] = [pixel[0] - size.width / 2, pixel[1] - size.height / 2];
  const zoom = Math.min(MOST_ZOOM, Math.max(FEWEST_ZOOM, camera.zoom * factor));
  return pan({ ...pan(camera, size, [-dx, -dy]), zoom }, size, [dx, dy]);
}

export function formatCamera({ x, y, zoom }: Camera): string {
  return [x.toFixed(6), y.toFixed(6), zoom.toFixed(3)].join("_");
}

export function parseCamera(word: string): Camera {
  const [x = Number.NaN, y = Number.NaN, zoom = 0] = word.split("_").map(Number);
  const sound = Number.isFinite(x + y) && zoom >= FEWEST_ZOOM && zoom <= MOST_ZOOM;
  return sound ? { x, y, zoom } : WHOLE_MAP;
}

export const pointAt = (points: Points, row: number): Point => [points.x[row] ?? 0, points.y[row] ?? 0];

function rowsWhere(points: Points, test: (point: Point) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < points.id.length; row++) if (test(pointAt(points, row))) rows.push(row);
  return rows;
}

export function inLasso(points: Points, lasso: Point[]): number[] {
  if (lasso.length < 3) return [];
  const [xs, ys] = [lasso.map(([x]) => x), lasso.map(([, y]) => y)];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
  const inBounds = ([x, y]: Point) => x >= left && x <= right && y >= top && y <= bottom;
  return rowsWhere(points, (point) => inBounds(point) && polygonContains(lasso, point));
}

export function inCircle(points: Points, [cx, cy]: Point, radius: number): number[] {
  return rowsWhere(points, ([x, y]) => (x - cx) ** 2 + (y - cy) ** 2 <= radius ** 2);
}

/** Of trials at one spot it is the last. */
export function nearest(points: Points, [cx, cy]: Point, radius: number): number | undefined {
  let [best, least]: [number | undefined, number] = [undefined, radius ** 2];
  for (let row = 0; row < points.id.length; row++) {
    const gap = ((points.x[row] ?? 0) - cx) ** 2 + ((points.y[row] ?? 0) - cy) ** 2;
    if (gap <= least) [best, least] = [row, gap];
  }
  return best;
}

export function dotRadius(trials: number, { width, height }: Size, zoom: number): number {
  const room = Math.sqrt((width * height * zoom) / Math.max(1, trials));
  return Math.min(5, Math.max(1.5, room / 6));
}

/** Lines of equal density of the rows, the outermost first. */
export function contourPaths(points: Points, rows: number[], size: Size): string[] {
  const density = contourDensity<number>()
    .x((row) => points.x[row] ?? 0)
    .y((row) => points.y[row] ?? 0)
    .size([size.width, size.height])
    .bandwidth(Math.min(size.width, size.height) / 24)
    .thresholds(7);
  const path = geoPath().digits(1);
  return density(rows).flatMap((contour) => path(contour) ?? []);
}
