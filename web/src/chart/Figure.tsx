// The frame of every saved chart: a title, the whole legend and a note, at a size that owes nothing to the window.

import { createContext, type ReactElement, type ReactNode, type RefObject, use } from "react";
import { figureFont, figureFontSize, textWidth, wrap } from "./text";

/** Where a chart on screen leaves its twin for papers, which is drawn only when it is saved. */
export type FigureRef = RefObject<ReactElement | null>;

/** Sentences that go under any figure of the data at hand, after its own note. */
export const FigureCaveats = createContext<string[]>([]);

const MARGIN = 10;
export const LINE_HEIGHT = 15;
/** With the margins, the 6.5 inches of a page's text. */
export const FIGURE_WIDTH = 624 - 2 * MARGIN;

export interface LegendEntry {
  label: string;
  colour: string;
  shape: keyof typeof shapes;
}

const shapes = {
  line: { d: "M0 0h12", strokeWidth: 2.5 },
  box: { d: "M1 0h10", strokeWidth: 10 },
  dot: { d: "M6 0h0", strokeWidth: 9, strokeLinecap: "round" },
  cross: { d: "M2.5 -3.5l7 7m0 -7l-7 7", strokeWidth: 1.6 },
} as const;

const SHAPE_WIDTH = 17;
const ENTRY_GAP = 14;

interface Props {
  title: string;
  legend?: LegendEntry[];
  note?: string;
  /** Of the children, which are drawn from 0, 0. */
  height: number;
  width?: number;
  children: ReactNode;
}

export function Figure({ title, legend = [], note, height, width = FIGURE_WIDTH, children }: Props) {
  const titleLines = wrap(title, width, (text) => textWidth(text, 700));
  const notes = [...(note ? [note] : []), ...use(FigureCaveats)];
  const noteLines = notes.flatMap((text) => wrap(text, width));
  const legendTop = titleLines.length * LINE_HEIGHT + 5;
  const { entries, legendHeight } = flow(legend, width);
  const top = legendTop + legendHeight + 5;
  const whole = {
    width: width + 2 * MARGIN,
    height: Math.ceil(
      top + height + (notes.length > 0 ? 6 : 0) + noteLines.length * LINE_HEIGHT + 2 * MARGIN,
    ),
  };
  return (
    <svg {...whole} style={{ font: `${figureFontSize}px ${figureFont}`, fill: "var(--text)" }}>
      <title>{title}</title>
      <rect {...whole} fill="white" />
      <g transform={`translate(${MARGIN} ${MARGIN})`}>
        <Lines lines={titleLines} top={0} fontWeight={700} />
        {entries.map(({ colour, shape, lines, x, y }) => (
          <g key={`${x} ${y}`} transform={`translate(${x} ${legendTop + y})`}>
            <path
              {...shapes[shape]}
              transform={`translate(0 ${LINE_HEIGHT / 2})`}
              style={{ stroke: colour }}
            />
            <Lines lines={lines} x={SHAPE_WIDTH} top={0} />
          </g>
        ))}
        <g transform={`translate(0 ${top})`}>{children}</g>
        <Lines lines={noteLines} top={top + height + 6} style={{ fill: "var(--text-muted)" }} />
      </g>
    </svg>
  );
}

/** Places the entries in rows. */
function flow(legend: LegendEntry[], width: number) {
  let [x, y, legendHeight] = [0, 0, 0];
  const entries = legend.map((entry) => {
    const lines = wrap(entry.label, width - SHAPE_WIDTH);
    const length = SHAPE_WIDTH + textWidth(entry.label);
    if (x > 0 && x + length > width) [x, y] = [0, legendHeight];
    const placed = { ...entry, lines, x, y };
    x += length + ENTRY_GAP;
    legendHeight = Math.max(legendHeight, y + lines.length * LINE_HEIGHT);
    return placed;
  });
  return { entries, legendHeight };
}

/** Plain `text` elements, since many converters to PDF ignore baselines and `tspan` offsets. */
export function Lines({
  lines,
  top,
  ...text
}: { lines: string[]; top: number } & React.SVGProps<SVGTextElement>) {
  return Object.entries(lines).map(([position, line]) => (
    <text key={position} y={top + (Number(position) + 0.78) * LINE_HEIGHT} {...text}>
      {line}
    </text>
  ));
}
