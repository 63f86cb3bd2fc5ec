// What the daemon thinks of the machine and of the file.

import { useEffect, useState } from "react";
import { api, body } from "../api/client";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";

const typingPauseMilliseconds = 400;

export const check = (request: Schemas["CheckRequest"], signal?: AbortSignal) =>
  body(api.POST("/api/v1/checks", { body: request, signal }));

export const useMachineCheck = () =>
  useLiveQuery({ campaign: null, key: ["machine"], topics: [], fetch: (signal) => check({}, signal) });

/** `value`, once the user has paused in typing it. */
function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), typingPauseMilliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** The space that `kleetune init` would write for this bitcode. */
export function useOwnSpace(path: string) {
  const bitcode = useSettled(path);
  const { data } = useLiveQuery({
    campaign: null,
    key: ["own space", bitcode],
    topics: [],
    enabled: bitcode !== "",
    fetch: (signal) => body(api.POST("/api/v1/own-spaces", { body: { bitcode }, signal })),
  });
  return bitcode === path ? data?.tables : undefined;
}

/** The first mistake in the text that shows without running a tool. */
export function useQuickFault(text: string | null): Schemas["TextFault"] | undefined {
  const settled = useSettled(text);
  const { data } = useLiveQuery({
    campaign: null,
    key: ["quick check", settled],
    topics: [],
    enabled: settled !== null,
    fetch: (signal) => check({ text: settled, quick: true }, signal),
  });
  return (settled === text && data?.fault) || undefined;
}
