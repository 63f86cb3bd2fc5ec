import { expect, test } from "vitest";
import { type Choice, formatChoice, parseChoice } from "./choice";

test.each<Choice>([
  { kind: "trials", trials: [3, 8] },
  { kind: "branch", branch: 0 },
  { kind: "group", group: "top" },
  { kind: "parameter", parameter: "search", condition: { is: null } },
  { kind: "parameter", parameter: "max-depth", condition: { between: { min: 1, max: 2.5 } } },
])("a choice of $kind comes back from the address", (choice) => {
  expect(parseChoice(formatChoice(choice) ?? "")).toEqual(choice);
});

test.each(["", "branch-x", "[", "[1,{}]", '["search",null]', '["search",{"between":3}]'])(
  "%j chooses nothing",
  (word) => {
    expect(parseChoice(word)).toBeUndefined();
  },
);
