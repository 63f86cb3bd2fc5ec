import { expect, test } from "vitest";
import { remedyOf } from "./remedyOf";

const split = (cases: string) => remedyOf("split", (name) => ({ place: "a.c:3", cases })[name]);

test("cases are whole numbers between commas or spaces", () => {
  expect(split("0, -1 64")).toEqual({ kind: "split", place: "a.c:3", cases: [0, -1, 64] });
  expect(() => split("1, 2.5")).toThrow("`2.5` is not a whole number");
});
