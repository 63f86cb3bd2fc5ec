// The two groups' hit rates on every branch, and the lines where they differ most.

import { type MouseEvent, type RefObject, useMemo, useState } from "react";
import type { Schemas } from "../../api/types";
import { useSize } from "../../chart/useSize";
import { formatCount, formatPercent } from "../../format/format";
import { fileName, showLine } from "../code/place";
import { type BranchRate, bars, branchRates, mostDifferentLines, stepOutline } from "./hitRates";

const LISTED_LINES = 40;

interface Props {
  branches: Schemas["BranchComparison"];
  sizeA: number;
  sizeB: number;
  picture: RefObject<SVGSVGElement | null>;
}

const nameOf = ({ id, place }: BranchRate) =>
  place ? `${fileName(place.file)}:${place.line}` : `branch ${id}`;
const ratesOf = ({ a, b }: BranchRate) => `A ${formatPercent(a)}, B ${formatPercent(b)}`;

export function Branches({ branches, sizeA, sizeB, picture }: Props) {
  const rates = useMemo(() => branchRates(branches, sizeA, sizeB), [branches, sizeA, sizeB]);
  const lines = useMemo(() => mostDifferentLines(rates, LISTED_LINES), [rates]);
  return (
    <div className="branches">
      <Chart rates={rates} onlyA={branches.only_a} onlyB={branches.only_b} picture={picture} />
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

interface ChartProps extends Pick<Props, "picture"> {
  rates: BranchRate[];
  onlyA: number;
  onlyB: number;
}

function Chart({ rates, onlyA, onlyB, picture }: ChartProps) {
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
  const edges = [onlyA, rates.length - onlyB].map(
    (count) => (plot.width * count) / Math.max(1, rates.length),
  );
  return (
    <div className="hit-rates" ref={frame}>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the list beside it leads to the same lines. */}
      <svg
        ref={picture}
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
          {[0, 0.5, 1].map((share) => (
            <g key={share} transform={`translate(0 ${plot.height * (1 - share)})`}>
              <line className="rule" x2={plot.width} />
              <text x={-4} textAnchor="end" dominantBaseline="central">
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
                plot.width,
                plot.height,
              )}
            />
          ))}
          <path className="edges" d={edges.map((x) => `M${x} 0v${plot.height}`).join("")} />
          {branch && (
            <path
              className="cursor"
              d={`M${((pointed + 0.5) * plot.width) / drawn.length} 0v${plot.height}`}
            />
          )}
          <g transform={`translate(0 ${plot.height + 1.15 * rem})`}>
            <text className="a">only A {formatCount(onlyA)}</text>
            <text x={plot.width / 2} textAnchor="middle">
              both {formatCount(rates.length - onlyA - onlyB)}
            </text>
            <text className="b" x={plot.width} textAnchor="end">
              only B {formatCount(onlyB)}
            </text>
          </g>
        </g>
      </svg>
    </div>
  );
}
