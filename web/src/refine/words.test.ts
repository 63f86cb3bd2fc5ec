import { expect, test } from "vitest";
import { combinationInWords, markDifferences } from "./words";

test("a diff marks only the pieces that the other side lacks, and loses no text", () => {
  const line = "dfs, bfs, nurs:covnew; not dfs; default bfs";
  const pieces = markDifferences(line, "dfs, bfs, nurs:covnew; default dfs");
  expect(pieces.filter(({ differs }) => differs).map(({ text }) => text)).toEqual(["not dfs", "default bfs"]);
  expect(pieces.map(({ text }) => text).join("")).toBe(line);
});

test("a combination names its values and ranges", () => {
  const combination = { "max-depth": { between: { min: 1, max: 100 } }, search: { is: null } };
  expect(combinationInWords(combination)).toBe("max-depth=1..100 with search=unset");
});
