import type { Schemas } from "../api/types";
import { formatCount } from "../format/format";

interface Props {
  study: Schemas["StudySummary"];
  report: Schemas["StudyReport"];
  chosen: string;
  onChoose: (program: string) => void;
}

/** A row for each program and a column for each arm. A row's highest median is bold. */
export function Medians({ study, report, chosen, onChoose }: Props) {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Program</th>
          {study.arms.map((arm) => (
            <th key={arm} className="number">
              {arm}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {study.programs.map((program) => {
          const results = report.programs.find(({ name }) => name === program)?.arms ?? [];
          const highest = Math.max(...results.map(({ median }) => median));
          return (
            <tr key={program}>
              <th scope="row">
                <button
                  type="button"
                  className="button small"
                  aria-pressed={program === chosen}
                  onClick={() => onChoose(program)}
                >
                  {program}
                </button>
              </th>
              {study.arms.map((arm) => (
                <Median key={arm} result={results.find(({ name }) => name === arm)} highest={highest} />
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Median({ result, highest }: { result?: Schemas["ArmResult"]; highest: number }) {
  if (!result) return <td className="number muted">–</td>;
  const { median, low, high, acc, origins } = result;
  const figure = median.toLocaleString("en");
  return (
    <td className="number">
      {median === highest ? <strong>{figure}</strong> : figure}
      {acc.length > 1 && (
        <div className="muted small">
          {formatCount(low)}–{formatCount(high)}
        </div>
      )}
      {origins && <div className="muted small">{origins}</div>}
    </td>
  );
}
