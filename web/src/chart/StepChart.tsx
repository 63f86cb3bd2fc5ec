import { max } from "d3-array";
import { scaleLinear } from "d3-scale";
import { area, curveStepAfter } from "d3-shape";
import { type KeyboardEvent, useImperativeHandle, useMemo, useState } from "react";
import { formatCount, formatDuration } from "../format/format";
import { coverageRamp, failedColour } from "../theme/colours";
import { FIGURE_WIDTH, Figure, type FigureRef, type LegendEntry } from "./Figure";
import { dotPaths, durationTicks, type Points, stepPath, valueAt } from "./geometry";
import { figureFontSize } from "./text";
import { useSize } from "./useSize";
import "./chart.css";

export interface Series extends Points {
  name: string;
  colour: string;
  /** The least and the greatest value at each x, where the line is a median. */
  band?: { low: readonly number[]; high: readonly number[] };
}

/** A boundary across the chart, such as the start of an iteration. */
export interface Mark {
  x: number;
  label: string;
  /** Stands for the label where that has no room. */
  brief: string;
  /** Shown while the pointer is between this mark and the next. */
  details: string[];
}

export interface Chart {
  unit: "trials" | "seconds";
  series: Series[];
  /** Single trials, one at each whole x from 1. */
  dots?: Points & { ids: readonly number[]; colourOf: (y: number) => string };
  marks?: Mark[];
}

interface Props {
  /** Also the title of the saved chart. */
  label: string;
  chart: Chart;
  onOpenDot?: (id: number) => void;
  figure: FigureRef;
}

/** Branches against trials or time. The pointer or the arrow keys read values off it. */
export function StepChart({ label, chart, onOpenDot, figure }: Props) {
  const [frame, size] = useSize();
  const [cursor, setCursor] = useState<number>();
  const layout = useMemo(() => layOut(chart, size, chart.series.length > 1), [chart, size]);
  useImperativeHandle(figure, () => <StepFigure title={label} chart={chart} />);
  const drawing = useMemo(() => <Drawing chart={chart} layout={layout} />, [chart, layout]);
  const { toX, toY, end } = layout;
  const moveTo = (x: number) =>
    setCursor(Math.min(end, Math.max(chart.unit === "trials" ? 1 : 0, Math.round(x))));
  const dot = cursor === undefined ? undefined : chart.dots?.ids[cursor - 1];
  const open = () => dot !== undefined && onOpenDot?.(dot);

  function onKeyDown(event: KeyboardEvent) {
    const step = event.shiftKey || chart.unit === "seconds" ? Math.max(1, end / 50) : 1;
    const from = cursor ?? end;
    const target = { ArrowLeft: from - step, ArrowRight: from + step, Home: 0, End: end }[event.key];
    if (target !== undefined) moveTo(target);
    else if (event.key === "Enter") open();
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={frame}
      className={dot === undefined ? "chart" : "chart clickable"}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={end}
      aria-valuenow={cursor ?? end}
      aria-valuetext={readout(chart, cursor ?? end)
        .map(({ name, value }) => `${name} ${value}`)
        .join(", ")}
      onPointerMove={({ clientX, currentTarget }) =>
        moveTo(toX.invert(clientX - currentTarget.getBoundingClientRect().left))
      }
      onPointerLeave={() => setCursor(undefined)}
      onBlur={() => setCursor(undefined)}
      onClick={open}
      onKeyDown={onKeyDown}
    >
      {size.width > 0 && (
        <svg className="step-chart" width={size.width} height={size.height} aria-hidden="true">
          {drawing}
          {cursor !== undefined && (
            <g className="chart-cursor" transform={`translate(${toX(cursor)})`}>
              <line y1={layout.top} y2={toY(0)} />
              {dot !== undefined && <circle cy={toY(chart.dots?.y[cursor - 1] ?? 0)} r={size.rem * 0.35} />}
            </g>
          )}
        </svg>
      )}
      {cursor !== undefined && <Readout chart={chart} at={cursor} left={toX(cursor)} width={size.width} />}
    </div>
  );
}

function StepFigure({ title, chart }: { title: string; chart: Chart }) {
  const { series, dots } = chart;
  const size = { width: FIGURE_WIDTH, height: 320, rem: figureFontSize };
  const legend = series.map(({ name, colour }): LegendEntry => ({ label: name, colour, shape: "line" }));
  if (dots) legend.push({ label: "One trial's coverage", colour: coverageRamp(0.5), shape: "dot" });
  if (dots?.y.includes(0)) legend.push({ label: "Failed trial", colour: failedColour, shape: "dot" });
  const hasBands = series.some(({ band }) => band?.low.some((low, step) => low !== band.high[step]));
  return (
    <Figure
      title={title}
      legend={legend}
      height={size.height}
      note={hasBands ? "A band spans the least and the most of a campaign's repeats." : undefined}
    >
      <Drawing chart={chart} layout={layOut(chart, size, false)} />
    </Figure>
  );
}

type Layout = ReturnType<typeof layOut>;

