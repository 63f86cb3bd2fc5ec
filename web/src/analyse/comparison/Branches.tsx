// The two groups' hit rates on every branch, and the lines where they differ most.

import { type MouseEvent, useMemo, useState } from "react";
import type { Schemas } from "../../api/types";
import { FIGURE_WIDTH, Figure } from "../../chart/Figure";
import { figureFontSize } from "../../chart/text";
import { useSize } from "../../chart/useSize";
import { formatCount, formatPercent } from "../../format/format";
import { fileName, showLine } from "../code/place";
import type { Pair } from "../groups/pairs";
import { type Bar, type BranchRate, bars, branchRates, mostDifferentLines, stepOutline } from "./hitRates";
import { pairLegend } from "./sides";
import type { Comparison } from "./wording";

const LISTED_LINES = 40;

interface Props {
  branches: Schemas["BranchComparison"];
  sizeA: number;
  sizeB: number;
}

const nameOf = ({ id, place }: BranchRate) =>
  place ? `${fileName(place.file)}:${place.line}` : `branch ${id}`;
const ratesOf = ({ a, b }: BranchRate) => `A ${formatPercent(a)}, B ${formatPercent(b)}`;

export function Branches({ branches, sizeA, sizeB }: Props) {
  const rates = useMemo(() => branchRates(branches, sizeA, sizeB), [branches, sizeA, sizeB]);
  const lines = useMemo(() => mostDifferentLines(rates, LISTED_LINES), [rates]);
  return (
    <div className="branches">
      <Chart rates={rates} onlyA={branches.only_a} onlyB={branches.only_b} />
      <ul className="scroll small" aria-label="Lines where the groups differ most">
        {lines.map((rate) => (
          <li key={rate.id}>
            <button
              type="button"
              className="list-row branch-row"
              title={ratesOf(rate)}
              aria-label={`Show ${nameOf(rate)}: ${ratesOf(rate)}`}
              aria-disabled={!rate.place}
              onClick={() => rate.place && showLine(rate.place)}
            >
              <span className={rate.place ? "link truncate" : "truncate"}>{nameOf(rate)}</span>
              <span className="pair-bars">
                <i className="a" style={{ width: `${100 * rate.a}%` }} />
                <i className="b" style={{ width: `${100 * rate.b}%` }} />
              </span>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

interface ChartProps {
  rates: BranchRate[];
  onlyA: number;
  onlyB: number;
}

function Chart({ rates, onlyA, onlyB }: ChartProps) {
  const [frame, { width, height, rem }] = useSize();
  const [left, top] = [3.3 * rem, 1.6 * rem];
  const plot = {
    width: Math.max(0, width - left - 0.5 * rem),
    height: Math.max(0, height - top - 1.6 * rem),
  };
  const drawn = useMemo(() => bars(rates, plot.width / 2), [rates, plot.width]);
  const [pointed, setPointed] = useState(-1);
  const barAt = ({ clientX, currentTarget }: MouseEvent) =>
    Math.floor(((clientX - currentTarget.getBoundingClientRect().left - left) / plot.width) * drawn.length);
  const branch = drawn[pointed]?.branch;
  return (
    <div className="hit-rates" ref={frame}>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the list beside it leads to the same lines. */}
      <svg
        className="drawing"
        width={width}
        height={height}
        role="img"
        aria-label="Branch hit rates"
        onPointerMove={(event) => setPointed(barAt(event))}
        onPointerLeave={() => setPointed(-1)}
        onClick={(event) => {
          const place = drawn[barAt(event)]?.branch.place;
          if (place) showLine(place);
        }}
      >
        <g className="legend" transform={`translate(${left} ${top})`}>
          <text y={-0.5 * rem}>
            {branch ? `${nameOf(branch)}: ${ratesOf(branch)}` : "Trials that hit each branch"}
          </text>
          <Rates {...{ drawn, plot, rem, onlyA, onlyB }} total={rates.length} />
          {branch && (
            <path
              className="cursor"
              d={`M${((pointed + 0.5) * plot.width) / drawn.length} 0v${plot.height}`}
            />
          )}
        </g>
      </svg>
    </div>
  );
}

interface FigureProps extends Pick<Props, "branches"> {
  title: string;
  comparison: Comparison;
  pair: Pair;
}

export function BranchesFigure({ title, comparison, pair, branches }: FigureProps) {
  const rates = branchRates(branches, comparison.a.size, comparison.b.size);
  const [left, top] = [56, 8];
  const plot = { width: FIGURE_WIDTH - left, height: 240 };
  return (
    <Figure
      title={title}
      legend={pairLegend(pair, comparison)}
      height={top + plot.height + 20}
      note="The branches that either group covered, from those of A alone to those of B alone, with their counts."
    >
      <text transform={`translate(10 ${top + plot.height / 2}) rotate(-90)`} textAnchor="middle">
        Trials that hit the branch
      </text>
      <g transform={`translate(${left} ${top})`}>
        <Rates
          drawn={bars(rates, plot.width)}
          plot={plot}
          rem={figureFontSize}
          onlyA={branches.only_a}
          onlyB={branches.only_b}
          total={rates.length}
        />
      </g>
    </Figure>
  );
}

interface RatesProps extends Omit<ChartProps, "rates"> {
  drawn: Bar[];
  plot: { width: number; height: number };
  rem: number;
  total: number;
}

function Rates({ drawn, plot: { width, height }, rem, onlyA, onlyB, total }: RatesProps) {
  const edges = [onlyA, total - onlyB].map((count) => (width * count) / Math.max(1, total));
  const middle = (width * (onlyA + total - onlyB)) / Math.max(1, 2 * total);
  // Under its part of the chart, as far as the labels on either side allow.
  const room = Math.min(9 * rem, width / 2);
  return (
    <g className="rate-plot">
      {[0, 0.5, 1].map((share) => (
        <g key={share} transform={`translate(0 ${height * (1 - share)})`}>
          <line className="rule" x2={width} />
          <text x={-4} dy="0.35em" textAnchor="end">
            {formatPercent(share)}
          </text>
        </g>
      ))}
      {(["b", "a"] as const).map((side) => (
        <path
          key={side}
          className={`rates ${side}`}
          d={stepOutline(
            drawn.map((bar) => bar[side]),
            width,
            height,
          )}
        />
      ))}
      <path className="edges" d={edges.map((x) => `M${x} 0v${height}`).join("")} />
      <g transform={`translate(0 ${height + 1.15 * rem})`}>
        <text className="a">only A {formatCount(onlyA)}</text>
        <text x={Math.min(width - room, Math.max(room, middle))} textAnchor="middle">
          both {formatCount(total - onlyA - onlyB)}
        </text>
        <text className="b" x={width} textAnchor="end">
          only B {formatCount(onlyB)}
        </text>
      </g>
    </g>
  );
}
