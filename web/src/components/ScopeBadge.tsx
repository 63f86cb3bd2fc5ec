import { Funnel } from "lucide-react";
import type { Schemas } from "../api/types";
import { Hint } from "./Hint";

/** Which source files the figures nearby count. It shows nothing if all do. */
export function ScopeBadge({ scope }: { scope: Schemas["ScopeSummary"] | null }) {
  if (!scope) return null;
  return (
    <Hint text={`Every figure counts the branches of ${scope.text}.`}>
      <button type="button" className="badge scope-badge" aria-label={`Scope: ${scope.text}`}>
        <Funnel /> <span className="truncate">{scope.text}</span>
      </button>
    </Hint>
  );
}
