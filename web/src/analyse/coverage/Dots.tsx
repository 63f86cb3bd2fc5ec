// The trials on the map, for the screen and for a saved picture alike.

import { range } from "d3-array";
import { memo, useMemo } from "react";
import { formatCount } from "../../format/format";
import type { Colouring } from "./colouring";
import { contourPaths, type Points, type Size } from "./geometry";
import { type MarkPath, markPaths } from "./marks";

export interface Scene {
  colouring: Colouring;
  hasFailed: (id: number) => boolean;
  selected: ReadonlySet<number> | undefined;
  withContours: boolean;
}

interface Props extends Scene {
  points: Points;
  size: Size;
  radius: number;
}

export function Dots({
  points,
  size,
  radius,
  colouring: { colourOf },
  hasFailed,
  selected,
  withContours,
}: Props) {
  const all = useMemo(
    () => markPaths(points, size, { radius, colourOf, hasFailed }),
    [points, size, radius, colourOf, hasFailed],
  );
  const chosen = useMemo(
    () =>
      selected &&
      markPaths(points, size, {
        radius,
        hasFailed,
        colourOf: (id) => (selected.has(id) ? colourOf(id) : undefined),
      }),
    [points, size, radius, colourOf, hasFailed, selected],
  );
  const [failed, covering] = useMemo(() => {
    const rows = range(points.id.length);
    const those = (failed: boolean) => rows.filter((row) => hasFailed(points.id[row] ?? 0) === failed);
    return [those(true), those(false)];
  }, [points, hasFailed]);
  const contours = useMemo(
    () => (withContours ? contourPaths(points, covering, size) : []),
    [withContours, points, covering, size],
  );
  const [first, last] = [failed[0], failed.at(-1)];
  return (
    <svg {...size} aria-hidden="true">
      {contours.map((path) => (
        <path key={path} className="contour" d={path} />
      ))}
      <g opacity={chosen ? 0.18 : 1}>
        <Marks paths={all} radius={radius} />
      </g>
      {chosen && <Marks paths={chosen} radius={radius} />}
      {first !== undefined && last !== undefined && (
        <text className="legend" x={(points.x[last] ?? 0) + radius + 6} y={points.y[first]} dy="0.35em">
          {formatCount(failed.length)} failed
        </text>
      )}
    </svg>
  );
}

const Marks = memo(function Marks({ paths, radius }: { paths: MarkPath[]; radius: number }) {
  return (
    <g className="dots" strokeLinecap="round">
      {Object.entries(paths).map(([layer, { shape, colour, path }]) => (
        <path
          key={layer}
          d={path}
          strokeWidth={shape === "dot" ? 2 * radius : 1.5}
          style={shape === "slice" ? { fill: colour } : { stroke: colour }}
        />
      ))}
    </g>
  );
});
