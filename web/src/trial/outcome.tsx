import type { Schemas } from "../api/types";
import { endedWell, failureName, outcomeNames } from "./outcomeNames";

/** A trial has failed if it covered nothing, however KLEE ended. */
export function OutcomeBadge({ outcome, coverage }: { outcome: Schemas["OutcomeKind"]; coverage: number }) {
  if (coverage === 0) return <span className="badge danger">{failureName(outcome)}</span>;
  return <span className={endedWell(outcome) ? "badge" : "badge warning"}>{outcomeNames[outcome]}</span>;
}
