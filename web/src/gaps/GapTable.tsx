import type { Schemas } from "../api/types";
import { Meter } from "../components/Meter";
import { formatCount } from "../format/format";
import { CauseBadge } from "./CauseBadge";

interface Props {
  gaps: Schemas["Gap"][];
  /** Smaller ones that share much code. They come first, where they are seen. */
  shared: Schemas["Gap"][];
  chosen: number | undefined;
  onChoose: (id: number) => void;
}

function destinationOf({ destination, place }: Schemas["Gap"]) {
  if (!destination) return "";
  if (!destination.callee && destination.place === place) return "the rest of that line";
  const text = destination.source.find(({ line }) => line === destination.line)?.text.trim();
  return destination.callee ?? text ?? destination.place;
}

export function GapTable({ gaps, shared, chosen, onChoose }: Props) {
  const largest = Math.max(1, gaps[0]?.behind ?? 0);
  return (
    <table className="table gap-table">
      <thead>
        <tr>
          <th className="number">Behind</th>
          <th className="number" title="Further branches that only it and up to three other gaps lead to">
            Shared
          </th>
          <th>Place</th>
          <th>Condition, and where no test goes</th>
          <th>Cause</th>
        </tr>
      </thead>
      <tbody>
        {[...shared, ...gaps].map((gap) => (
          <tr key={gap.id} className={gap.id === chosen ? "chosen" : undefined}>
            <td className="number">
              {formatCount(gap.behind)}
              <Meter share={gap.behind / largest} />
            </td>
            <td className="number">{gap.shared > 0 && formatCount(gap.shared)}</td>
            <td>
              <button
                type="button"
                className="link truncate"
                aria-current={gap.id === chosen}
                title={gap.place}
                onClick={() => onChoose(gap.id)}
              >
                {gap.place.split("/").at(-1)}
              </button>
              <div className="muted small truncate">{gap.function}</div>
            </td>
            <td>
              <code className="truncate">{gap.condition}</code>
              <code className="muted truncate">→ {destinationOf(gap)}</code>
            </td>
            <td>
              <CauseBadge cause={gap.cause} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
