import { createContext, useContext, useEffect, useState } from "react";

export interface Pointing {
  /** Whether the pointer is over the panel. */
  pointedAt: boolean;
  /** Says that newer data waits. The function that it returns takes that back. */
  announceHeld: () => () => void;
}

export const PointingContext = createContext<Pointing>({ pointedAt: false, announceHeld: () => () => {} });

/**
 * `value`, except that it stays as it was while the user points at the enclosing panel. A new `identity`
 * means that the user asked for the change, and lets it through.
 */
export function useSteady<T>(value: T, identity: string): T {
  const { pointedAt, announceHeld } = useContext(PointingContext);
  const [shown, setShown] = useState({ value, identity });
  const holds = pointedAt && shown.identity === identity && shown.value !== undefined && value !== undefined;
  if (!holds && (shown.value !== value || shown.identity !== identity)) setShown({ value, identity });
  const behind = holds && shown.value !== value;
  useEffect(() => (behind ? announceHeld() : undefined), [behind, announceHeld]);
  return holds ? shown.value : value;
}
