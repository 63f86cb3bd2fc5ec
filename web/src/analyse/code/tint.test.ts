import { expect, test } from "vitest";
import { stepFrom, tintOf } from "./tint";

// Group A has 10 trials and group B has 100.
function tint(...hits: [number, number][]) {
  const branches = hits.map(([hits_a, hits_b], id) => ({ id, hits_a, hits_b }));
  const [hits_a, hits_b] = [Math.max(...hits.map(([a]) => a)), Math.max(...hits.map(([, b]) => b))];
  return tintOf({ line: 1, hits_a, hits_b, branches }, { size_a: 10, size_b: 100 });
}

test("a line that both reach is A's if only A takes one of its branches", () => {
  expect(tint([10, 100], [5, 0])).toEqual({ owner: "a", gap: 0.5 });
});

test("rates decide and not counts, and a small gap is none", () => {
  expect(tint([10, 50])).toEqual({ owner: "a", gap: 0.5 });
  expect(tint([5, 60], [0, 0])).toEqual({ owner: "both", gap: 0 });
});

test("one trial is enough to own a branch that the other group never took", () => {
  expect(tint([10, 100], [0, 1])).toEqual({ owner: "b", gap: 0.01 });
  expect(tint([0, 0], [0, 0]).owner).toBe("none");
});

test("stepping through the differences goes round", () => {
  const lines = [4, 9, 30];

  expect([stepFrom(lines, 9, 1), stepFrom(lines, 30, 1), stepFrom(lines, 4, -1)]).toEqual([30, 4, 30]);
  expect(stepFrom([], 1, 1)).toBeUndefined();
});
