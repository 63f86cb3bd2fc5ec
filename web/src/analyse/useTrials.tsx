// The trials that every view shares. No branch set is among them: the daemon answers what needs those.

import { createContext, type ReactNode, useContext, useEffect, useMemo, useRef } from "react";
import { api, body } from "../api/client";
import { useDraft } from "../api/queries";
import type { Parameter } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { useCampaignName } from "../location/useLocation";
import { createStore } from "../store";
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
export const pointedTrial = createStore<number | undefined>(undefined);

const ConfigurationsContext = createContext({ known: noConfigurations, error: null as Error | null });

export const useConfigurations = () => useContext(ConfigurationsContext);

/** Loads every configuration once, and from then on only those of the trials that finish. */
export function ConfigurationsProvider({ children }: { children: ReactNode }) {
  const campaign = useCampaignName();
  const rows = useTrials().data?.rows;
  const wanted = useRef<{ known: Configurations; first: number }>({ known: noConfigurations, first: 0 });
  const { data, error, retry } = useLiveQuery({
    campaign,
    key: ["analyse", "values"],
    topics: [],
    enabled: rows !== undefined,
    fetch: async (signal) => {
      const { known, first } = wanted.current;
      const params = { path: { name: campaign }, query: { first } };
      return withValues(
        known,
        await body(api.GET("/api/v1/campaigns/{name}/table/values", { params, signal })),
      );
    },
  });
  // `retry` is new at each render, and does the same.
  useEffect(() => {
    const missing = data && rows?.find(({ id }) => !data.trials.has(id));
    if (!data || !missing) return;
    wanted.current = { known: data, first: missing.id };
    retry();
  }, [data, rows]);
  const shared = useMemo(() => ({ known: data ?? noConfigurations, error }), [data, error]);
  return <ConfigurationsContext value={shared}>{children}</ConfigurationsContext>;
}
