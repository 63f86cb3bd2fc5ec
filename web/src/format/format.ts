// Numbers, times and values as people read them. A dash stands for a figure that is not known.

import type { Schemas, Value } from "../api/types";

const unknown = "–";
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const signed = new Intl.NumberFormat("en", { maximumFractionDigits: 0, signDisplay: "exceptZero" });
const moment = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});

export const formatCount = (count: number | null | undefined) =>
  count == null ? unknown : whole.format(count);

export const formatSigned = (change: number) => signed.format(change).replace("-", "−");

/** A share from 0 to 1. Only none reads as 0%, and only all as 100%. */
export function formatPercent(share: number): string {
  if (!Number.isFinite(share)) return unknown;
  if (share > 0 && share < 0.005) return "<1%";
  if (share < 1 && share >= 0.995) return ">99%";
  return `${Math.round(share * 100)}%`;
}

export const formatP = (p: number) => (p < 0.001 ? "<0.001" : p.toFixed(p < 0.1 ? 3 : 2));

export const plural = (count: number, one: string, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

const units = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** The two largest units, as in `2h 5m`. */
export function formatDuration(seconds: number | null | undefined): string {
  if (seconds == null) return unknown;
  if (seconds < 10) return `${Number(Math.max(0, seconds).toFixed(1))}s`;
  let rest = Math.round(seconds);
  return units
    .filter(([, size]) => size <= rest)
    .slice(0, 2)
    .flatMap(([unit, size]) => {
      const count = Math.floor(rest / size);
      rest %= size;
      return count > 0 ? [`${count}${unit}`] : [];
    })
    .join(" ");
}

export const formatMoment = (time: string | number) => moment.format(new Date(time));

/** As `kleetune refine` takes it. */
export function formatValue(value: Value | undefined): string {
  if (value == null) return "unset";
  return Array.isArray(value) ? `[${value.join(", ")}]` : String(value);
}

export const formatCondition = (condition: Schemas["Condition"]) =>
  "is" in condition ? formatValue(condition.is) : `${condition.between.min}..${condition.between.max}`;

export const sameValue = (a: Value | undefined, b: Value | undefined) =>
  JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

export const originNames = { klee: "KLEE", examples: "examples", mutation: "mutation" } as const;
export const testsWithoutTrial = { klee: "Search", examples: "Example", mutation: "Mutant" } as const;
export type Origin = keyof typeof originNames;

/** KLEE, and the others that have a branch. None if every branch is KLEE's. */
export function originsIn(acc: Schemas["AccByOrigin"] | null | undefined): Origin[] {
  const others = (["examples", "mutation"] as const).filter((origin) => acc?.[origin]);
  return others.length > 0 ? ["klee", ...others] : [];
}

/** As in "KLEE 106, examples 794". Empty if every branch is KLEE's. */
export const formatOrigins = (acc: Schemas["AccByOrigin"] | null | undefined) =>
  originsIn(acc)
    .map((origin) => `${originNames[origin]} ${formatCount(acc?.[origin])}`)
    .join(", ");
