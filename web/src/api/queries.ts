// The questions that more than one page asks.

import { api, body } from "./client";
import { useLiveQuery } from "./useLiveQuery";

/** The options of a request whose path names only the campaign. */
export const named = (name: string, signal?: AbortSignal) => ({ params: { path: { name } }, signal });

export const useCampaigns = () =>
  useLiveQuery({
    campaign: null,
    key: ["campaigns"],
    topics: ["status"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns", { signal })),
  });

export const useCampaign = (campaign: string) =>
  useLiveQuery({
    campaign,
    key: ["status"],
    topics: ["status"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}", named(campaign, signal))),
  });

export const fetchProgress = (campaign: string, signal: AbortSignal) =>
  body(api.GET("/api/v1/campaigns/{name}/progress", named(campaign, signal)));

export const useProgress = (campaign: string) =>
  useLiveQuery({
    campaign,
    key: ["progress"],
    topics: ["trials"],
    fetch: (signal) => fetchProgress(campaign, signal),
  });

export const useDraft = (campaign: string) =>
  useLiveQuery({
    campaign,
    key: ["draft"],
    topics: ["draft"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/draft", named(campaign, signal))),
  });
