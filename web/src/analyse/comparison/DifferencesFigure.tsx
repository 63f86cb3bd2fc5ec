// The parameters that differ most, as a grid of small charts.

import { max } from "d3-array";
import { drawBars } from "../../chart/Bars";
import { FIGURE_WIDTH, Figure, LINE_HEIGHT, Lines } from "../../chart/Figure";
import { textWidth, wrap } from "../../chart/text";
import { formatP, formatPercent, plural } from "../../format/format";
import type { Pair } from "../groups/pairs";
import { gap } from "./hitRates";
import { pairLegend, sides } from "./sides";
import { type Comparison, type Difference, shares } from "./wording";

const COLUMNS = 3;
const MOST_PARAMETERS = 2 * COLUMNS;
const MOST_VALUES = 8;
const GAP = 16;
const WIDTH = (FIGURE_WIDTH - (COLUMNS - 1) * GAP) / COLUMNS;

function drawDifference(difference: Difference, comparison: Comparison) {
  const { name, test } = difference;
  const all = shares(difference, comparison);
  const widest = all.toSorted((x, y) => gap(y) - gap(x)).slice(0, MOST_VALUES);
  const rows = all
    .filter((bin) => widest.includes(bin))
    .map((bin) => ({
      label: bin.label,
      bars: sides.map((side) => ({
        size: bin[side],
        colour: `var(--group-${side})`,
        text: formatPercent(bin[side]),
      })),
    }));
  const heading = wrap(name, WIDTH, (text) => textWidth(text, 700));
  const facts = [
    ...wrap(test ? `${test.magnitude} effect, p ${formatP(test.adjusted_p)}` : "not tested", WIDTH),
    ...(rows.length < all.length ? [`${rows.length} of ${all.length} values`] : []),
  ];
  const top = (heading.length + facts.length) * LINE_HEIGHT + 3;
  const bars = drawBars(rows, WIDTH, max(widest, ({ a, b }) => Math.max(a, b)) ?? 1);
  const drawing = (
    <>
      <Lines lines={heading} top={0} fontWeight={700} />
      <Lines lines={facts} top={heading.length * LINE_HEIGHT} style={{ fill: "var(--text-muted)" }} />
      <g transform={`translate(0 ${top})`}>{bars.drawing}</g>
    </>
  );
  return { name, drawing, height: top + bars.height };
}

export function DifferencesFigure({
  title,
  comparison,
  pair,
}: {
  title: string;
  comparison: Comparison;
  pair: Pair;
}) {
  const differing = comparison.parameters.filter(({ test }) => test?.significant);
  const shown =
    differing.length > 0 ? differing.slice(0, MOST_PARAMETERS) : comparison.parameters.slice(0, COLUMNS);
  const charts = shown.map((difference) => drawDifference(difference, comparison));
  const [upper = 0, lower = -GAP] = [charts.slice(0, COLUMNS), charts.slice(COLUMNS)].map((row) =>
    max(row, ({ height }) => height),
  );
  const choice =
    differing.length === 0
      ? "No parameter differs significantly; these come closest."
      : shown.length < differing.length
        ? `The ${shown.length} most significant of ${plural(differing.length, "parameter")} that differ.`
        : "";
  return (
    <Figure
      title={title}
      legend={pairLegend(pair, comparison)}
      height={upper + GAP + lower}
      note={`Bars are shares of a group's trials, and p is adjusted for the number of parameters. ${choice}`}
    >
      {charts.map(({ name, drawing }, position) => (
        <g
          key={name}
          transform={`translate(${(position % COLUMNS) * (WIDTH + GAP)} ${position < COLUMNS ? 0 : upper + GAP})`}
        >
          {drawing}
        </g>
      ))}
    </Figure>
  );
}
