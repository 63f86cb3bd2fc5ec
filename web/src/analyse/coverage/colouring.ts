// What a dot's colour stands for, and the legend that says so.

import { bisectCenter, range, rollup } from "d3-array";
import { interpolatePlasma } from "d3-scale-chromatic";
import type { Value } from "../../api/types";
import { formatCount, formatValue } from "../../format/format";
import { categoryColour, coverageRamp, failedColour } from "../../theme/colours";
import { magnitude, type Trials } from "../trialData";

export interface Colouring {
  title: string;
  colourOf: (trial: number) => string;
  /** Colours from least to most, with labels at even steps along them. */
  ramp?: { colours: string[]; labels: string[] };
  swatches: { label: string; colour: string; shape?: "cross" }[];
}

export const neutral = "#9aa1ab";

/** Dots of one colour are drawn together, so a ramp has only as many steps as the eye needs. */
const STEPS = 24;
const steps = (ramp: (share: number) => string) => range(STEPS).map((step) => ramp(step / (STEPS - 1)));
const stepAt = (colours: string[], share: number) => colours[Math.round(share * (STEPS - 1))] ?? neutral;

/** KLEE has eleven searchers, which is more than the common palette has colours. */
const palette = [...range(7).map(categoryColour), "#8c613c", "#b5bd22", "#f29e8e", "#1f5f6b", "#b0279b"];

export function byCoverage({ byId, least, most }: Trials): Colouring {
  const colours = steps(coverageRamp);
  const shareOf = (coverage: number) => (most > least ? (coverage - least) / (most - least) : 1);
  return {
    title: "Coverage",
    colourOf(trial) {
      const coverage = byId.get(trial)?.coverage;
      if (coverage === undefined) return neutral;
      return coverage === 0 ? failedColour : stepAt(colours, shareOf(coverage));
    },
    ramp: { colours, labels: [least, (least + most) / 2, most].map(formatCount) },
    swatches: [{ label: "failed", colour: failedColour, shape: "cross" }],
  };
}

const noValue = "no value";

type ValueOf = (trial: number) => Value | undefined;

/** The values in their own order, so that a colour does not change when another value overtakes it. */
export function byCategory(title: string, ids: number[], valueOfTrial: ValueOf): Colouring {
  const labelOf = (trial: number) => formatValue(valueOfTrial(trial));
  const loaded = ids.filter((trial) => valueOfTrial(trial) !== undefined);
  const uses = rollup(loaded, (trials) => trials.length, labelOf);
  const labels = [...uses.keys()]
    .sort((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0))
    .slice(0, palette.length)
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const colours = new Map(labels.map((label, position) => [label, palette[position] ?? neutral]));
  const swatches = [...colours].map(([label, colour]) => ({ label, colour }));
  const rest = uses.size > labels.length ? "other" : loaded.length < ids.length && noValue;
  return {
    title,
    colourOf: (trial) =>
      (valueOfTrial(trial) === undefined ? undefined : colours.get(labelOf(trial))) ?? neutral,
    swatches: rest ? [...swatches, { label: rest, colour: neutral }] : swatches,
  };
}

/** By rank among the different numbers, since many options are sampled on a log scale. */
export function byNumber(title: string, ids: number[], valueOfTrial: ValueOf): Colouring {
  const given = ids.flatMap((trial) => magnitude(valueOfTrial(trial)) ?? []);
  const numbers = Float64Array.from(new Set(given)).sort();
  if (numbers.length <= 3) return byCategory(title, ids, valueOfTrial);
  const colours = steps((share) => interpolatePlasma(0.12 + 0.78 * share));
  const last = numbers.length - 1;
  const label = (share: number) => `${Number(numbers[Math.round(share * last)]?.toPrecision(6))}`;
  const isEverAbsent = ids.some((trial) => valueOfTrial(trial) === undefined);
  const hasLists = ids.some((trial) => Array.isArray(valueOfTrial(trial)));
  return {
    title: hasLists ? `Σ ${title}` : title,
    colourOf(trial) {
      const number = magnitude(valueOfTrial(trial));
      return number === undefined ? neutral : stepAt(colours, bisectCenter(numbers, number) / last);
    },
    ramp: { colours, labels: [0, 0.5, 1].map(label) },
    swatches: given.length < ids.length ? [{ label: isEverAbsent ? noValue : "unset", colour: neutral }] : [],
  };
}

interface Side {
  name: string;
  trials: ReadonlySet<number>;
}

/** A trial of both groups shows as one of the smaller, as it counts in the comparison's tests. */
export function byPair(a: Side, b: Side): Colouring {
  const sides = [
    { ...a, colour: "var(--group-a)" },
    { ...b, colour: "var(--group-b)" },
  ];
  const smallerFirst = sides.toSorted((x, y) => x.trials.size - y.trials.size);
  return {
    title: "Group",
    colourOf: (trial) => smallerFirst.find(({ trials }) => trials.has(trial))?.colour ?? neutral,
    swatches: [
      ...sides.map(({ name, colour }) => ({ label: name, colour })),
      { label: "neither", colour: neutral },
    ],
  };
}
