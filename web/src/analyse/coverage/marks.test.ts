import { range } from "d3-array";
import { expect, test } from "vitest";
import type { Point } from "./geometry";
import { markPaths } from "./marks";

const size = { width: 400, height: 300 };

function marks(trials: [...Point, string | undefined][], radius = 4, failed: number[] = []) {
  const points = { id: range(trials.length), x: trials.map(([x]) => x), y: trials.map(([, y]) => y) };
  return markPaths(points, size, {
    radius,
    colourOf: (id) => trials[id]?.[2],
    hasFailed: (id) => failed.includes(id),
  });
}

test("a dot is not drawn if its like hides it, or it is out of view or has no colour", () => {
  expect(
    marks([
      [10, 10, "blue"],
      [10, 10, "blue"],
      [900, 10, "red"],
      [70, 70, undefined],
    ]),
  ).toEqual([{ shape: "dot", colour: "blue", path: "M10 10h0" }]);
});

test("trials at one spot share it by their colours", () => {
  expect(
    marks([
      [10, 10, "red"],
      [10, 10, "red"],
      [10, 10, "red"],
      [10, 10, "blue"],
    ]),
  ).toEqual([
    { shape: "slice", colour: "blue", path: "M10 10L10 5A5 5 0 0 1 15 10z" },
    { shape: "slice", colour: "red", path: "M10 10L15 10A5 5 0 1 1 10 5z" },
  ]);
});

test("where dots are too small to share, the later trials do not hide the earlier", () => {
  const layer = (colour: string) =>
    range(300).map((spot): [...Point, string] => [10 * (spot % 30), 10 * Math.floor(spot / 30), colour]);
  const drawn = marks([...layer("early"), ...layer("late")], 1.5);
  const early = drawn.filter(({ colour }) => colour === "early").flatMap(({ path }) => path.match(/M/g));

  expect(early.length).toBeGreaterThan(60);
  expect(early.length).toBeLessThan(240);
});

test("a failed trial is a cross, whatever its colour", () => {
  expect(marks([[10, 10, "blue"]], 4, [0])).toEqual([
    { shape: "cross", colour: "blue", path: "M8 8l4 4m0 -4l-4 4" },
  ]);
});
