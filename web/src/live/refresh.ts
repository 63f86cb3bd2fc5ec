// Turns the daemon's events into fresh answers, at a pace that each topic can afford.

import { about, forgetCampaign, queryClient, type Topic } from "../api/cache";
import type { Schemas } from "../api/types";
import { throttle } from "./throttle";

type CampaignEvent = Schemas["CampaignEvent"];

const restMilliseconds: Record<Topic, number> = {
  status: 300,
  trials: 400,
  analysis: 4000,
  draft: 100,
  groups: 100,
};

const topicsOf: Record<CampaignEvent["kind"], Topic[]> = {
  started: ["status"],
  jobs: ["status"],
  trial: ["status", "trials", "analysis"],
  mutation: ["status", "trials", "analysis"],
  reach: ["status", "trials", "analysis"],
  retracted: ["status", "trials", "analysis"],
  engine_out: ["status"],
  examples: ["status", "trials", "analysis"],
  state: ["status"],
  iteration: ["status", "draft", "analysis"],
  draft: ["status", "draft"],
  // A comparison depends on which campaigns are repeats.
  settings: ["status", "draft", "analysis"],
  groups: ["groups"],
  scope: ["status", "trials", "analysis", "draft", "groups"],
  gap_action: ["draft"],
  map: ["trials"],
  deleted: ["status", "analysis"],
};

const refreshers = new Map<string, () => void>();

async function refresh(campaign: string, topic: Topic) {
  const filter = about(campaign, topic);
  // An answer that is already on its way may be older than the event.
  await queryClient.refetchQueries({ ...filter, fetchStatus: "fetching" }, { cancelRefetch: false });
  await queryClient.invalidateQueries(filter, { cancelRefetch: false });
}

export function refreshAfter({ campaign, kind }: CampaignEvent) {
  if (kind === "deleted") forgetCampaign(campaign);
  for (const topic of topicsOf[kind]) {
    const key = `${topic}:${campaign}`;
    const request = refreshers.get(key) ?? throttle(() => refresh(campaign, topic), restMilliseconds[topic]);
    refreshers.set(key, request);
    request();
  }
}
