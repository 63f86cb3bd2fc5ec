// The space's remedies, and what the trials with and without each have found.

import { Plus } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import type { Schemas } from "../api/types";
import { Empty, Loaded, Panel } from "../components/Panel";
import { addEdits } from "../edit/draft";
import { formatCount, formatDuration } from "../format/format";
import { href } from "../location/route";
import { RemedyDialog } from "./RemedyDialog";
import { useRemedies } from "./useCosts";

const states = { drafted: "In the draft", tuned: "Tuned", on: "Always on", off: "Off" };

export function Remedies({ campaign }: { campaign: string }) {
  const overview = useRemedies();
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Control className="button small" onClick={() => setAdding(true)}>
      <Plus /> Add a remedy…
    </Control>
  );
  return (
    <Panel title="Remedies" actions={add} flush>
      {isAdding && (
        <RemedyDialog
          campaign={campaign}
          shippedModels={overview.data?.shipped_models ?? []}
          onClose={() => setAdding(false)}
        />
      )}
      <Loaded query={overview}>
        {({ remedies, notice }) =>
          remedies.length === 0 ? (
            <Empty title="No remedies">
              {notice
                ? `None can be offered: ${notice}.`
                : "A remedy changes a copy of the bitcode, never the binary that is measured."}
            </Empty>
          ) : (
            <ul className="entries">
              {remedies.map((record) => (
                <Entry key={record.parameter} campaign={campaign} record={record} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Entry({ campaign, record }: { campaign: string; record: Schemas["RemedyRecord"] }) {
  const { parameter, remedy, text, state, result, warning } = record;
  const verb = state === "off" ? "Tune again" : "Turn off";
  return (
    <li className="stack">
      <div className="row">
        <h3 className="grow" title={parameter}>
          <code>{text}</code>
        </h3>
        <span className="badge">{states[state]}</span>
        <Control
          className="button small"
          aria-label={`${verb}: ${text}`}
          action={() => addEdits(campaign, [record.switch])}
        >
          {verb}
        </Control>
      </div>
      {warning && (
        <p>
          <span className="badge danger">Check it</span> {warning}
        </p>
      )}
      {state === "drafted" ? (
        <p className="muted small">
          Trials get it once you <a href={href({ page: "refine", campaign })}>start the next iteration</a>.
        </p>
      ) : (
        <table className="table small">
          <thead>
            <tr>
              <td />
              <th className="number">Trials</th>
              <th className="number">Time</th>
              <th className="number">New branches</th>
              <th className="number">New bugs</th>
            </tr>
          </thead>
          <tbody>
            <Side label="On" sums={result.on} />
            <Side label="Off" sums={result.off} />
          </tbody>
        </table>
      )}
      {remedy.kind === "model" && remedy.source && (
        <details className="small">
          <summary>Source</summary>
          <pre className="text-block">{remedy.source}</pre>
        </details>
      )}
    </li>
  );
}

function Side({ label, sums }: { label: string; sums: Schemas["RemedyYield"] }) {
  return (
    <tr>
      <th scope="row">{label}</th>
      <td className="number">{formatCount(sums.trials)}</td>
      <td className="number">{formatDuration(sums.seconds)}</td>
      <td className="number">{formatCount(sums.new_branches)}</td>
      <td className="number">{formatCount(sums.new_bugs)}</td>
    </tr>
  );
}
