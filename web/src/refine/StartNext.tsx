import { Download, Play } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import type { Campaign } from "../api/types";
import { saveExport, startNextIteration } from "../steer/commands";
import { EndEarlyDialog } from "./EndEarlyDialog";

function situation({ state, iterations }: Campaign): string {
  const current = iterations.at(-1);
  if (state === "running") {
    return current?.cut_short
      ? "It starts when the running trials end."
      : `Iteration ${current?.number} is still running.`;
  }
  return {
    waiting: "The campaign waits for its schedule.",
    review: "The campaign waits for you.",
    paused: "The campaign is paused.",
    finished: "This extends the campaign.",
  }[state];
}

/** `revision` is that of the draft on screen, so that nothing starts with edits that the user has not seen. */
export function StartNext({ campaign, revision }: { campaign: Campaign; revision: number }) {
  const { name, plan, state, iterations } = campaign;
  const [confirming, setConfirming] = useState(false);
  const start = () => startNextIteration(name, { revision, now: false });
  if (!plan) {
    return (
      <div className="row draft-footer">
        <span className="grow muted small">
          An import has no target to run. Use its refined space in a new campaign.
        </span>
        <Control className="button primary" onlyReads action={() => saveExport(name, "space")}>
          <Download /> Export the space
        </Control>
      </div>
    );
  }
  const current = iterations.at(-1);
  const done = current?.trials ?? 0;
  const isUnstarted = campaign.provenance?.trials === campaign.trials && state === "paused";
  const cutsShort =
    !isUnstarted && state !== "review" && state !== "finished" && done < plan.budget.trials_per_iteration;
  return (
    <div className="row draft-footer">
      <span className="grow muted small">{situation(campaign)}</span>
      <Control
        className="button primary"
        {...(cutsShort ? { onClick: () => setConfirming(true) } : { action: start })}
      >
        <Play /> Start next iteration
      </Control>
      {confirming && (
        <EndEarlyDialog campaign={campaign} revision={revision} onClose={() => setConfirming(false)} />
      )}
    </div>
  );
}
