// The colours that stand for data.

import { interpolateViridis } from "d3-scale-chromatic";

/** A trial that covered nothing. */
export const failedColour = "var(--failed)";

/** The ramp from least coverage (0) to most (1). It leaves out viridis's dark end, which is too like failed. */
export const coverageRamp = (share: number) =>
  interpolateViridis(0.25 + 0.72 * Math.min(1, Math.max(0, share)));

/** The one scale for coverage. Give it the least coverage above zero, and the most. */
export function coverageScale(least: number, most: number): (coverage: number) => string {
  return (coverage) =>
    coverage === 0 ? failedColour : coverageRamp(most > least ? (coverage - least) / (most - least) : 1);
}

/** After Okabe and Ito, without the yellow and the black that one theme or the other hides. */
const categories = ["#2b7bd4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8b6fd6", "#8a8f98"];

/** The colour of an iteration, a campaign, a group or a parameter's value, by its position. */
export const categoryColour = (index: number) => categories[index % categories.length] as string;
