import { expect, test } from "vitest";
import { dotPaths, durationTicks, ordinals, stepPath, valueAt } from "./geometry";

const same = (value: number) => value;
const curve = { x: [1, 2, 3, 4, 5], y: [10, 10, 12, 12, 12] };

test("a step line has a corner only where it rises, and runs to its last point", () => {
  expect(stepPath(curve, same, same)).toBe("M1,10H3V12H5V12");
});

test("a step line holds its value between points, and has none beyond its ends", () => {
  expect([0, 1, 2.9, 3, 5, 6].map((at) => valueAt(curve, at))).toEqual([
    undefined,
    10,
    10,
    12,
    12,
    undefined,
  ]);
});

test("dots that fall together are drawn once, but a failed trial is never hidden by another", () => {
  const trials = { x: ordinals(1000), y: ordinals(1000).map((x) => (x === 500 ? 0 : 1)) };
  const paths = dotPaths(
    trials,
    () => 7,
    () => 9,
    (y) => (y === 0 ? "red" : "green"),
  );
  expect(Object.fromEntries(paths)).toEqual({ green: "M7,9h0", red: "M7,9h0" });
});

test("time is marked at round times", () => {
  expect(durationTicks(4000, 5)).toEqual([0, 900, 1800, 2700, 3600]);
  expect(durationTicks(9 * 86_400, 3)).toEqual([0, 3, 6, 9].map((days) => days * 86_400));
});
