// Who covers a line, judged by its branches: two groups often reach the same `if` and take different ways.

import { greatest } from "d3-array";
import type { Schemas } from "../../api/types";

type Hits = Pick<Schemas["BranchHits"], "hits_a" | "hits_b">;
type Sizes = Pick<Schemas["CodeFile"], "size_a" | "size_b">;

export type Owner = "a" | "b" | "both" | "none";

export const ownerOf = ({ hits_a, hits_b }: Hits): Owner =>
  hits_a > 0 ? (hits_b > 0 ? "both" : "a") : hits_b > 0 ? "b" : "none";

/** A's hit rate less B's. */
const leadOf = ({ hits_a, hits_b }: Hits, { size_a, size_b }: Sizes) =>
  hits_a / Math.max(1, size_a) - hits_b / Math.max(1, size_b);

/** Hit rates closer than this count as alike. */
const NOTABLE_GAP = 0.2;

export interface Tint {
  owner: Owner;
  /** The gap between the hit rates of the branch that decides, from 0 to 1. */
  gap: number;
}

export function tintOf(line: Schemas["LineHits"], sizes: Sizes): Tint {
  const gap = (branch: Hits) => Math.abs(leadOf(branch, sizes));
  const telling = line.branches.filter(
    (branch) => gap(branch) >= NOTABLE_GAP || ["a", "b"].includes(ownerOf(branch)),
  );
  const branch = greatest(telling, gap);
  if (!branch) return { owner: ownerOf(line), gap: 0 };
  return { owner: leadOf(branch, sizes) > 0 ? "a" : "b", gap: gap(branch) };
}

/** The nearest of the rising `lines` after or before `from`, going round at the end of the file. */
export function stepFrom(lines: number[], from: number, direction: 1 | -1): number | undefined {
  return direction > 0
    ? (lines.find((line) => line > from) ?? lines[0])
    : (lines.findLast((line) => line < from) ?? lines.at(-1));
}
