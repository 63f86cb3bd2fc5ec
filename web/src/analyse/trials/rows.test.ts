import { expect, test } from "vitest";
import type { Parameter, Value } from "../../api/types";
import type { TrialRow } from "../trialData";
import { filterRows } from "./filter";
import { figureColumns, parameterColumn, sortRows } from "./rows";

const rows = [900, 0, 1200, 900].map(
  (coverage, row) => ({ id: row + 1, coverage, outcome: coverage ? "finished" : "crashed" }) as TrialRow,
);
const values = new Map<string, Value[]>([
  ["search", [null, "nurs:md2u", "bfs", "nurs:qc", null]],
  ["sym-arg", [null, [2, 9], [10], null, [3]]],
  ["sym-files", [null, "2 13", "2 3", "1 20", "2 3"]],
]);
const parameter = (name: string, kind: string) =>
  parameterColumn({ name, kind } as Parameter, { trials: new Set([1, 2, 3, 4]), values });
const columns = [
  ...Object.values(figureColumns),
  parameter("search", "categorical"),
  parameter("sym-arg", "integer"),
  parameter("sym-files", "categorical"),
];

test.each([
  ["-coverage", [3, 1, 4, 2]],
  ["search", [2, 1, 3, 4]],
  ["-search", [3, 1, 2, 4]],
  ["sym-arg", [4, 2, 1, 3]],
  ["sym-files", [3, 2, 4, 1]],
  ["nothing", [1, 2, 3, 4]],
])("sorted by %s the trials are %j", (sort, ids) => {
  expect(sortRows(rows, columns, sort).map(({ id }) => id)).toEqual(ids);
});

test.each([
  ["failed", [2]],
  ["#3", [3]],
  ["nurs", [1, 3]],
  ["crash", [2]],
  ["coverage >= 900 search!=nurs:qc", [1, 4]],
  ["search=unset", [4]],
  ["sym-arg=9", [1]],
  ["sym-arg<4", [1, 4]],
  ['sym-files="2 3"', [2, 4]],
  ["search=", [1, 2, 3, 4]],
  ["Coverage>1,000", [3]],
  ["coverage=1,200", [3]],
  ["1,200", [3]],
  ["coverage=1..900", [1, 4]],
  ["coverage = 901 .. 1,426", [3]],
  ["coverage=900-1,199", [1, 4]],
  ["coverage=0–899", [2]],
  ["coverage=901..", [3]],
  ["coverage!=1..900", [2, 3]],
  ["0<coverage<=900", [1, 4]],
  ["#2..3", [2, 3]],
  ["sym-arg=9..10", [1, 2]],
  ["sym-arg=[2, 9]", [1]],
  ["FAILED", [2]],
  ["SEARCH=BFS", [2]],
  ['outcome="KLEE crashed"', [2]],
  ["nurs, coverage>900", [3]],
])("the filter %s keeps %j", (filter, ids) => {
  const found = filterRows(rows, columns, filter);

  expect(found.rows.map(({ id }) => id)).toEqual(ids);
  expect(found.complaint).toBeUndefined();
});

test("a mistaken term is named, and the others still apply", () => {
  expect(filterRows(rows, columns, "serach=bfs failed")).toEqual({
    rows: [rows[1]],
    complaint: "There is no column serach",
  });
  expect(filterRows(rows, columns, "coverage>many").complaint).toBe("> needs a number, and many is none");
});
