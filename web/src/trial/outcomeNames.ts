import type { Schemas } from "../api/types";

type OutcomeKind = Schemas["OutcomeKind"];

export const outcomeNames: Record<OutcomeKind, string> = {
  finished: "Finished",
  explored_everything: "Explored everything",
  lost_paths: "Lost paths",
  option_rejected: "Option rejected",
  crashed: "KLEE crashed",
  out_of_memory: "Out of memory",
  killed_at_deadline: "Killed at deadline",
  no_tests: "No tests",
  error: "Error",
  unknown: "Not recorded",
};

export const endedWell = (outcome: OutcomeKind) =>
  outcome === "finished" ||
  outcome === "explored_everything" ||
  outcome === "lost_paths" ||
  outcome === "unknown";

/** Why a trial that covered nothing did so. */
export const failureName = (outcome: OutcomeKind) =>
  endedWell(outcome) ? "Covered nothing" : outcomeNames[outcome];
