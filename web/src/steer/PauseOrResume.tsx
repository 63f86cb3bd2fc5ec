import { Pause, Play } from "lucide-react";
import { Control } from "../actions/Control";
import type { Action } from "../components/toasts";

export function PauseOrResume({ active, action }: { active: boolean; action: Action }) {
  return (
    <Control className="button small" action={action}>
      {active ? <Pause /> : <Play />}
      {active ? "Pause" : "Resume"}
    </Control>
  );
}
