// The questions that more than one page asks.

import { useCampaignName } from "../location/useLocation";
import { api, body } from "./client";
import { useLiveQuery } from "./useLiveQuery";

/** The options of a request whose path names only the campaign. */
export const named = (name: string, signal?: AbortSignal) => ({ params: { path: { name } }, signal });

const fetchCampaigns = (signal: AbortSignal, also?: string) =>
  body(api.GET("/api/v1/campaigns", { params: { query: { standalone: true, also } }, signal }));

/** A study may have thousands of runs, so only the one that is open is among them. */
export function useCampaigns() {
  const open = useCampaignName();
  const standalone = useLiveQuery({
    campaign: null,
    key: ["campaigns"],
    topics: ["status"],
    fetch: (signal) => fetchCampaigns(signal),
  });
  const isUnlisted = open !== "" && standalone.data?.every(({ name }) => name !== open) === true;
  const withOpen = useLiveQuery({
    campaign: null,
    key: ["campaigns", open],
    topics: ["status"],
    enabled: isUnlisted,
    fetch: (signal) => fetchCampaigns(signal, open),
  });
  return isUnlisted ? withOpen : standalone;
}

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
