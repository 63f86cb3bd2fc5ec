import type { Schemas } from "../api/types";

type OutcomeKind = Schemas["OutcomeKind"];

export const outcomeNames: Record<OutcomeKind, string> = {
  finished: "Finished",
  explored_everything: "Explored everything",
  option_rejected: "Option rejected",
  crashed: "KLEE crashed",
  out_of_memory: "Out of memory",
  killed_at_deadline: "Killed at deadline",
  no_tests: "No tests",
  error: "Error",
  unknown: "Not recorded",
};

/** A trial has failed if it covered nothing, however KLEE ended. */
export function OutcomeBadge({ outcome, coverage }: { outcome: OutcomeKind; coverage: number }) {
  const endedWell = outcome === "finished" || outcome === "explored_everything" || outcome === "unknown";
  const tone = coverage === 0 ? "danger" : endedWell ? "" : "warning";
  return (
    <span className={`badge ${tone}`}>
      {coverage === 0 && endedWell ? "Covered nothing" : outcomeNames[outcome]}
    </span>
  );
}
