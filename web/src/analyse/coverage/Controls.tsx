// The lasso, its twin for the keyboard, the card of the trial pointed at, and moving about the map.

import { Hand, Minus, Plus, Scan } from "lucide-react";
import {
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from "react";
import { IconButton } from "../../components/Hint";
import { formatCount, plural } from "../../format/format";
import { viewOf } from "../../location/route";
import { changeView } from "../../location/useLocation";
import { openTrial } from "../../trial/TrialLink";
import { clearSelection, selectTrials, useSelection } from "../selection";
import type { TrialRow, Trials } from "../trialData";
import { usePointedTrial } from "../useTrials";
import {
  inCircle,
  inLasso,
  nearest,
  type Point,
  type Points,
  pan,
  pointAt,
  type Size,
  WHOLE_MAP,
  zoomAt,
} from "./geometry";
import type { MoveCamera } from "./useCamera";

const REACH = 10;
const LASSO_STEP = 4;
const ZOOM_STEP = 1.6;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface Props {
  points: Points;
  size: Size;
  trials: Trials;
  moveCamera: MoveCamera;
}

interface Ring {
  centre: Point;
  radius: number;
}

export function Controls({ points, size, trials, moveCamera }: Props) {
  const { ids } = useSelection();
  const surface = useRef<HTMLDivElement>(null);
  const helpId = useId();
  const [handTool, setHandTool] = useState(false);
  const [drag, setDrag] = useState<{ pans: boolean; trail: Point[] }>();
  const [pointer, setPointer] = useState<Point>();
  const [ring, setRing] = useState<Ring>();
  const wasDragged = useRef(false);
  const viewBeforeClick = useRef(new URLSearchParams());
  const pointedInTable = usePointedTrial().trial;

  const middle: Point = [size.width / 2, size.height / 2];
  const zoom = (factor: number, at = middle) => moveCamera((camera) => zoomAt(camera, size, factor, at));
  const pixelOf = ({ clientX, clientY }: { clientX: number; clientY: number }): Point => {
    const { left = 0, top = 0 } = surface.current?.getBoundingClientRect() ?? {};
    return [clientX - left, clientY - top];
  };
  const choose = (rows: number[], adds: boolean) =>
    selectTrials(new Set([...((adds && ids) || []), ...rows.map((row) => points.id[row] ?? 0)]));

  const onWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    zoom(
      2 ** (-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.003 : 0.08)),
      pixelOf(event),
    );
  });
  // React's own wheel listeners are passive, and could not keep the page from scrolling.
  useEffect(() => {
    const stop = new AbortController();
    surface.current?.addEventListener("wheel", (event) => onWheel(event), {
      passive: false,
      signal: stop.signal,
    });
    return () => stop.abort();
  }, []);

  function onPointerDown(event: PointerEvent) {
    if (event.button > 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setRing(undefined);
    setDrag({ pans: handTool || event.button === 1 || event.altKey, trail: [pixelOf(event)] });
  }

  function onPointerMove(event: PointerEvent) {
    const [x, y] = pixelOf(event);
    setPointer([x, y]);
    const last = drag?.trail.at(-1);
    if (!drag || !last || Math.hypot(x - last[0], y - last[1]) < LASSO_STEP) return;
    if (drag.pans) moveCamera((camera) => pan(camera, size, [x - last[0], y - last[1]]));
    setDrag({ ...drag, trail: [...drag.trail, [x, y]] });
  }

  function onPointerUp(event: PointerEvent) {
    setDrag(undefined);
    // A hand that slips during a click draws no lasso.
    wasDragged.current = (drag?.trail.length ?? 0) > (drag?.pans ? 1 : 2);
    if (drag && !drag.pans && wasDragged.current)
      choose(inLasso(points, [...drag.trail, pixelOf(event)]), event.shiftKey);
  }

  function onClick(event: MouseEvent) {
    if (wasDragged.current || event.detail > 1) return;
    viewBeforeClick.current = viewOf(location.hash);
    const row = nearest(points, pixelOf(event), REACH);
    choose(row === undefined ? [] : inCircle(points, pointAt(points, row), 0), event.shiftKey);
  }

  function onDoubleClick(event: MouseEvent) {
    // Its first half has passed for a click, and changed the selection.
    const before = viewBeforeClick.current;
    changeView({ select: before.get("select"), rows: before.get("rows") });
    const trial = points.id[nearest(points, pixelOf(event), REACH) ?? -1];
    if (trial !== undefined) openTrial(trial);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey) return;
    const { centre, radius } = ring ?? { centre: middle, radius: size.height / 8 };
    const arrow = ARROWS[event.key];
    if (arrow) {
      const [x, y] = [centre[0] + (arrow[0] * radius) / 2, centre[1] + (arrow[1] * radius) / 2];
      const inside: Point = [Math.min(size.width, Math.max(0, x)), Math.min(size.height, Math.max(0, y))];
      if (inside[0] !== x || inside[1] !== y)
        moveCamera((camera) => pan(camera, size, [inside[0] - x, inside[1] - y]));
      setRing({ centre: inside, radius });
    } else if (event.key === "[" || event.key === "]") {
      setRing({
        centre,
        radius: Math.min(size.width, Math.max(4, radius * (event.key === "]" ? 1.25 : 0.8))),
      });
    } else if (event.key === "+" || event.key === "=" || event.key === "-") {
      zoom(event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP, centre);
    } else if (event.key === "Enter") {
      choose(inCircle(points, centre, radius), event.shiftKey);
    } else if (event.key === "Escape") {
      clearSelection();
    } else {
      return;
    }
    event.preventDefault();
  }

  const hovered = pointer && !drag ? nearest(points, pointer, REACH) : undefined;
  const marked =
    hovered ?? (pointedInTable === undefined ? -1 : Array.prototype.indexOf.call(points.id, pointedInTable));
  const trial = hovered === undefined ? undefined : trials.byId.get(points.id[hovered] ?? 0);
  return (
    <>
      <div
        ref={surface}
        className={(drag?.pans ?? handTool) ? "map-surface panning" : "map-surface"}
        style={size}
        role="application"
        aria-label="Lasso"
        aria-describedby={helpId}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys, and no other role describes a map.
        tabIndex={0}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerCancel={() => setDrag(undefined)}
        onPointerLeave={() => setPointer(undefined)}
        onClick={onClick}
        onDoubleClick={onDoubleClick}
        onKeyDown={onKeyDown}
        onFocus={({ target }) =>
          target.matches(":focus-visible") && setRing({ centre: middle, radius: size.height / 8 })
        }
        onBlur={() => setRing(undefined)}
      >
        <svg {...size} aria-hidden="true">
          {drag && !drag.pans && <polygon className="lasso" points={drag.trail.join(" ")} />}
          {ring && <circle className="lasso" cx={ring.centre[0]} cy={ring.centre[1]} r={ring.radius} />}
          {marked >= 0 && (
            <circle className="marker" cx={points.x[marked]} cy={points.y[marked]} r={REACH * 0.7} />
          )}
        </svg>
        {trial && hovered !== undefined && (
          <Card
            trial={trial}
            alike={inCircle(points, pointAt(points, hovered), 0).length - 1}
            at={pointAt(points, hovered)}
            size={size}
          />
        )}
        <p id={helpId} className={ring ? "map-help" : "visually-hidden"}>
          <output>{ring && `${plural(inCircle(points, ring.centre, ring.radius).length, "trial")}. `}</output>
          Arrows move the ring, [ ] size it, + − zoom, Enter selects, Shift+Enter adds.
        </p>
      </div>
      <div className="map-buttons">
        <IconButton label="Zoom in" className="small" onClick={() => zoom(ZOOM_STEP)}>
          <Plus />
        </IconButton>
        <IconButton label="Zoom out" className="small" onClick={() => zoom(1 / ZOOM_STEP)}>
          <Minus />
        </IconButton>
        <IconButton label="Show the whole map" className="small" onClick={() => moveCamera(() => WHOLE_MAP)}>
          <Scan />
        </IconButton>
        <IconButton
          label="Drag to pan, as with Alt held"
          className="small"
          aria-pressed={handTool}
          onClick={() => setHandTool(!handTool)}
        >
          <Hand />
        </IconButton>
      </div>
    </>
  );
}

function Card({ trial, alike, at: [x, y], size }: { trial: TrialRow; alike: number; at: Point; size: Size }) {
  const away = (low: boolean) => (low ? `${REACH}px` : `calc(-100% - ${REACH}px)`);
  const translate = `${away(x < size.width / 2)} ${away(y < size.height / 2)}`;
  return (
    <div className="hint map-card" style={{ left: x, top: y, translate }}>
      <b>Trial {trial.id}</b>
      {alike > 0 && ` and ${formatCount(alike)} more here`}
      <br />
      {plural(trial.coverage, "branch", "branches")}
      {!!trial.uniqueBranches && `, ${formatCount(trial.uniqueBranches)} unique`}
      <br />
      <span className="muted">Double-click to open</span>
    </div>
  );
}
