import { type Query, QueryClient } from "@tanstack/react-query";
import { create } from "zustand";
import { isRefusal } from "./errors";
import type { Campaign } from "./types";

/** What a query's answer depends on. `trials` and `analysis` change together, but the second costs more. */
export type Topic = "status" | "trials" | "analysis" | "draft" | "groups";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The event stream says when an answer is stale. A tunnel to loopback works with no network.
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      refetchOnWindowFocus: false,
      gcTime: 60_000,
      networkMode: "always",
      retry: (failures, error) => failures < 1 && !isRefusal(error),
    },
  },
});

/** Matches the campaign's queries on a topic, and those about all campaigns. */
export function about(campaign: string, topic: Topic) {
  return {
    predicate: ({ meta }: Query) =>
      Array.isArray(meta?.topics) && meta.topics.includes(topic) && (meta.campaign ?? campaign) === campaign,
  };
}

/** Drops what is known of a deleted campaign, so that none of it shows under a new one of that name. */
export function forgetCampaign(campaign: string) {
  queryClient.setQueriesData<Campaign[]>({ queryKey: [null, "campaigns"] }, (all) =>
    all?.filter(({ name }) => name !== campaign),
  );
  queryClient.removeQueries({ queryKey: [campaign] });
}

/** How often the user has changed each topic. A view held still under the pointer shows such a change. */
export const useOwnChanges = create<Partial<Record<Topic, number>>>(() => ({}));

/** Shows the result of something that the user just did. */
export async function showChange(campaign: string, ...topics: Topic[]) {
  await Promise.all(
    topics.map(async (topic) => {
      await queryClient.invalidateQueries(about(campaign, topic));
      useOwnChanges.setState((counts) => ({ [topic]: (counts[topic] ?? 0) + 1 }));
    }),
  );
}
