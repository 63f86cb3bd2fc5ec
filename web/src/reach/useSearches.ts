import { api, body } from "../api/client";
import { named } from "../api/queries";
import { useLiveQuery } from "../api/useLiveQuery";

/** Oldest first. */
export const useSearches = (campaign: string) =>
  useLiveQuery({
    campaign,
    key: ["searches"],
    topics: ["trials"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/searches", named(campaign, signal))),
  });

export const useSearch = (name: string, number: number | undefined) =>
  useLiveQuery({
    campaign: name,
    key: ["search", number],
    topics: ["trials"],
    enabled: number !== undefined,
    fetch: (signal) =>
      body(
        api.GET("/api/v1/campaigns/{name}/searches/{number}", {
          params: { path: { name, number: number ?? 0 } },
          signal,
        }),
      ),
  });
