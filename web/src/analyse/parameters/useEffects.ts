// The parameters' effects, and the order and visibility that the table of trials takes over.

import { useMemo } from "react";
import { api, body } from "../../api/client";
import { useViewChoice, useViewState } from "../../location/useLocation";
import { useMapIsPending } from "../coverage/useMap";
import { useScopedQuery, within } from "../scope";
import { useParameters } from "../useTrials";
import { ordered, orders } from "./ranking";

export const useObjective = () => useViewChoice("objective", ["coverage", "rarity", "beyond-seed"]);

export const useOrder = () => useViewChoice("order", orders);

export function useEffects() {
  const [objective] = useObjective();
  // The model is the slowest analysis, and would keep the daemon's threads from the first picture.
  const waiting = useMapIsPending();
  return useScopedQuery({
    key: ["effects", objective],
    topics: ["analysis"],
    enabled: !waiting,
    fetch: (scope, signal) =>
      body(api.GET("/api/v1/campaigns/{name}/effects", within(scope, { objective }, signal))),
  });
}

/** The parameters that the table leaves out. */
export function useHidden() {
  const [word, setWord] = useViewState("hide");
  const hidden = useMemo(() => new Set(word?.split(",")), [word]);
  return [hidden, (names: Iterable<string>) => setWord([...names].join() || null)] as const;
}

/** In the space's order until the effects are known. */
export function useOrderedParameters() {
  const parameters = useParameters();
  const effects = useEffects().data?.parameters;
  const [order] = useOrder();
  return useMemo(() => {
    const names = ordered(effects ?? [], order).map(({ name }) => name);
    const rank = (name: string) => (names.includes(name) ? names.indexOf(name) : names.length);
    return parameters.toSorted((a, b) => rank(a.name) - rank(b.name));
  }, [parameters, effects, order]);
}