function layOut(
  { series, dots, marks }: Chart,
  { width, height, rem }: { width: number; height: number; rem: number },
  withLegend: boolean,
) {
  const all = dots ? [...series, dots] : series;
  const end = Math.max(1, max(all, ({ x }) => x.at(-1)) ?? 0);
  const peaks = [...all.map(({ y }) => y), ...series.map(({ band }) => band?.high ?? [])];
  const highest = Math.max(1, max(peaks, (values) => max(values)) ?? 0);
  const left = rem * (2.5 + 0.56 * Math.max(3, formatCount(highest * 1.2).length));
  const right = width - rem * 1.2;

  let [x, row] = [left, 0];
  const legend = (withLegend ? series : []).map(({ name, colour }) => {
    const length = rem * (2.4 + name.length * 0.52);
    if (x > left && x + length > right) [x, row] = [left, row + 1];
    x += length;
    return { name, colour, x: x - length, y: rem * (0.7 + row * 1.3) };
  });
  const top = (legend.at(-1)?.y ?? -rem * 0.6) + rem * (marks?.length ? 2.3 : 1.3);
  const yTicks = Math.max(2, Math.floor(height / rem / 4.5));
  return {
    rem,
    end,
    left,
    right,
    top,
    legend,
    yTicks,
    toX: scaleLinear([0, end], [left, right]),
    toY: scaleLinear([0, highest], [height - rem * 3, top]).nice(yTicks),
  };
}

function Drawing({ chart, layout }: { chart: Chart; layout: Layout }) {
  const { rem, end, left, right, top, legend, yTicks, toX, toY } = layout;
  const bottom = toY(0);
  const inTrials = chart.unit === "trials";
  const room = Math.floor((right - left) / rem / 6);
  const xTicks = inTrials ? toX.ticks(room).filter(Number.isInteger) : durationTicks(end, room);
  const marks = chart.marks?.filter(({ x }) => x <= end) ?? [];
  const dotSize = rem * (end > 3000 ? 0.2 : end > 300 ? 0.3 : 0.42);
  return (
    <>
      {toY
        .ticks(yTicks)
        .filter(Number.isInteger)
        .map((tick) => (
          <g key={tick} transform={`translate(0,${toY(tick)})`}>
            <line className="chart-grid" x1={left} x2={right} />
            <text x={left - rem * 0.5} dy="0.32em" textAnchor="end">
              {formatCount(tick)}
            </text>
          </g>
        ))}
      {xTicks.map((tick) => (
        <text key={tick} x={toX(tick)} y={bottom + rem * 1.3} textAnchor="middle">
          {inTrials ? formatCount(tick) : formatDuration(tick)}
        </text>
      ))}
      <text x={(left + right) / 2} y={bottom + rem * 2.6} textAnchor="middle">
        {inTrials ? "Trials" : "Time running"}
      </text>
      <text transform={`translate(${rem * 0.9},${(top + bottom) / 2}) rotate(-90)`} textAnchor="middle">
        Branches
      </text>
      {marks.map(({ x, label, brief }, index) => (
        <g key={label} transform={`translate(${toX(x)})`}>
          <line className="chart-mark" y1={top - rem * 1.3} y2={bottom} />
          <text x={rem * 0.4} y={top - rem * 0.45}>
            {[label, brief].find(
              (text) => rem * (0.6 + text.length * 0.52) < toX(marks[index + 1]?.x ?? end) - toX(x),
            )}
          </text>
        </g>
      ))}
      {chart.dots &&
        [...dotPaths(chart.dots, toX, toY, chart.dots.colourOf)].map(([colour, path]) => (
          <path
            key={colour}
            d={path}
            style={{ stroke: colour }}
            strokeWidth={dotSize}
            strokeLinecap="round"
          />
        ))}
      {chart.series.map(
        ({ name, colour, x, band }) =>
          band && (
            <path
              key={name}
              fill={colour}
              fillOpacity={0.16}
              d={
                area<number>(
                  toX,
                  (_, step) => toY(band.low[step] ?? 0),
                  (_, step) => toY(band.high[step] ?? 0),
                ).curve(curveStepAfter)(x) ?? ""
              }
            />
          ),
      )}
      {chart.series.map((series) => (
        <path
          key={series.name}
          className="chart-line"
          d={stepPath(series, toX, toY)}
          stroke={series.colour}
        />
      ))}
      {legend.map(({ name, colour, x, y }) => (
        <g key={name} transform={`translate(${x},${y})`}>
          <line className="chart-line" x2={rem} stroke={colour} />
          <text x={rem * 1.4} dy="0.32em">
            {name}
          </text>
        </g>
      ))}
    </>
  );
}

function readout({ series, dots }: Chart, at: number) {
  const rows = series.map((line) => ({ name: line.name, colour: line.colour, value: valueAt(line, at) }));
  const coverage = dots?.y[at - 1];
  if (dots && coverage !== undefined) {
    rows.push({ name: `Trial #${dots.ids[at - 1]}`, colour: dots.colourOf(coverage), value: coverage });
  }
  return rows.filter(({ value }) => value !== undefined);
}

function Readout({ chart, at, left, width }: { chart: Chart; at: number; left: number; width: number }) {
  const mark = chart.marks?.findLast(({ x }) => x < at);
  return (
    <div className="hint chart-readout" style={left < width / 2 ? { left } : { right: width - left }}>
      <div className="muted">
        After {chart.unit === "trials" ? `trial ${formatCount(at)}` : formatDuration(at)}
      </div>
      {readout(chart, at).map(({ name, colour, value }) => (
        <div key={name} className="row">
          <span className="swatch" style={{ background: colour }} />
          <span className="grow truncate">{name}</span>
          <strong className="number">{formatCount(value)}</strong>
        </div>
      ))}
      {mark && <div className="muted">{mark.label}</div>}
      {mark?.details.map((detail) => (
        <div key={detail} className="truncate">
          <code>{detail}</code>
        </div>
      ))}
    </div>
  );
}
