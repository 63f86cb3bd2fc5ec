// Which campaigns can be compared, and their comparison as a chart.

import type { Campaign, Schemas } from "../api/types";
import type { Chart } from "../chart/StepChart";
import { categoryColour } from "../theme/colours";

/** Each name once, with repeats such as `gcal.2` under their series. */
export const armNames = (campaigns: Pick<Campaign, "name" | "series">[]) => [
  ...new Set(campaigns.map(({ name, series }) => series ?? name)),
];

export const comparisonChart = ({ unit, steps, arms }: Schemas["Contest"]): Chart => ({
  unit,
  series: arms.map(({ name, curve }, index) => ({
    name,
    colour: categoryColour(index),
    x: steps,
    y: curve.map(({ median }) => median),
    band: { low: curve.map(({ min }) => min), high: curve.map(({ max }) => max) },
  })),
});
