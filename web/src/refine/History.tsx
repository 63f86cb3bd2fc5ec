import { Undo2 } from "lucide-react";
import { Control } from "../actions/Control";
import type { Campaign } from "../api/types";
import { Panel } from "../components/Panel";
import { Term } from "../components/Term";
import { undoEdit } from "../edit/draft";
import { formatCount, formatMoment, formatPercent, plural } from "../format/format";
import { useSteady } from "../live/useSteady";
import { categoryColour } from "../theme/colours";

export function History({ campaign }: { campaign: Campaign }) {
  return (
    <Panel title="History" note="Each iteration's edits and results" className="refine-history" flush>
      <Entries campaign={campaign} />
    </Panel>
  );
}

function Entries({ campaign: { name, iterations } }: { campaign: Campaign }) {
  const shown = useSteady(iterations, "history");
  return (
    <ol className="entries">
      {shown.toReversed().map(({ number, started_at, trials, acc, acc_30, n_failed, edits }) => (
        <li key={number} className="stack">
          <div className="row">
            <span className="swatch" style={{ background: categoryColour(number - 1) }} />
            <h3 className="grow">Iteration {number}</h3>
            <span className="muted small">
              {plural(trials, "trial")} · {formatMoment(started_at)}
            </span>
          </div>
          <div className="history-figures">
            <span>
              <Term name="Acc" /> <strong>{formatCount(acc)}</strong>
            </span>
            <span>
              <Term name="Acc_30" /> <strong>{formatCount(acc_30)}</strong>
            </span>
            <span>
              <Term name="N_failed" /> <strong>{formatCount(n_failed)}</strong>
              {trials > 0 && ` (${formatPercent(n_failed / trials)})`}
            </span>
          </div>
          {edits.length === 0 && (
            <p className="muted small">{number === 1 ? "The space as it was given." : "No edits."}</p>
          )}
          {edits.map(({ id, text, reason, autopilot }) => (
            <div key={id} className="row">
              <p className="grow">
                {autopilot && <span className="badge accent">Autopilot</span>} <code>{text}</code>{" "}
                <span className="muted small">{reason}</span>
              </p>
              <Control label={`Reverse ${text}`} className="small" action={() => undoEdit(name, id)}>
                <Undo2 />
              </Control>
            </div>
          ))}
        </li>
      ))}
    </ol>
  );
}
