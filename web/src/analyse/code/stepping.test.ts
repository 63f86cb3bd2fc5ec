import { expect, test } from "vitest";
import { stepFrom } from "./stepping";

test("stepping through the differences goes round", () => {
  const lines = [4, 9, 30];

  expect([stepFrom(lines, 9, 1), stepFrom(lines, 30, 1), stepFrom(lines, 4, -1)]).toEqual([30, 4, 30]);
  expect(stepFrom([], 1, 1)).toBeUndefined();
});
