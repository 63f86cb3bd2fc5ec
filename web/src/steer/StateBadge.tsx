import type { Campaign } from "../api/types";

const looks = {
  running: ["Running", "good"],
  waiting: ["Scheduled", "accent"],
  review: ["Awaits review", "warning"],
  paused: ["Paused", "accent"],
  finished: ["Finished", ""],
} as const;

export function StateBadge({ campaign: { state, plan, reason } }: { campaign: Campaign }) {
  const [words, tone] = plan ? looks[state] : ["Imported", ""];
  return (
    <span className={`badge ${tone}`} title={reason ?? undefined}>
      {words}
    </span>
  );
}
