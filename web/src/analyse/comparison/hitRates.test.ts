import { expect, test } from "vitest";
import { bars, branchRates, mostDifferentLines, stepOutline } from "./hitRates";

// Group A has 4 trials and group B has 10.
const rates = branchRates(
  {
    only_a: 2,
    only_b: 1,
    id: [1, 2, 3, 4, 5, 6],
    hits_a: [0, 4, 1, 4, 1, 4],
    hits_b: [9, 10, 0, 0, 10, 2],
    locations: { files: ["a.c", "b.c"], file: [0, 0, 0, 1, 1, 1], line: [5, 5, 9, 7, 7, 8] },
  },
  4,
  10,
);

test("branches run from those of A alone to those of B alone", () => {
  expect(rates.map(({ id }) => id)).toEqual([4, 3, 6, 2, 5, 1]);
  expect(rates[2]).toEqual({ id: 6, a: 1, b: 0.2, place: { file: "b.c", line: 8 } });
});

test("a bar averages its branches, and leads to the one that differs most", () => {
  const [first, , last] = bars(rates, 3);

  expect(first).toMatchObject({ a: 0.625, b: 0, branch: { id: 4 } });
  expect(last).toMatchObject({ a: 0.125, b: 0.95, branch: { id: 1 } });
  expect(bars(rates, 500)).toHaveLength(6);
  expect(bars([], 500)).toEqual([]);
});

test("a line is listed once, and a branch that both cover alike never", () => {
  expect(mostDifferentLines(rates, 9).map(({ id }) => id)).toEqual([4, 1, 6, 3]);
  expect(mostDifferentLines(rates, 2)).toHaveLength(2);
});

test("an outline climbs to each bar's height and returns to the axis", () => {
  expect(stepOutline([1, 0.25], 100, 40)).toBe("M0 40V0H50V30H100V40");
});
