import { useEffect, useMemo, useState } from "react";
import { useViewState } from "../../location/useLocation";
import { type Camera, formatCamera, parseCamera, WHOLE_MAP } from "./geometry";

/** Browsers refuse to rewrite the address at the pace of a wheel. */
const SETTLE_MILLISECONDS = 250;

export type MoveCamera = (move: (camera: Camera) => Camera) => void;

export function useCamera(): [Camera, MoveCamera] {
  const [word, setWord] = useViewState("camera");
  const settled = useMemo(() => parseCamera(word ?? ""), [word]);
  const [moving, setMoving] = useState<Camera>();
  useEffect(() => {
    if (!moving) return undefined;
    const timer = setTimeout(() => {
      setWord(moving === WHOLE_MAP ? null : formatCamera(moving));
      setMoving(undefined);
    }, SETTLE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [moving, setWord]);
  return [moving ?? settled, (move) => setMoving((camera) => move(camera ?? settled))];
}
