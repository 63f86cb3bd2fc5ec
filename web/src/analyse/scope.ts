// Which trials the page is about, and how its views ask the daemon about them.

import { useMemo } from "react";
import type { Topic } from "../api/cache";
import { useLiveQuery } from "../api/useLiveQuery";
import { useCampaignName, useViewState } from "../location/useLocation";

export interface Scope {
  campaign: string;
  /** Undefined for the whole campaign. */
  iteration: number | undefined;
}

export function useScope(): Scope {
  const campaign = useCampaignName();
  const [word] = useViewState("iteration");
  const iteration = word && /^[1-9]\d{0,8}$/.test(word) ? Number(word) : undefined;
  return useMemo(() => ({ campaign, iteration }), [campaign, iteration]);
}

/** For the title of a saved chart. */
export const scopeInWords = ({ campaign, iteration }: Scope) =>
  iteration ? `${campaign}, iteration ${iteration}` : campaign;

/** The options of a request about the scope. */
export function within<Query extends object>(scope: Scope, query: Query, signal?: AbortSignal) {
  return {
    params: { path: { name: scope.campaign }, query: { ...query, iteration: scope.iteration } },
    signal,
  };
}

/** The options of a request about one group in the scope. */
export function ofGroup(scope: Scope, group: string, signal?: AbortSignal) {
  return { params: { path: { name: scope.campaign, group }, query: { iteration: scope.iteration } }, signal };
}

interface Question<T> {
  key: readonly [string, ...unknown[]];
  topics: Topic[];
  fetch: (scope: Scope, signal: AbortSignal) => Promise<T>;
  enabled?: boolean;
  keepPrevious?: boolean;
}

export function useScopedQuery<T>({ key, fetch, ...rest }: Question<T>) {
  const scope = useScope();
  return useLiveQuery({
    ...rest,
    campaign: scope.campaign,
    key: ["analyse", ...key, scope.iteration],
    fetch: (signal) => fetch(scope, signal),
  });
}
