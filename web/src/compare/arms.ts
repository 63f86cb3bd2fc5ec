// Which campaigns can be compared, and their comparison as a chart.

import type { Schemas } from "../api/types";
import type { Chart } from "../chart/StepChart";
import { categoryColour } from "../theme/colours";

/** Each name once, with repeats such as `gcal.2` under their series. A series has a first repeat, and `sed-4.9` has none. */
export function armNames(campaigns: string[]): string[] {
  const arms = campaigns.map((name) => {
    const series = name.replace(/\.\d+$/, "");
    return campaigns.includes(`${series}.1`) ? series : name;
  });
  return [...new Set(arms)];
}

export const contestChart = ({ unit, steps, arms }: Schemas["Contest"]): Chart => ({
  unit,
  series: arms.map(({ name, curve }, index) => ({
    name,
    colour: categoryColour(index),
    x: steps,
    y: curve.map(({ median }) => median),
    band: { low: curve.map(({ min }) => min), high: curve.map(({ max }) => max) },
  })),
});
