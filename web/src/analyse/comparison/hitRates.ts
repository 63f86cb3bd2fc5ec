// The branches of two groups in an order that shows their difference, and the chart drawn of them.

import { greatest, mean, range } from "d3-array";
import type { Schemas } from "../../api/types";

export interface BranchRate {
  id: number;
  /** The share of each group's trials that covered it. */
  a: number;
  b: number;
  /** Absent for an import that does not say where its branches are. */
  place?: Place;
}

export interface Place {
  file: string;
  line: number;
}

export const gap = ({ a, b }: { a: number; b: number }) => Math.abs(a - b);

/** Those of A alone, then those of both, then those of B alone; each part from A's lead to B's. */
export function branchRates(
  { id, hits_a, hits_b, locations }: Schemas["BranchComparison"],
  sizeA: number,
  sizeB: number,
): BranchRate[] {
  const rates = id.map((id, row) => ({
    id,
    a: (hits_a[row] ?? 0) / Math.max(1, sizeA),
    b: (hits_b[row] ?? 0) / Math.max(1, sizeB),
    place: locations
      ? { file: locations.files[locations.file[row] ?? 0] ?? "", line: locations.line[row] ?? 0 }
      : undefined,
  }));
  const part = ({ a, b }: BranchRate) => (b === 0 ? 0 : a === 0 ? 2 : 1);
  // Rounding keeps branches of nearly equal lead in the order of their rates, and the curves calm.
  const lead = ({ a, b }: BranchRate) => Math.round((a - b) * 5);
  const height = (rate: BranchRate) => (part(rate) === 2 ? -rate.b : rate.a + rate.b);
  return rates.sort((x, y) => part(x) - part(y) || lead(y) - lead(x) || height(y) - height(x));
}

export interface Bar {
  /** The mean rates of its branches. */
  a: number;
  b: number;
  /** The one of them in which the groups differ most. */
  branch: BranchRate;
}

/** At most `count` bars of equal width. */
export function bars(rates: BranchRate[], count: number): Bar[] {
  const total = Math.min(rates.length, Math.floor(count));
  const edge = (bar: number) => Math.floor((bar * rates.length) / total);
  return range(total).flatMap((bar) => {
    const own = rates.slice(edge(bar), edge(bar + 1));
    const branch = greatest(own, gap);
    return branch ? { a: mean(own, (r) => r.a) ?? 0, b: mean(own, (r) => r.b) ?? 0, branch } : [];
  });
}

/** The outline of bars with heights from 0 to 1, closed along the bottom. */
export function stepOutline(heights: number[], width: number, height: number): string {
  const steps = heights.map((share, bar) => {
    const right = ((bar + 1) * width) / heights.length;
    return `V${+(height * (1 - share)).toFixed(1)}H${+right.toFixed(1)}`;
  });
  return `M0 ${height}${steps.join("")}V${height}`;
}

/** For each of the lines that differ most, its branch that does. */
export function mostDifferentLines(rates: BranchRate[], count: number): BranchRate[] {
  const lines = new Map<string, BranchRate>();
  for (const rate of rates.toSorted((x, y) => gap(y) - gap(x) || x.id - y.id)) {
    if (lines.size === count || gap(rate) === 0) break;
    const key = rate.place ? `${rate.place.file}:${rate.place.line}` : `${rate.id}`;
    if (!lines.has(key)) lines.set(key, rate);
  }
  return [...lines.values()];
}
