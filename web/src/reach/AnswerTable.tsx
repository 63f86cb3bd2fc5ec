import type { Schemas } from "../api/types";
import { Prose } from "../components/Prose";
import { VerdictBadge } from "./VerdictBadge";

interface Props {
  answers: Schemas["ReachAnswer"][];
  chosen: number;
  onChoose: (position: number) => void;
}

export function AnswerTable({ answers, chosen, onChoose }: Props) {
  const rows = answers.map((answer, position) => ({ ...answer, position }));
  return (
    <table className="table answer-table">
      <thead>
        <tr>
          <th>Place</th>
          <th>Verdict</th>
          <th>Why</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ position, place, verdict, warning, explanation }) => (
          <tr key={position} className={position === chosen ? "chosen" : undefined}>
            <td>
              <button
                type="button"
                className="link truncate"
                aria-current={position === chosen}
                title={place}
                onClick={() => onChoose(position)}
              >
                {place.split("/").at(-1)}
              </button>
            </td>
            <td>
              <VerdictBadge verdict={verdict} />
            </td>
            <td>
              {warning && <div className="truncate">{warning.message}</div>}
              <div className="muted small truncate">
                <Prose text={explanation} />
              </div>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
