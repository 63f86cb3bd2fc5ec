// The picture of the map. Whatever follows the pointer is in `Controls`, above it, and never redraws it.

import { range } from "d3-array";
import { type RefObject, useMemo } from "react";
import type { Schemas } from "../../api/types";
import { useSize } from "../../chart/useSize";
import { formatCount } from "../../format/format";
import { useViewState } from "../../location/useLocation";
import { useSelection } from "../selection";
import type { Trials } from "../trialData";
import { Controls } from "./Controls";
import { contourPaths, type DotPath, dotPaths, dotRadius, pointAt, project } from "./geometry";
import { LEGEND_WIDTH, Legend } from "./Legend";
import { useCamera } from "./useCamera";
import { useColouring } from "./useColouring";

interface Props {
  map: Schemas["TrialMap"];
  trials: Trials;
  picture: RefObject<SVGSVGElement | null>;
}

export function Plot({ map, trials, picture }: Props) {
  const [frame, { width, height, rem }] = useSize();
  const size = useMemo(
    () => ({ width: Math.max(1, width - LEGEND_WIDTH * rem), height }),
    [width, height, rem],
  );
  const [camera, moveCamera] = useCamera();
  const [withContours] = useViewState("contours");
  const colouring = useColouring(trials);
  const { ids } = useSelection();

  const points = useMemo(() => project(map, camera, size), [map, camera, size]);
  const radius = (dotRadius(map.id.length, size, camera.zoom) * rem) / 13;
  const dots = useMemo(
    () => (radius > 0 ? dotPaths(points, size, radius, colouring.colourOf) : []),
    [points, size, radius, colouring],
  );
  const selected = useMemo(
    () =>
      ids &&
      radius > 0 &&
      dotPaths(points, size, radius, (id) => (ids.has(id) ? colouring.colourOf(id) : undefined)),
    [points, size, radius, colouring, ids],
  );
  const [failed, covering] = useMemo(() => {
    const hasFailed = (row: number) => trials.byId.get(map.id[row] ?? 0)?.coverage === 0;
    const rows = range(map.id.length);
    return [rows.filter(hasFailed), rows.filter((row) => !hasFailed(row))];
  }, [map, trials]);
  const contours = useMemo(
    () => (withContours && size.height > 0 ? contourPaths(points, covering, size) : []),
    [withContours, points, covering, size],
  );
  const corner = failed[0] === undefined ? undefined : pointAt(points, failed[0]);

  return (
    <div className="map-frame" ref={frame}>
      {height > 0 && (
        <>
          <svg
            ref={picture}
            className="drawing"
            width={width}
            height={height}
            role="img"
            aria-label={`Map of ${formatCount(map.id.length)} trials, coloured by ${colouring.title}`}
          >
            <svg width={size.width} height={height} aria-hidden="true">
              {contours.map((path) => (
                <path key={path} className="contour" d={path} />
              ))}
              <Dots paths={dots} radius={radius} opacity={selected ? 0.18 : 1} />
              {selected && <Dots paths={selected} radius={radius} opacity={1} />}
              {corner && (
                <text className="legend" x={corner[0] + radius + 4} y={corner[1]} dominantBaseline="central">
                  {formatCount(failed.length)} failed
                </text>
              )}
            </svg>
            <Legend colouring={colouring} left={size.width} rem={rem} />
          </svg>
          <Controls points={points} size={size} trials={trials} moveCamera={moveCamera} />
        </>
      )}
    </div>
  );
}

function Dots({ paths, radius, opacity }: { paths: DotPath[]; radius: number; opacity: number }) {
  return (
    <g className="dots" strokeWidth={2 * radius} strokeLinecap="round" opacity={opacity}>
      {paths.map(({ colour, path }, layer) => (
        // A path is nothing but its place in the stack.
        <path key={layer} d={path} style={{ stroke: colour }} />
      ))}
    </g>
  );
}
