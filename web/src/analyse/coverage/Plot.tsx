// The picture of the map. Whatever follows the pointer is in `Controls`, above it, and never redraws it.

import { useCallback, useImperativeHandle, useMemo } from "react";
import type { Schemas } from "../../api/types";
import type { FigureRef } from "../../chart/Figure";
import { useSize } from "../../chart/useSize";
import { formatCount } from "../../format/format";
import { useViewState } from "../../location/useLocation";
import { useSelection } from "../selection";
import type { Trials } from "../trialData";
import { Controls } from "./Controls";
import { Dots } from "./Dots";
import { dotRadius, lineUpFailed, project } from "./geometry";
import { LEGEND_WIDTH, Legend } from "./Legend";
import { MapFigure } from "./MapFigure";
import { useCamera } from "./useCamera";
import { useColouring } from "./useColouring";

interface Props {
  map: Schemas["TrialMap"];
  trials: Trials;
  /** Of the saved picture. */
  title: string;
  figure: FigureRef;
}

export function Plot({ map, trials, title, figure }: Props) {
  const [frame, { width, height, rem }] = useSize();
  const size = useMemo(
    () => ({ width: Math.max(1, width - LEGEND_WIDTH * rem), height }),
    [width, height, rem],
  );
  const [camera, moveCamera] = useCamera();
  const hasFailed = useCallback((id: number) => trials.byId.get(id)?.coverage === 0, [trials]);
  const scene = {
    colouring: useColouring(trials),
    hasFailed,
    selected: useSelection().ids,
    withContours: useViewState("contours")[0] !== null,
  };
  const layout = useMemo(() => lineUpFailed(map, hasFailed), [map, hasFailed]);
  const points = useMemo(() => project(layout, camera, size), [layout, camera, size]);
  useImperativeHandle(figure, () => <MapFigure {...{ title, layout, camera, scene }} />);

  return (
    <div className="map-frame" ref={frame}>
      {height > 0 && (
        <>
          <svg
            className="drawing"
            width={width}
            height={height}
            role="img"
            aria-label={`Map of ${formatCount(map.id.length)} trials, coloured by ${scene.colouring.title}`}
          >
            <Dots
              {...scene}
              points={points}
              size={size}
              radius={(dotRadius(map.id.length, size, camera.zoom) * rem) / 13}
            />
            <Legend colouring={scene.colouring} left={size.width} rem={rem} />
          </svg>
          <Controls points={points} size={size} trials={trials} moveCamera={moveCamera} />
        </>
      )}
    </div>
  );
}
