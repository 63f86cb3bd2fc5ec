// Charts that are tables on screen, drawn as SVG when they are saved.

import { max } from "d3-array";
import type { ReactElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

/** Draws a figure off the page. */
export function drawFigure(figure: ReactElement): SVGSVGElement | undefined {
  const holder = document.createElement("div");
  const root = createRoot(holder);
  flushSync(() => root.render(figure));
  const drawn = holder.firstElementChild?.cloneNode(true);
  root.unmount();
  return drawn instanceof SVGSVGElement ? drawn : undefined;
}

export interface FigureRow {
  label: string;
  /** A row without bars is a heading. */
  bars: { size: number; colour: string; text: string }[];
}

const LETTER = 7;
const BAR = 13;
const PLOT = 260;

export const textWidth = (texts: string[]) => (max(texts, (text) => text.length) ?? 0) * LETTER;

export function BarFigure({ title, rows }: { title: string; rows: FigureRow[] }) {
  const bars = rows.flatMap((row) => row.bars);
  const longest = max(bars, (bar) => bar.size) || 1;
  const labels = rows.filter((row) => row.bars.length > 0).map((row) => row.label);
  const headings = rows.filter((row) => row.bars.length === 0).map((row) => row.label);
  const left = textWidth(labels) + 16;
  const width = Math.max(
    left + PLOT + textWidth(bars.map((bar) => bar.text)),
    textWidth([title, ...headings]),
  );
  let bottom = 30;
  const placed = rows.map((row) => {
    const top = bottom + (row.bars.length === 0 ? 8 : 0);
    bottom = top + Math.max(1, row.bars.length) * BAR + 5;
    return { ...row, top };
  });
  return (
    <svg className="drawing" width={width + 16} height={bottom + 6} dominantBaseline="central">
      <title>{title}</title>
      <text x={8} y={14} fontWeight={600}>
        {title}
      </text>
      {placed.map(({ label, bars, top }) => (
        <g key={top} transform={`translate(0 ${top})`}>
          {bars.length === 0 ? (
            <text x={8} y={BAR / 2} fontWeight={600}>
              {label}
            </text>
          ) : (
            <text x={left - 8} y={(bars.length * BAR) / 2} textAnchor="end">
              {label}
            </text>
          )}
          {bars.map(({ size, colour, text }, position) => (
            <g key={colour} transform={`translate(${left} ${position * BAR})`}>
              <rect width={(PLOT * size) / longest} height={BAR - 1} style={{ fill: colour }} />
              <text x={(PLOT * size) / longest + 4} y={BAR / 2}>
                {text}
              </text>
            </g>
          ))}
        </g>
      ))}
    </svg>
  );
}
