import type { Campaign } from "../api/types";

export const stateLooks = {
  running: ["Running", "good"],
  waiting: ["Scheduled", "accent"],
  review: ["Awaits review", "warning"],
  paused: ["Paused", "accent"],
  stopped: ["Stopped", ""],
  finished: ["Finished", ""],
} as const;

export function StateBadge({ campaign: { state, plan, reason, resumable } }: { campaign: Campaign }) {
  const isStopped = state === "finished" && resumable;
  const [words, tone] = plan ? stateLooks[isStopped ? "stopped" : state] : ["Imported", ""];
  return (
    <span className={`badge ${tone}`} title={reason ?? undefined}>
      {words}
    </span>
  );
}
