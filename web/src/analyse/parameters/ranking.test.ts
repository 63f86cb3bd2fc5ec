import { expect, test } from "vitest";
import { failedColour } from "../../theme/colours";
import {
  coverageBars,
  formatEffect,
  ordered,
  type ParameterEffect,
  type ValueEffect,
  valueBars,
} from "./ranking";

const value = (trials: number, failed: number, low: number, rest: Partial<ValueEffect> = {}) =>
  ({ trials, failures: { failed, low }, ...rest }) as ValueEffect;
const parameter = (name: string, importance: number, ...values: ValueEffect[]) =>
  ({ name, importance, values, best_value: null }) as ParameterEffect;

const search = parameter("search", 90, value(50, 5, 0.04, { from_default: 300 }));
const watchdog = parameter("watchdog", 40, value(50, 30, 0.46), value(50, 2, 0.01));
const optimize = { ...parameter("optimize", 60, value(50, 0, 0, { from_default: 80 })), best_value: 0 };

test.each([
  ["effect", "search optimize watchdog"],
  ["gain", "optimize watchdog search"],
  ["failures", "watchdog search optimize"],
  ["name", "optimize search watchdog"],
] as const)("by %s the order is %s", (order, names) => {
  expect(ordered([watchdog, search, optimize], order).map(({ name }) => name)).toEqual(names.split(" "));
});

test("a value's colour is that of its trials that did not fail", () => {
  const bars = valueBars([value(10, 5, 0, { mean_coverage: 400 }), value(20, 20, 0)], String);

  expect(bars.map(({ left, height, colour }) => [left, height, colour])).toEqual([
    [0, 0.5, "800"],
    [0, 0.25, failedColour],
    [1, 1, failedColour],
  ]);
});

test("failed trials get a bar apart from those that covered little", () => {
  const bars = coverageBars(value(7, 2, 0, { histogram: [3, 4] }), 100, String);

  expect(bars.map(({ height, colour }) => [height, colour])).toEqual([
    [0.5, failedColour],
    [0.25, "50"],
    [1, "150"],
  ]);
});

test("small effects keep their decimals", () => {
  expect([formatEffect(-41.6, 90, true), formatEffect(0.26, 3, true), formatEffect(0.004, 1, true)]).toEqual([
    "−42",
    "+0.3",
    "0.00",
  ]);
});
