import { api, body } from "../api/client";
import { useLiveQuery } from "../api/useLiveQuery";

/** The `top` largest gaps. Their actions depend on the draft. */
export const useGaps = (campaign: string, top: number) =>
  useLiveQuery({
    campaign,
    key: ["gaps", top],
    topics: ["analysis", "draft"],
    keepPrevious: true,
    fetch: (signal) =>
      body(
        api.GET("/api/v1/campaigns/{name}/gaps", {
          params: { path: { name: campaign }, query: { top } },
          signal,
        }),
      ),
  });

/** One gap, whatever its size. */
export const useGap = (campaign: string, id: number | null) =>
  useLiveQuery({
    campaign,
    key: ["gap", id],
    topics: ["analysis", "draft"],
    enabled: id !== null,
    fetch: (signal) =>
      body(
        api.GET("/api/v1/campaigns/{name}/gaps/{id}", {
          params: { path: { name: campaign, id: id ?? 0 } },
          signal,
        }),
      ),
  });
