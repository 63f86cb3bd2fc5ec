import { expect, test } from "vitest";
import { formatDuration, formatMoment, formatPercent, formatValue } from "./format";

test.each([
  [0.25, "0.3s"],
  [59.6, "1m"],
  [90, "1m 30s"],
  [3605, "1h"],
  [93_784, "1d 2h"],
  [null, "–"],
])("%s seconds read as %s", (seconds, text) => {
  expect(formatDuration(seconds)).toBe(text);
});

test("only none reads as 0%, and only all as 100%", () => {
  expect([0, 0.001, 0.5, 0.999, 1, Number.NaN].map(formatPercent)).toEqual([
    "0%",
    "<1%",
    "50%",
    ">99%",
    "100%",
    "–",
  ]);
});

test("a value reads as the command line takes it", () => {
  expect([null, false, 0, [4, 8]].map(formatValue)).toEqual(["unset", "false", "0", "[4, 8]"]);
});

test("a date has its year", () => {
  expect(formatMoment(new Date(2025, 0, 3, 9, 5).getTime())).toBe("3 Jan 2025, 09:05");
});
