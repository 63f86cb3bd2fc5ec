import { fetchProgress, useCampaigns } from "../api/queries";
import type { Campaign } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { useViewState } from "../location/useLocation";

/** The other campaigns on the same build and scope, and the progress of those that the address names. */
export function useOverlay({ name, plan, scope }: Campaign) {
  const [named, setNamed] = useViewState("overlay");
  const peers = (useCampaigns().data ?? [])
    .filter((other) => other.name !== name && plan && other.plan?.binary_hash === plan.binary_hash)
    .filter((other) => other.scope?.text === scope?.text)
    .map((other) => other.name);
  const chosen = peers.filter((peer) => named?.split(",").includes(peer));
  const curves = useLiveQuery({
    campaign: null,
    key: ["overlay", chosen],
    topics: ["analysis"],
    keepPrevious: true,
    fetch: (signal) =>
      Promise.all(chosen.map(async (name) => ({ name, progress: await fetchProgress(name, signal) }))),
  });
  const toggle = (peer: string) =>
    setNamed(peers.filter((other) => chosen.includes(other) !== (other === peer)).join(",") || null);
  return { peers, chosen, toggle, curves };
}
