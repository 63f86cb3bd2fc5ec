import type { Schemas } from "../api/types";

/** Each kind's name, and whether an input or an edit can remove it. */
const kinds: Record<Schemas["GapCauseKind"], [name: string, tone: "accent" | "warning" | ""]> = {
  input_too_short: ["Input too short", "accent"],
  word_needed: ["Needs a word", "accent"],
  option_not_set: ["Option never set", "accent"],
  variable_not_set: ["Variable never set", "accent"],
  solver_timeout: ["Solver timed out", "warning"],
  failed_call: ["External call failed", "warning"],
  concretized: ["Made concrete", "warning"],
  environment_not_set: ["Environment", ""],
  error_path: ["Error path", ""],
  dead_code: ["Dead code", ""],
};

export function CauseBadge({ cause }: { cause: Schemas["GapCause"] | null }) {
  if (!cause) return null;
  const [name, tone] = kinds[cause.kind];
  return <span className={`badge ${tone}`}>{name}</span>;
}
