import type { Schemas } from "../api/types";

export const verdicts = ["reached", "feasible", "infeasible", "unknown"] as const;

const tones: Record<Schemas["ReachVerdict"], string> = {
  reached: "good",
  feasible: "warning",
  infeasible: "accent",
  unknown: "",
};

export function VerdictBadge({ verdict, count }: { verdict: Schemas["ReachVerdict"]; count?: number }) {
  return (
    <span className={`badge ${tones[verdict]}`}>
      {count} {verdict}
    </span>
  );
}
