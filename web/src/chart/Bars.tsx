// Labelled horizontal bars, for a saved chart.

import { max } from "d3-array";
import { LINE_HEIGHT, Lines } from "./Figure";
import { textWidth, wrap } from "./text";

export interface BarRow {
  label: string;
  bars: { size: number; colour: string; text: string }[];
}

const BAR = 11;
const GAP = 5;

/** The bars within `width`, and the height that they take. `longest` is the size that fills the room. */
export function drawBars(rows: BarRow[], width: number, longest: number) {
  const labelWidth = Math.min(0.52 * width, max(rows, ({ label }) => textWidth(label)) ?? 0);
  const left = labelWidth + GAP;
  const room = width - left - GAP - (max(rows, ({ bars }) => max(bars, ({ text }) => textWidth(text))) ?? 0);
  const lengthOf = (size: number) => (room * size) / (longest || 1);
  let height = 0;
  const drawing = rows.map(({ label, bars }) => {
    const lines = wrap(label, labelWidth);
    const [ofLabel, ofBars] = [lines.length * LINE_HEIGHT, bars.length * BAR];
    const middle = height + Math.max(ofLabel, ofBars) / 2;
    height += Math.max(ofLabel, ofBars) + 4;
    return (
      <g key={middle} transform={`translate(${left} ${middle})`}>
        <Lines lines={lines} x={-GAP} top={-ofLabel / 2} textAnchor="end" />
        {bars.map(({ size, colour, text }, position) => (
          <g key={colour} transform={`translate(0 ${position * BAR - ofBars / 2})`}>
            <rect width={lengthOf(size)} height={BAR - 1} style={{ fill: colour }} />
            <text x={lengthOf(size) + 3} y={BAR - 2.3} fontSize={10.5}>
              {text}
            </text>
          </g>
        ))}
      </g>
    );
  });
  return { drawing, height };
}
