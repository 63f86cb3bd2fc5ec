import { MoveRight, Undo2 } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { FormDialog, typed } from "../components/FormDialog";
import { Loaded, Panel } from "../components/Panel";
import { Term } from "../components/Term";
import { type Batch, batchesOf } from "../edit/batches";
import { undoBatch } from "../edit/draft";
import { ReasonField } from "../edit/EditDialog";
import { formatCount, formatMoment, formatPercent, plural } from "../format/format";
import { categoryColour } from "../theme/colours";
import { DiffLine } from "./Diff";

export function History({ campaign }: { campaign: string }) {
  const [reversing, setReversing] = useState<Batch>();
  const history = useLiveQuery({
    campaign,
    key: ["history"],
    topics: ["status"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/history", named(campaign, signal))),
  });
  return (
    <Panel title="History" note="Each iteration's edits and results" className="refine-history" flush>
      <Loaded query={history}>
        {(iterations) => (
          <ol className="entries">
            {iterations.toReversed().map((iteration) => (
              <Iteration key={iteration.number} iteration={iteration} onReverse={setReversing} />
            ))}
          </ol>
        )}
      </Loaded>
      {reversing && (
        <FormDialog
          title="Reverse this in the next iteration?"
          description={<code>{reversing.text}</code>}
          submitLabel="Add to draft"
          onSubmit={(fields) => undoBatch(campaign, reversing, typed(fields, "reason"))}
          onClose={() => setReversing(undefined)}
        >
          <ReasonField />
        </FormDialog>
      )}
    </Panel>
  );
}

interface Props {
  iteration: Schemas["IterationRecord"];
  onReverse: (batch: Batch) => void;
}

function Iteration({
  iteration: { number, started_at, trials, acc, acc_30, n_failed, edits },
  onReverse,
}: Props) {
  return (
    <li className="stack">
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
      {batchesOf(edits).map((batch) => (
        <div key={batch.id} className="row history-batch">
          <div className="grow">
            {batch.edits.map(({ id, text, before, after }) => (
              <div key={id}>
                <code>{text}</code>
                <div className="before-after">
                  <del>
                    <DiffLine line={before} other={after} />
                  </del>
                  <MoveRight aria-label="became" role="img" />
                  <ins>
                    <DiffLine line={after} other={before} />
                  </ins>
                </div>
              </div>
            ))}
            <p className="muted small">
              {batch.edits[0]?.autopilot && <span className="badge accent">Autopilot</span>} {batch.reason}
            </p>
          </div>
          <Control label={`Reverse ${batch.text}`} className="small" onClick={() => onReverse(batch)}>
            <Undo2 />
          </Control>
        </div>
      ))}
    </li>
  );
}
