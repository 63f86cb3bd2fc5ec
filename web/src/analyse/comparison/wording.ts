// A comparison's numbers in words.

import type { Schemas } from "../../api/types";
import { formatCondition, formatCount, formatPercent, plural } from "../../format/format";

export type Comparison = Schemas["GroupComparison"];
export type Difference = Schemas["ParameterDifference"];

const rounded = (number: number) =>
  Math.abs(number) >= 100 ? formatCount(number) : `${Number(number.toPrecision(2))}`;

export function effectSize({ statistic }: Schemas["DifferenceTest"]): string {
  switch (statistic.test) {
    case "welch":
      return `Welch's t-test, Cohen's d ${statistic.cohens_d.toFixed(2)}`;
    case "chi_square":
      return `χ² test, Cramér's V ${statistic.cramers_v.toFixed(2)}`;
    case "fisher":
      return `Fisher's exact test of ${formatCondition(statistic.condition)}, odds ratio ${rounded(statistic.odds_ratio)}`;
  }
}

/** Each value's share of either group's trials. */
export function shares({ bins }: Difference, comparison: Comparison) {
  return bins.map((bin) => ({
    condition: bin.condition,
    label: formatCondition(bin.condition),
    a: bin.a / comparison.a.size,
    b: bin.b / comparison.b.size,
  }));
}

/** What differs most in a parameter, with A's figure and B's. */
export function headline(
  { bins, telling_bin, mean_a, mean_b, test }: Difference,
  sizeA: number,
  sizeB: number,
) {
  if (test?.statistic.test === "welch" && mean_a !== null && mean_b !== null) {
    return { subject: "mean", a: rounded(mean_a), b: rounded(mean_b) };
  }
  const bin = telling_bin === null ? undefined : bins[telling_bin];
  return (
    bin && {
      subject: formatCondition(bin.condition),
      a: formatPercent(bin.a / sizeA),
      b: formatPercent(bin.b / sizeB),
    }
  );
}

/** What merging the two gains, or why it gains nothing. */
export function mergeVerdict({ a, b, shared_trials, complementarity }: Comparison): string {
  if (shared_trials === Math.min(a.size, b.size)) {
    if (a.size === b.size) return "A and B have the same trials.";
    return a.size < b.size
      ? "A is part of B, and is tested against the rest of it."
      : "B is part of A, and is tested against the rest of it.";
  }
  const overlap = shared_trials > 0 ? ` They share ${plural(shared_trials, "trial")}.` : "";
  if (complementarity === null || a.acc === null || b.acc === null) {
    return `Without branch sets, the gain of merging is unknown.${overlap}`;
  }
  const [better, other] = a.acc >= b.acc ? ["A", "B"] : ["B", "A"];
  if (complementarity === 0)
    return `Merging gains nothing: ${better} covers all that ${other} does.${overlap}`;
  const share = formatPercent(complementarity / Math.max(a.acc, b.acc));
  return `Merging gains ${plural(complementarity, "branch", "branches")} (${share}) over ${better} alone.${overlap}`;
}
