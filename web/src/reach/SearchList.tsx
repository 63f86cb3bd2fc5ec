import type { Schemas } from "../api/types";
import { formatDuration, formatMoment } from "../format/format";
import { VerdictBadge, verdicts } from "./VerdictBadge";

type Search = Schemas["SearchSummary"];

const endings = { done: "done", time_over: "out of time", stopped: "stopped", failed: "failed" };

export const progressOf = ({ end, elapsed, time }: Search) =>
  end
    ? `${endings[end.kind]} after ${formatDuration(elapsed)}`
    : `running, ${formatDuration(elapsed)} of ${formatDuration(time)}`;

interface Props {
  searches: Search[];
  chosen: number | undefined;
  onChoose: (number: number) => void;
}

export function SearchList({ searches, chosen, onChoose }: Props) {
  return (
    <ul className="entries">
      {[...searches].reverse().map((search) => (
        <li key={search.number} className="row reach-search">
          <button
            type="button"
            className="link"
            aria-current={search.number === chosen}
            onClick={() => onChoose(search.number)}
          >
            Search {search.number}
          </button>
          <span className="muted small grow truncate">
            {formatMoment(search.started_at)}, {progressOf(search)}
          </span>
          {verdicts.map(
            (verdict) =>
              search[verdict] > 0 && <VerdictBadge key={verdict} verdict={verdict} count={search[verdict]} />,
          )}
        </li>
      ))}
    </ul>
  );
}
