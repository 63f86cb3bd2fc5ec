import { expect, test } from "vitest";
import { armNames } from "./arms";

test("repeats go under the name of their series", () => {
  expect(armNames(["a.1", "b", "a.2", "b.1", "c.d"])).toEqual(["a", "b", "c.d"]);
});

test("versions are no repeats", () => {
  expect(armNames(["sed-4.8", "sed-4.9"])).toEqual(["sed-4.8", "sed-4.9"]);
});
