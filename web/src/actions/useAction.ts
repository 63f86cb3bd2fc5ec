// The one way in which the page does something for the user: once, and with a word on how it went.

import { useRef, useState } from "react";
import { type Action, perform, toastError } from "../components/toasts";
import { restMilliseconds } from "./shield";

interface Options {
  /** Without it, an error is shown as a toast. */
  onError?: (error: Error) => void;
  /** Stays busy a moment longer, for a button whose second press would do something else. */
  rests?: boolean;
}

/** `run` does nothing while the action is `busy`. */
export function useAction<Arguments extends unknown[]>(
  action: Action<Arguments>,
  { onError = toastError, rests = false }: Options = {},
) {
  // State alone would let through a second click that comes before the next render.
  const latch = useRef(false);
  const [busy, setBusy] = useState(false);
  async function run(...given: Arguments) {
    if (latch.current) return;
    latch.current = true;
    setBusy(true);
    await perform(() => action(...given), onError);
    if (rests) await new Promise((resolve) => setTimeout(resolve, restMilliseconds));
    latch.current = false;
    setBusy(false);
  }
  return { run, busy };
}
