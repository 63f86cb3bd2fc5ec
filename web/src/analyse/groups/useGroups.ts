import { useMemo } from "react";
import { api, body } from "../../api/client";
import { useViewState } from "../../location/useLocation";
import { useScopedQuery, within } from "../scope";
import { type Pair, resolvePair } from "./pairs";

export const useGroups = () =>
  useScopedQuery({
    key: ["groups"],
    topics: ["groups", "trials"],
    fetch: (scope, signal) => body(api.GET("/api/v1/campaigns/{name}/groups", within(scope, {}, signal))),
  });

export const useMatrix = () =>
  useScopedQuery({
    key: ["matrix"],
    topics: ["groups", "analysis"],
    fetch: (scope, signal) =>
      body(api.GET("/api/v1/campaigns/{name}/groups/matrix", within(scope, {}, signal))),
  });

/** The groups being compared. Undefined until the groups are known. */
export function usePair(): Pair | undefined {
  const groups = useGroups().data;
  const [a] = useViewState("a");
  const [b] = useViewState("b");
  return useMemo(() => groups && resolvePair(groups, a, b), [groups, a, b]);
}

export const idsOf = (pair: Pair | undefined) => ({ a: pair?.a.id ?? "", b: pair?.b.id ?? "" });
