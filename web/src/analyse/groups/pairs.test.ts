import { expect, test } from "vitest";
import { cellsOf, type Group, pairWith, resolvePair } from "./pairs";

const groups = ["all", "top", "1", "2"].map((id) => ({ id, built_in: !Number(id) }) as Group);

test.each([
  [null, null, "top all"],
  ["1", "2", "1 2"],
  ["deleted", "2", "top 2"],
  ["all", "deleted", "all top"],
  ["deleted", "top", "all top"],
])("the address's %s and %s compare %s", (a, b, ids) => {
  const pair = resolvePair(groups, a, b);

  expect(`${pair?.a.id} ${pair?.b.id}`).toBe(ids);
});

test("two lassos in a row are compared with each other", () => {
  expect(pairWith("1", resolvePair(groups, null, null))).toEqual({ a: "1", b: "all" });
  expect(pairWith("2", resolvePair(groups, "1", "all"))).toEqual({ a: "1", b: "2" });
  expect(pairWith("3", resolvePair(groups, "1", "2"))).toEqual({ a: "2", b: "3" });
});

test("the matrix reads the same both ways, and has no gain without branch sets", () => {
  const pairs = [{ a: 0, b: 1, merged_acc: null, complementarity: null, differing_parameters: 4 }];
  const matrix = { groups: ["top", "7"], pairs };
  const { at, most } = cellsOf(matrix, "parameters");

  expect([at("top", "7"), at("7", "top"), at("7", "7"), most]).toEqual([4, 4, undefined, 4]);
  expect(cellsOf(matrix, "gain").at("top", "7")).toBeUndefined();
});
