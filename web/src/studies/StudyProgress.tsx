import type { Schemas } from "../api/types";
import { Meter } from "../components/Meter";
import { formatCount, plural } from "../format/format";
import { stateLooks } from "../steer/StateBadge";

export function StudyProgress({ study }: { study: Schemas["StudySummary"] }) {
  const { state, reason, done, running, failed, total_runs, core_hours } = study;
  const [words, tone] = stateLooks[state];
  const facts = [
    `${formatCount(done)} of ${plural(total_runs, "run")} done`,
    running > 0 && `${formatCount(running)} running`,
    failed > 0 && `${formatCount(failed)} failed`,
    `${core_hours.toLocaleString("en", { maximumSignificantDigits: 3 })} core-hours in all`,
    reason,
  ];
  return (
    <div className="stack">
      <div className="row">
        <span className={`badge ${tone}`}>{words}</span>
        {facts.filter(Boolean).join(" · ")}
      </div>
      <Meter share={done / total_runs} />
    </div>
  );
}
