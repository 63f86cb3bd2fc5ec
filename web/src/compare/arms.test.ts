import { expect, test } from "vitest";
import { armNames } from "./arms";

test("repeats go under the name of their series", () => {
  const campaigns = [
    { name: "a.1", series: "a" },
    { name: "sed-4.8", series: null },
    { name: "a.2", series: "a" },
  ];

  expect(armNames(campaigns)).toEqual(["a", "sed-4.8"]);
});
