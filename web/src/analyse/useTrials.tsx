// The trials that every view shares. No branch set is among them: the daemon answers what needs those.

import { createContext, type ReactNode, useContext, useEffect, useMemo } from "react";
import { create } from "zustand";
import { api, body } from "../api/client";
import { useDraft } from "../api/queries";
import type { Parameter } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { useCampaignName } from "../location/useLocation";
import { coverageScale } from "../theme/colours";
import { useScopedQuery, within } from "./scope";
import { type Configurations, noConfigurations, readTrials, withValues } from "./trialData";

export const useTrials = () =>
  useScopedQuery({
    key: ["table"],
    topics: ["trials"],
    fetch: async (scope, signal) =>
      readTrials(await body(api.GET("/api/v1/campaigns/{name}/table", within(scope, {}, signal)))),
  });

export function useCoverageColour() {
  const { least = 0, most = 0 } = useTrials().data ?? {};
  return useMemo(() => coverageScale(least, most), [least, most]);
}

const noParameters: Parameter[] = [];

export const useParameters = () => useDraft(useCampaignName()).data?.space.parameters ?? noParameters;

/** The trial under the pointer in the table, for the map to mark. */
export const usePointedTrial = create<{ trial?: number }>(() => ({}));

export const pointAt = (trial: number | undefined) => usePointedTrial.setState({ trial });

const ConfigurationsContext = createContext({ known: noConfigurations, error: null as Error | null });

export const useConfigurations = () => useContext(ConfigurationsContext);

/** Loads every configuration once, and from then on only those of the trials that finish. */
export function ConfigurationsProvider({ children }: { children: ReactNode }) {
  const campaign = useCampaignName();
  const rows = useTrials().data?.rows;
  const firstMissing = (known: Configurations) => rows?.find(({ id }) => !known.trials.has(id))?.id;
  const { data, error, retry } = useLiveQuery<Configurations>({
    campaign,
    key: ["analyse", "values"],
    topics: [],
    enabled: rows !== undefined,
    fetch: async (signal, previous) => {
      // The first request, and the one after a lost connection, ask for all.
      const first = previous && firstMissing(previous);
      const params = { path: { name: campaign }, query: { first: first ?? 0 } };
      return withValues(
        previous ?? noConfigurations,
        await body(api.GET("/api/v1/campaigns/{name}/table/values", { params, signal })),
      );
    },
  });
  // `retry` is new at each render, and does the same.
  useEffect(() => {
    if (data && firstMissing(data) !== undefined) retry();
  }, [data, rows]);
  const shared = useMemo(() => ({ known: data ?? noConfigurations, error }), [data, error]);
  return <ConfigurationsContext value={shared}>{children}</ConfigurationsContext>;
}
