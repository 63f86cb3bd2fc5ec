// Which campaigns can be compared, and their comparison as a chart.

import type { Campaign, Schemas } from "../api/types";
import type { Chart } from "../chart/StepChart";
import { categoryColour } from "../theme/colours";

/** Each name once, with repeats such as `gcal.2` under their series. */
export const armNames = (campaigns: Pick<Campaign, "name" | "series">[]) => [
  ...new Set(campaigns.map(({ name, series }) => series ?? name)),
];

interface Curves extends Pick<Schemas["Contest"], "unit" | "steps"> {
  arms: Pick<Schemas["ContestArm"], "name" | "curve">[];
}

/** An arm has the colour of its place in `order`. */
export const comparisonChart = (
  { unit, steps, arms }: Curves,
  order = arms.map(({ name }) => name),
): Chart => ({
  unit,
  series: arms.map(({ name, curve }) => ({
    name,
    colour: categoryColour(order.indexOf(name)),
    x: steps,
    y: curve.map(({ median }) => median),
    band: { low: curve.map(({ min }) => min), high: curve.map(({ max }) => max) },
  })),
});
