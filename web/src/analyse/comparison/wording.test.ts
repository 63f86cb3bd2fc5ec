import { expect, test } from "vitest";
import { formatP } from "../../format/format";
import { type Comparison, type Difference, headline, mergeVerdict } from "./wording";

const comparison = (accA: number | null, accB: number | null, gain: number | null, shared = 0) =>
  ({
    a: { size: 10, acc: accA },
    b: { size: 30, acc: accB },
    complementarity: gain,
    shared_trials: shared,
  }) as Comparison;

test.each([
  [comparison(800, 2000, 100), "Merging gains 100 branches (5%) over B alone."],
  [comparison(900, 800, 0, 1), "Merging gains nothing: A covers all that B does. They share 1 trial."],
  [comparison(800, 2000, 0, 10), "A is part of B, and is tested against the rest of it."],
  [comparison(null, null, null), "Without branch sets, the gain of merging is unknown."],
])("the verdict on a merge %#", (compared, verdict) => {
  expect(mergeVerdict(compared)).toBe(verdict);
});

test("a headline gives shares of each group, not counts", () => {
  const bins = [
    { condition: { is: "bfs" }, a: 8, b: 10 },
    { condition: { is: "dfs" }, a: 2, b: 50 },
    { condition: { is: null }, a: 0, b: 40 },
  ];

  expect(headline({ bins, telling_bin: 0, test: null } as Difference, 10, 100)).toEqual({
    subject: "bfs",
    a: "80%",
    b: "10%",
  });
});

test("a headline gives the means if they were tested", () => {
  const difference = { bins: [], mean_a: 1234.5, mean_b: 0.4567, test: { statistic: { test: "welch" } } };

  expect(headline(difference as unknown as Difference, 5, 5)).toEqual({
    subject: "mean",
    a: "1,235",
    b: "0.46",
  });
});

test("a p-value never reads as zero", () => {
  expect([1e-9, 0.0496, 0.5].map(formatP)).toEqual(["<0.001", "0.050", "0.50"]);
});
