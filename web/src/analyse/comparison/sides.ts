import type { LegendEntry } from "../../chart/Figure";
import { plural } from "../../format/format";
import type { Pair } from "../groups/pairs";
import type { Comparison } from "./wording";

export const sides = ["a", "b"] as const;

/** Says which group is A and which is B, where the page is not there to. */
export const pairLegend = (pair: Pair, comparison: Comparison): LegendEntry[] =>
  sides.map((side) => ({
    label: `${side.toUpperCase()}: ${pair[side].name} (${plural(comparison[side].size, "trial")})`,
    colour: `var(--group-${side})`,
    shape: "box",
  }));
