import { expect, test } from "vitest";
import { coverageRamp, failedColour } from "../theme/colours";
import { growthChart } from "./curves";

const progress = {
  figures: { acc_by_origin: { klee: 11, examples: 0, mutation: 0 } },
  by_trial: { id: [1, 2, 4], coverage: [5, 0, 9], acc: [5, 5, 11] },
  by_time: { seconds: [30, 95], acc: [5, 11] },
  iterations: [
    { number: 1, offset: 0 },
    { number: 2, offset: 2 },
  ],
};
const iterations = [
  { number: 1, started_after: 0, edits: [] },
  { number: 2, started_after: 61, edits: [{ text: "remove search dfs" }] },
  { number: 3, started_after: 96, edits: [] },
];
const own = { name: "gcal", progress };

test("an iteration is marked with its edits where its trials start, or when it did", () => {
  expect(growthChart(own, [], iterations, "trials").marks).toEqual([
    { x: 0, label: "Iteration 1", brief: "1", details: [] },
    { x: 2, label: "Iteration 2 · 1 edit", brief: "2", details: ["remove search dfs"] },
  ]);
  expect(growthChart(own, [], iterations, "seconds").marks.map(({ x }) => x)).toEqual([0, 61, 96]);
});

test("failed trials are red, and do not stretch the scale of the others", () => {
  const { dots } = growthChart(own, [], iterations, "trials");
  expect(dots.y.map(dots.colourOf)).toEqual([coverageRamp(0), failedColour, coverageRamp(1)]);
});

test("an import without Acc has its dots and no line", () => {
  const bare = { name: "bare", progress: { ...progress, by_trial: { ...progress.by_trial, acc: null } } };
  expect(growthChart(bare, [], [], "trials")).toMatchObject({ series: [], dots: { y: [5, 0, 9] } });
});
