// Which two groups are compared, and the matrix of all pairs.

import type { Schemas } from "../../api/types";

export type Group = Schemas["TrialGroup"];

export interface Pair {
  a: Group;
  b: Group;
}

/** A group that is not named, or is gone, gives way to the best trials or to all. */
export function resolvePair(groups: Group[], idA: string | null, idB: string | null): Pair | undefined {
  const first = (...ids: (string | null)[]) =>
    ids.map((wanted) => groups.find(({ id }) => id === wanted)).find((group) => group !== undefined);
  const a = first(idA, idB === "top" ? "all" : "top");
  const b = first(idB, a?.id === "all" ? "top" : "all");
  return a && b && { a, b };
}

/** A new group is compared with the user's last one, or else with all the trials. */
export function pairWith(made: string, current: Pair | undefined): { a: string; b: string } {
  const last = [current?.b, current?.a].find((group) => group && !group.built_in);
  return last ? { a: last.id, b: made } : { a: made, b: "all" };
}

/** The user's own groups come first, where a narrow matrix has room for them. */
export const ownFirst = (groups: Group[]) =>
  groups.toSorted((a, b) => Number(a.built_in) - Number(b.built_in));

export const measures = ["gain", "parameters"] as const;
export type Measure = (typeof measures)[number];

export interface Cells {
  /** Undefined for a group with itself, for one newer than the matrix, and for a gain without branch sets. */
  at: (a: string, b: string) => number | undefined;
  most: number;
}

export function cellsOf(matrix: Schemas["GroupMatrix"] | undefined, measure: Measure): Cells {
  const cells = new Map<string, number>();
  for (const pair of matrix?.pairs ?? []) {
    const figure = measure === "gain" ? pair.complementarity : pair.differing_parameters;
    const [a, b] = [matrix?.groups[pair.a], matrix?.groups[pair.b]];
    if (figure !== null) cells.set(`${a} ${b}`, figure).set(`${b} ${a}`, figure);
  }
  return { at: (a, b) => cells.get(`${a} ${b}`), most: Math.max(1, ...cells.values()) };
}

/** Light enough at its strongest for the theme's text to stay legible. */
export const cellOpacity = (figure: number, most: number) => (figure > 0 ? 0.08 + (0.4 * figure) / most : 0);
