import { expect, test } from "vitest";
import {
  formatCamera,
  inCircle,
  inLasso,
  lineUpFailed,
  nearest,
  type Point,
  parseCamera,
  pointAt,
  project,
  WHOLE_MAP,
  zoomAt,
} from "./geometry";

const size = { width: 400, height: 300 };
const pointsAt = (...points: Point[]) => ({
  id: points.map((_, row) => row + 1),
  x: points.map(([x]) => x),
  y: points.map(([, y]) => y),
});

test("the whole map shows the layout's corners and the failed trials", () => {
  const pixels = project(pointsAt([-0.1, -0.1], [1, 1]), WHOLE_MAP, size);
  const frame: Point[] = [
    [0, 0],
    [400, 0],
    [400, 300],
    [0, 300],
  ];

  expect(inLasso(pixels, frame)).toEqual([0, 1]);
});

test("a new trial, however far out, moves no other", () => {
  const before = project(pointsAt([0.2, 0.7]), WHOLE_MAP, size);
  const after = project(pointsAt([0.2, 0.7], [9, -9]), WHOLE_MAP, size);

  expect(pointAt(after, 0)).toEqual(pointAt(before, 0));
});

test("zooming keeps the trial under the pointer in place", () => {
  const map = pointsAt([0.2, 0.7]);
  const pixel = pointAt(project(map, WHOLE_MAP, size), 0);
  const camera = zoomAt(WHOLE_MAP, size, 3, pixel);
  const [x, y] = pointAt(project(map, camera, size), 0);

  expect(camera.zoom).toBe(3);
  expect(x).toBeCloseTo(pixel[0], 3);
  expect(y).toBeCloseTo(pixel[1], 3);
});

test("a camera survives the URL, and nonsense there shows the whole map", () => {
  const camera = { x: -0.25, y: 0.5, zoom: 4 };

  expect(parseCamera(formatCamera(camera))).toEqual(camera);
  expect(parseCamera("1_x_2")).toBe(WHOLE_MAP);
  expect(parseCamera("1_1_0")).toBe(WHOLE_MAP);
});

test("a lasso leaves out what lies in its hollow", () => {
  const arrowhead: Point[] = [
    [0, 0],
    [50, 100],
    [100, 0],
    [50, 50],
  ];

  expect(inLasso(pointsAt([50, 20], [50, 70], [200, 70]), arrowhead)).toEqual([1]);
});

test("the ring takes what is within it, and the pointer the topmost of the nearest", () => {
  const pixels = pointsAt([10, 10], [10, 10], [13, 14], [30, 30]);

  expect(inCircle(pixels, [10, 10], 5)).toEqual([0, 1, 2]);
  expect(nearest(pixels, [9, 9], 8)).toBe(1);
  expect(nearest(pixels, [100, 100], 8)).toBeUndefined();
});

test.each([2, 400])("%i failed trials each get a place in view, below the others", (count) => {
  const map = pointsAt([0, 0], ...Array.from({ length: count }, (): Point => [-0.1, -0.1]));
  const pixels = project(
    lineUpFailed(map, (id) => id > 1),
    WHOLE_MAP,
    size,
  );
  const [[, lowest], ...failed] = map.id.map((_, row) => pointAt(pixels, row));

  expect(new Set(failed.map(String)).size).toBe(count);
  expect(failed.filter(([x, y]) => x < 0 || x > 400 || y <= lowest || y > 300)).toEqual([]);
});
