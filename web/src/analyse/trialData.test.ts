import { expect, test } from "vitest";
import { magnitude, noConfigurations, readTrials, valueOfTrial, withValues } from "./trialData";

test("the colour scale starts at the least coverage of a trial that did not fail", () => {
  const trials = readTrials({
    id: [1, 2, 4],
    iteration: [1, 1, 2],
    coverage: [70, 0, 90],
    new_branches: null,
    unique_branches: null,
    outcome: [0, 1, 0],
    outcomes: ["finished", "crashed"],
    baselines: [1, 4],
  });

  expect(trials).toMatchObject({ least: 70, most: 90, hasBranchSets: false });
  expect(trials.byId.get(2)).toMatchObject({ outcome: "crashed", baseline: false });
});

test("later trials are added to the earlier ones, though their codes mean other values", () => {
  const kind = "categorical";
  const first = withValues(noConfigurations, {
    id: [1, 3],
    parameters: [{ name: "search", kind, values: ["bfs", "dfs"], codes: [0, 1] }],
  });
  const both = withValues(first, {
    id: [2, 3],
    parameters: [
      { name: "search", kind, values: ["dfs"], codes: [0, 0] },
      { name: "added", kind, values: [false], codes: [0, 0] },
    ],
  });

  expect([1, 2, 3].map((trial) => valueOfTrial(both, "search", trial))).toEqual(["bfs", "dfs", "dfs"]);
  expect([1, 2, 4].map((trial) => valueOfTrial(both, "added", trial))).toEqual([null, false, undefined]);
  expect(valueOfTrial(first, "search", 2)).toBeUndefined();
});

test("a list of numbers counts as its sum, and words as nothing", () => {
  expect([7, [2, 9], "2 13", ["a"], null].map(magnitude)).toEqual([7, 11, undefined, undefined, undefined]);
});
