// Files and functions by the groups' difference, and the lines where KLEE forked most.

import { ChevronRight, Flame } from "lucide-react";
import { useState } from "react";
import { api, body } from "../../api/client";
import type { Schemas } from "../../api/types";
import { formatCount, formatPercent } from "../../format/format";
import type { Pair } from "../groups/pairs";
import { idsOf } from "../groups/useGroups";
import { useScopedQuery, within } from "../scope";
import { fileName, showLine } from "./place";

const LISTED_HOT_SPOTS = 12;

interface Props {
  files: Schemas["FileDifference"][];
  current: string | undefined;
  pair: Pair;
}

export function Files({ files, current, pair }: Props) {
  const [open, setOpen] = useState(current ?? files[0]?.file);
  const scale = files[0]?.hits.difference || 1;
  return (
    <div className="code-files">
      <div className="list-head above-list region-row">
        <span>File</span>
        <span title="The gaps between the two groups' hit rates, summed over the branches">Difference</span>
        <span className="number">Only A</span>
        <span className="number">Only B</span>
      </div>
      <div className="scroll">
        <ul aria-label="Files by difference">
          {files.map(({ file, hits, functions }) => (
            <li key={file}>
              <div className={file === current ? "list-row region-row current" : "list-row region-row"}>
                <span className="row region-name">
                  {functions.length > 0 && (
                    <button
                      type="button"
                      className="disclosure"
                      aria-label={`Functions of ${fileName(file)}`}
                      aria-expanded={file === open}
                      onClick={() => setOpen(file === open ? undefined : file)}
                    >
                      <ChevronRight />
                    </button>
                  )}
                  <button
                    type="button"
                    className="link truncate"
                    title={file}
                    onClick={() => showLine({ file })}
                  >
                    {fileName(file)}
                  </button>
                </span>
                <Region hits={hits} scale={scale} />
              </div>
              {file === open &&
                functions.map(({ name, line, hits }) => (
                  <div key={name} className="list-row region-row function-row">
                    <button
                      type="button"
                      className="link truncate"
                      title={name}
                      onClick={() => showLine({ file, line })}
                    >
                      {name}
                    </button>
                    <Region hits={hits} scale={scale} />
                  </div>
                ))}
            </li>
          ))}
        </ul>
        <HotSpots pair={pair} />
      </div>
    </div>
  );
}

function Region({ hits, scale }: { hits: Schemas["RegionHits"]; scale: number }) {
  const covers = (side: "a" | "b") =>
    `${side.toUpperCase()} covers ${formatCount(hits[`covered_${side}`])}, a mean trial of it ${formatPercent(hits[`rate_${side}`])}`;
  return (
    <>
      <span
        className="gauge"
        title={`Of ${formatCount(hits.branches)} branches, ${covers("a")}; ${covers("b")}`}
      >
        <span className="number small">{formatCount(hits.difference)}</span>
        <span>
          <i className="a" style={{ width: `${(100 * hits.lead_a) / scale}%` }} />
          <i className="b" style={{ width: `${(100 * hits.lead_b) / scale}%` }} />
        </span>
      </span>
      <span className={hits.only_a ? "number" : "number muted"}>{formatCount(hits.only_a)}</span>
      <span className={hits.only_b ? "number" : "number muted"}>{formatCount(hits.only_b)}</span>
    </>
  );
}

function HotSpots({ pair }: { pair: Pair }) {
  const spots = useScopedQuery({
    key: ["hot spots", idsOf(pair)],
    topics: ["analysis"],
    fetch: (scope, signal) =>
      body(api.GET("/api/v1/campaigns/{name}/code/hot-spots", within(scope, idsOf(pair), signal))),
  }).data;
  if (!spots?.length) return null;
  return (
    <>
      <div className="list-head hot-spot-row">
        <span className="row">
          <Flame /> Most forks
        </span>
        <span className="number">In A</span>
        <span className="number">In B</span>
      </div>
      <ul aria-label="Fork hot spots">
        {spots.slice(0, LISTED_HOT_SPOTS).map((spot) => {
          const name = `${fileName(spot.file)}:${spot.line}`;
          return (
            <li key={`${spot.file}:${spot.line}`} className="list-row hot-spot-row">
              {spot.in_target ? (
                <button
                  type="button"
                  className="link truncate"
                  title={spot.file}
                  onClick={() => showLine(spot)}
                >
                  {name}
                </button>
              ) : (
                <span className="truncate" title={`${spot.file}, which is not the target's own`}>
                  {name}
                </span>
              )}
              <span className="number">{formatCount(spot.forks_a)}</span>
              <span className="number">{formatCount(spot.forks_b)}</span>
            </li>
          );
        })}
      </ul>
    </>
  );
}
