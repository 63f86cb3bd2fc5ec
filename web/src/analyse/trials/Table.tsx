// Only the rows and columns in sight are in the page: 22,000 trials have a million and a half cells.

import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useSize } from "../../chart/useSize";
import { ParameterActions, ValueActions } from "../../edit/EditActions";
import { formatCount, formatValue } from "../../format/format";
import { changeView } from "../../location/useLocation";
import { OutcomeBadge } from "../../trial/outcome";
import { TrialLink } from "../../trial/TrialLink";
import { formatChoice } from "../choice";
import { useSelection } from "../selection";
import type { TrialRow } from "../trialData";
import { pointAt, useCoverageColour } from "../useTrials";
import type { Column } from "./rows";

const ROW_HEIGHT = 1.8;

interface Props {
  rows: TrialRow[];
  /** The first is the trial's id, which stays in sight. */
  columns: Column[];
  sort: string;
  onSort: (sort: string) => void;
}

export function Table(props: Props) {
  const [frame, { rem }] = useSize();
  return (
    <div className="trial-frame" ref={frame}>
      {rem > 0 && <Grid key={rem} {...props} rem={rem} />}
    </div>
  );
}

function useTicks(rows: TrialRow[]) {
  const { ids } = useSelection();
  const lastTicked = useRef<number>(undefined);
  function tick(targets: TrialRow[], on: boolean) {
    const trials = new Set(ids);
    for (const { id } of targets) trials[on ? "add" : "delete"](id);
    const select = formatChoice({ kind: "trials", trials: [...trials] });
    changeView(select ? { select } : { select, rows: null }, "push");
  }
  return {
    has: (trial: number) => ids?.has(trial) ?? false,
    tickAll: (on: boolean) => tick(rows, on),
    tickRow(row: TrialRow, on: boolean, extend: boolean) {
      const to = rows.indexOf(row);
      const from = extend ? rows.findIndex(({ id }) => id === lastTicked.current) : -1;
      lastTicked.current = row.id;
      tick(from < 0 ? [row] : rows.slice(Math.min(from, to), Math.max(from, to) + 1), on);
    },
  };
}

/** Up and down go to the same control of the next row. */
function stepBetweenRows(event: KeyboardEvent) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || (key !== "ArrowDown" && key !== "ArrowUp")) return;
  const row = target.closest("tr");
  const next = key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling;
  const control = next?.querySelector<HTMLElement>(target.tagName);
  if (!control) return;
  event.preventDefault();
  control.focus();
}

function Grid({ rows, columns, sort, onSort, rem }: Props & { rem: number }) {
  const scroller = useRef<HTMLDivElement>(null);
  const rowHeight = Math.round(ROW_HEIGHT * rem);
  const down = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => Math.round((columns[index]?.width ?? 0) * rem),
    rangeExtractor: (range) => [...new Set([0, ...defaultRangeExtractor(range)])],
    overscan: 1,
  });
  // Other columns have other widths.
  useEffect(() => across.measure(), [across, columns]);
  useEffect(() => () => pointAt(undefined), []);
  const { has, tickAll, tickRow } = useTicks(rows);
  const colourOf = useCoverageColour();
  // Only the cell last pointed at has the controls that edit its value.
  const [pointed, setPointed] = useState("");

  const shown = across.getVirtualItems().flatMap(({ index, start, size }) => {
    const column = columns[index];
    const style: CSSProperties = { left: start, width: size };
    return column ? [{ column, index, style }] : [];
  });
  return (
    <div
      className="trial-scroller"
      ref={scroller}
      style={{ "--row-height": `${rowHeight}px` } as CSSProperties}
    >
      <table
        className="trial-table"
        aria-label="Trials"
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        style={{ width: across.getTotalSize() }}
      >
        <thead>
          <tr aria-rowindex={1}>
            {shown.map(({ column, index, style }) => (
              <Heading key={column.key} {...{ column, index, style, sort, onSort }}>
                {index === 0 && (
                  <input
                    type="checkbox"
                    aria-label="Select all the trials listed"
                    checked={rows.every(({ id }) => has(id))}
                    onChange={(event) => tickAll(event.target.checked)}
                  />
                )}
              </Heading>
            ))}
          </tr>
        </thead>
        <tbody
          style={{ height: down.getTotalSize() }}
          onKeyDown={stepBetweenRows}
          onPointerLeave={() => pointAt(undefined)}
        >
          {down.getVirtualItems().map(({ index: position, start }) => {
            const row = rows[position];
            if (!row) return null;
            return (
              <tr
                key={row.id}
                className={has(row.id) ? "selected" : undefined}
                aria-rowindex={position + 2}
                style={{ top: start }}
                onPointerEnter={() => pointAt(row.id)}
                onFocus={() => pointAt(row.id)}
              >
                {shown.map(({ column, index, style }) => (
                  <td
                    key={`${column.isParameter} ${column.key}`}
                    className={column.numeric && !column.isParameter ? "number" : undefined}
                    aria-colindex={index + 1}
                    style={style}
                    onPointerEnter={() => setPointed(`${row.id} ${column.key}`)}
                  >
                    {index === 0 && (
                      <input
                        type="checkbox"
                        aria-label={`Select trial ${row.id}`}
                        checked={has(row.id)}
                        onChange={({ target, nativeEvent }) =>
                          tickRow(
                            row,
                            target.checked,
                            nativeEvent instanceof MouseEvent && nativeEvent.shiftKey,
                          )
                        }
                      />
                    )}
                    <Cell {...{ row, column, colourOf }} pointed={pointed === `${row.id} ${column.key}`} />
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

interface HeadingProps extends Pick<Props, "sort" | "onSort"> {
  column: Column;
  index: number;
  style: CSSProperties;
  children: ReactNode;
}

function Heading({ column, index, style, sort, onSort, children }: HeadingProps) {
  const { key, title, meaning, numeric, isParameter } = column;
  const direction = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
  const downwards = direction ? direction === "ascending" : numeric;
  return (
    <th
      scope="col"
      className={numeric && !isParameter ? "number" : undefined}
      aria-colindex={index + 1}
      aria-sort={direction}
      style={style}
    >
      {children}
      <button
        type="button"
        className="sort"
        title={meaning ?? title}
        onClick={() => onSort(downwards ? `-${key}` : key)}
      >
        <span className="truncate">{title}</span>
        {direction && (direction === "ascending" ? <ArrowUp /> : <ArrowDown />)}
      </button>
      {isParameter && <ParameterActions parameter={key} />}
    </th>
  );
}

interface CellProps {
  row: TrialRow;
  column: Column;
  pointed: boolean;
  colourOf: (coverage: number) => string;
}

function Cell({ row, column, pointed, colourOf }: CellProps) {
  const value = column.read(row);
  if (value === undefined) return null;
  if (column.isParameter) {
    return (
      <>
        <span className={value === null ? "truncate muted" : "truncate"} title={formatValue(value)}>
          {formatValue(value)}
        </span>
        {pointed && <ValueActions parameter={column.key} value={value} />}
      </>
    );
  }
  switch (column.key) {
    case "trial":
      return <TrialLink id={row.id} />;
    case "outcome":
      return <OutcomeBadge outcome={row.outcome} coverage={row.coverage} />;
    case "coverage":
      return (
        <>
          {row.baseline && (
            <span className="muted" title="The baseline: every parameter at its default">
              ★
            </span>
          )}
          {formatCount(row.coverage)}
          <span className="swatch" style={{ background: colourOf(row.coverage) }} />
        </>
      );
    default:
      return <span className={value ? undefined : "muted"}>{formatCount(Number(value))}</span>;
  }
}
