// One file's text, tinted by who covers what. The text only ever reaches the page as text.

import { useVirtualizer } from "@tanstack/react-virtual";
import { greatest, max, range } from "d3-array";
import { ChevronDown, ChevronLeft, ChevronUp, Flame, TriangleAlert } from "lucide-react";
import { type CSSProperties, useEffect, useMemo, useRef } from "react";
import type { Schemas } from "../../api/types";
import { IconButton } from "../../components/Hint";
import { formatCount, formatPercent, plural } from "../../format/format";
import { changeView, useViewState } from "../../location/useLocation";
import { LineDetails } from "./LineDetails";
import { fileName } from "./place";
import { stepFrom } from "./stepping";
import { type Highlighted, useHighlight } from "./useHighlight";

type Code = Schemas["CodeFile"];

const LINE_HEIGHT = 1.4;
const MOST_PIPS = 6;

interface Props {
  code: Code;
  rem: number;
  /** Whether the list of files is out of sight, and needs a way back. */
  alone: boolean;
}

export function Source({ code, rem, alone }: Props) {
  const { file, text } = code;
  const [word] = useViewState("line");
  const chosen = Number(word) || undefined;
  const texts = useMemo(() => text?.split(/\r?\n/), [text]);
  const tokens = useHighlight(texts);
  const marked = useMemo(() => new Map(code.lines.map((hits) => [hits.line, hits])), [code]);
  // Without the text, the lines that have a branch are all there is to show.
  const numbers = useMemo(
    () => (texts ? range(1, Math.max(texts.length, max(marked.keys()) ?? 0) + 1) : [...marked.keys()]),
    [texts, marked],
  );
  const longest = useMemo(
    () => max(texts ?? [], (line) => line.replaceAll("\t", "        ").length) ?? 0,
    [texts],
  );
  const differing = [...marked.values()].filter(({ gap }) => gap > 0);

  const scroller = useRef<HTMLElement>(null);
  const height = Math.round(LINE_HEIGHT * rem);
  const rows = useVirtualizer({
    count: numbers.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    overscan: 8,
  });
  const opened = useRef(false);
  // New hits must not scroll the text.
  useEffect(() => {
    const line = chosen ?? (opened.current ? undefined : greatest(differing, ({ gap }) => gap)?.line);
    const view = scroller.current;
    opened.current = true;
    if (!view || line === undefined) return;
    const top = numbers.indexOf(line) * height;
    const inSight = top >= view.scrollTop && top + height <= view.scrollTop + view.clientHeight;
    if (!inSight) view.scrollTop = top - view.clientHeight / 3;
  }, [chosen]);

  const step = (direction: 1 | -1) => {
    const from = chosen ?? numbers[rows.range?.startIndex ?? 0] ?? 0;
    const line = stepFrom(
      differing.map(({ line }) => line),
      from,
      direction,
    );
    changeView({ file, line: `${line}` });
  };
  const details = marked.get(chosen ?? 0);
  return (
    <div className="source">
      <div className="row source-head small">
        {alone && (
          <button
            type="button"
            className="link row back"
            onClick={() => changeView({ file: null, line: null }, "push")}
          >
            <ChevronLeft /> Files
          </button>
        )}
        <b className="truncate grow" title={file}>
          {fileName(file)}
        </b>
        <span className="muted">{plural(differing.length, "line differs", "lines differ")}</span>
        <IconButton
          label="Previous difference"
          className="small"
          disabled={!differing.length}
          onClick={() => step(-1)}
        >
          <ChevronUp />
        </IconButton>
        <IconButton
          label="Next difference"
          className="small"
          disabled={!differing.length}
          onClick={() => step(1)}
        >
          <ChevronDown />
        </IconButton>
      </div>
      {code.notice && (
        <p className="view-notice">
          <TriangleAlert /> {code.notice}
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section className="source-text" ref={scroller} tabIndex={0} aria-label={`Source of ${fileName(file)}`}>
        <div
          style={{
            height: rows.getTotalSize(),
            width: `calc(${longest}ch + 9rem)`,
            lineHeight: `${height}px`,
          }}
        >
          {rows.getVirtualItems().map(({ index, start }) => {
            const number = numbers[index] ?? 0;
            return (
              <Line
                key={number}
                code={code}
                number={number}
                hits={marked.get(number)}
                top={start}
                chosen={number === chosen}
                content={tokens[number - 1] ?? texts?.[number - 1]}
              />
            );
          })}
        </div>
      </section>
      {details && <LineDetails code={code} hits={details} />}
    </div>
  );
}

interface LineProps {
  code: Code;
  number: number;
  top: number;
  chosen: boolean;
  content: Highlighted[number] | string | undefined;
  hits?: Schemas["LineHits"];
}

function Line({ code, number, top, chosen, content, hits }: LineProps) {
  const spot = code.hot_spots.find(({ line }) => line === number);
  const uncovered = hits?.branches.filter((branch) => branch.owner === "none").length;
  const summary =
    hits &&
    `Line ${number}: reached by ${formatPercent(hits.hits_a / code.size_a)} of A and ${formatPercent(hits.hits_b / code.size_b)} of B; ` +
      `${uncovered} of ${hits.branches.length} branches uncovered`;
  const gutter = (
    <>
      <span className="line-number">{number}</span>
      {hits?.branches.slice(0, MOST_PIPS).map((branch) => (
        <i key={branch.id} className={`pip ${branch.owner}`} />
      ))}
      {hits && hits.branches.length > MOST_PIPS && "…"}
      {spot && (
        <span
          className="hot"
          title={`Forks: ${formatCount(spot.forks_a)} in A, ${formatCount(spot.forks_b)} in B`}
        >
          <Flame role="img" aria-label="Fork hot spot" />
        </span>
      )}
    </>
  );
  return (
    <div
      className={`source-line ${hits?.owner ?? ""}`}
      aria-current={chosen ? "location" : undefined}
      style={{ top, "--strength": `${9 + 17 * (hits?.gap ?? 0)}%` } as CSSProperties}
    >
      {hits ? (
        <button
          type="button"
          className="gutter"
          title={summary}
          aria-label={summary}
          onClick={() => changeView({ file: code.file, line: chosen ? null : `${number}` })}
        >
          {gutter}
        </button>
      ) : (
        <span className="gutter">{gutter}</span>
      )}
      <code>
        {Array.isArray(content)
          ? content.map(({ content, color, offset }) => (
              <span key={offset} style={{ color }}>
                {content}
              </span>
            ))
          : content}
      </code>
    </div>
  );
}
