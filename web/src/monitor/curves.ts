// A campaign's progress as charts.

import { max, min } from "d3-array";
import type { Campaign, Progress } from "../api/types";
import { ordinals, type Points } from "../chart/geometry";
import type { Chart, Mark } from "../chart/StepChart";
import { formatOrigins, originNames, originsIn, plural } from "../format/format";
import { categoryColour, coverageScale } from "../theme/colours";

export interface NamedProgress {
  name: string;
  progress: Progress;
}

const overTrials = (y: readonly number[]): Points => ({ x: ordinals(y.length), y });

function accCurve({ by_trial, by_time }: Progress, unit: Chart["unit"]): Points | undefined {
  if (unit === "trials") return by_trial.acc ? overTrials(by_trial.acc) : undefined;
  return by_time ? { x: by_time.seconds, y: by_time.acc } : undefined;
}

/** A curve for each origin, unless every branch is KLEE's. */
function originCurves(progress: Progress, unit: Chart["unit"]) {
  const x = accCurve(progress, unit)?.x;
  const steps = (unit === "trials" ? progress.by_trial : progress.by_time)?.acc_by_origin;
  if (!x || !steps) return [];
  return originsIn(steps.at(-1)).map((origin) => ({
    x,
    y: steps.map((acc) => acc[origin]),
    name: `First by ${originNames[origin]}`,
  }));
}

export const colourScaleOf = (coverage: readonly number[]) =>
  coverageScale(min(coverage, (count) => count || undefined) ?? 0, max(coverage) ?? 0);

function boundaries(iterations: Campaign["iterations"], progress: Progress, unit: Chart["unit"]): Mark[] {
  if (iterations.length < 2) return [];
  return iterations.flatMap(({ number, edits, started_after }) => {
    const x =
      unit === "seconds" ? started_after : progress.iterations.find((it) => it.number === number)?.offset;
    const label = `Iteration ${number}${edits.length > 0 ? ` · ${plural(edits.length, "edit")}` : ""}`;
    return x === undefined ? [] : [{ x, label, brief: `${number}`, details: edits.map(({ text }) => text) }];
  });
}

/** Acc of the campaign and of those laid over it. Over trials, each trial's own coverage is a dot. */
export function growthChart(
  own: NamedProgress,
  overlaid: NamedProgress[],
  iterations: Campaign["iterations"],
  unit: Chart["unit"],
): Chart {
  const { coverage, id } = own.progress.by_trial;
  const totals = [own, ...overlaid].flatMap(({ name, progress }) => {
    const curve = accCurve(progress, unit);
    const origins = formatOrigins(progress.figures.acc_by_origin);
    return curve
      ? [{ ...curve, name: overlaid.length === 0 ? "Acc" : origins ? `${name} (${origins})` : name }]
      : [];
  });
  const parts = overlaid.length === 0 ? originCurves(own.progress, unit) : [];
  return {
    unit,
    series: [...totals, ...parts].map((curve, index) => ({ ...curve, colour: categoryColour(index) })),
    dots:
      unit === "trials" ? { ...overTrials(coverage), ids: id, colourOf: colourScaleOf(coverage) } : undefined,
    marks: boundaries(iterations, own.progress, unit),
  };
}

/** Each iteration's own Acc, from its first trial. */
export function iterationsChart({ iterations }: Progress): Chart {
  return {
    unit: "trials",
    series: iterations.flatMap(({ number, acc }) =>
      acc ? [{ ...overTrials(acc), name: `Iteration ${number}`, colour: categoryColour(number - 1) }] : [],
    ),
  };
}
