// The order of the parameters, and what a row says about one at a glance.

import { max } from "d3-array";
import type { Schemas } from "../../api/types";
import { formatSigned } from "../../format/format";
import { failedColour } from "../../theme/colours";
import type { MiniBar } from "../MiniBars";

export type ParameterEffect = Schemas["ParameterEffect"];
export type ValueEffect = Schemas["ValueEffect"];

export const orders = ["effect", "gain", "failures", "name"] as const;
export type Order = (typeof orders)[number];

/** Of the values that beat the default, the one that does by most. */
export const bestValue = ({ values, best_value }: ParameterEffect) =>
  best_value === null ? undefined : values[best_value];

/** The value that the daemon blames for failures. */
export const failingValue = ({ values, failing_value }: ParameterEffect) =>
  failing_value === null ? undefined : values[failing_value];

const scores: Record<Exclude<Order, "name">, (parameter: ParameterEffect) => number> = {
  effect: ({ importance }) => importance,
  gain: (parameter) => bestValue(parameter)?.from_default ?? 0,
  // The interval's lower end keeps a value with one trial, which failed, from coming first.
  failures: ({ values }) => max(values, ({ failures }) => failures.low) ?? 0,
};

export function ordered(parameters: ParameterEffect[], order: Order): ParameterEffect[] {
  if (order === "name") return parameters.toSorted((a, b) => a.name.localeCompare(b.name));
  return parameters.toSorted((a, b) => scores[order](b) - scores[order](a));
}

/** A bar for each value: its trials in the colour of their mean coverage, with the failed ones at its foot. */
export function valueBars(values: ValueEffect[], colourOf: (coverage: number) => string): MiniBar[] {
  const most = max(values, ({ trials }) => trials) || 1;
  return values.flatMap(({ trials, failures, mean_coverage }, left) => {
    const failed = { left, width: 0.85, height: failures.failed / most, colour: failedColour };
    if (failures.failed === trials) return [failed];
    const mean = (mean_coverage * trials) / (trials - failures.failed);
    return [{ ...failed, height: trials / most, colour: colourOf(mean) }, failed];
  });
}

/** One value's trials by coverage. The daemon counts the failed ones in the first bar. */
export function coverageBars(
  { histogram, failures }: ValueEffect,
  step: number,
  colourOf: (coverage: number) => string,
): MiniBar[] {
  const counts = [failures.failed, ...histogram.map((count, bar) => count - (bar ? 0 : failures.failed))];
  const most = max(counts) || 1;
  return counts.map((count, left) => ({
    left,
    width: 0.9,
    height: count / most,
    colour: left === 0 ? failedColour : colourOf((left - 0.5) * step),
  }));
}

/** Whole branches, unless the scale is so small that they would all read as 0, as under rarity. */
export function formatEffect(effect: number, scale: number, signed = false): string {
  if (scale >= 20) return signed ? formatSigned(effect) : effect.toFixed(0);
  const text = Math.abs(effect).toFixed(scale >= 2 ? 1 : 2);
  return signed && Number(text) > 0 ? (effect < 0 ? "−" : "+") + text : text;
}
