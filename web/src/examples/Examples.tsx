import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Campaign, Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { FormDialog } from "../components/FormDialog";
import { Empty, Loaded, Panel } from "../components/Panel";
import { formatCount } from "../format/format";
import { TestButton } from "../trial/TestButton";
import { AddExampleDialog } from "./AddExampleDialog";
import { removeExample } from "./commands";

type Example = Schemas["ExampleSummary"];

/** A corpus has thousands. */
const rowsAtOnce = 100;

export function Examples({ campaign: { name } }: { campaign: Campaign }) {
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<Example>();
  const examples = useLiveQuery({
    campaign: name,
    key: ["examples"],
    topics: ["analysis"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/examples", named(name, signal))),
  });
  return (
    <Panel
      title="Examples"
      note="Your own inputs, for KLEE to go on from"
      className="monitor-examples"
      flush
      actions={
        <Control className="button small" onClick={() => setAdding(true)}>
          <Plus /> Add examples
        </Control>
      }
    >
      <Loaded query={examples}>
        {(all) =>
          all.length > 0 ? (
            <ExampleTable examples={all} onRemove={setRemoving} />
          ) : (
            <Empty title="No examples">A few real inputs often cover more than hours of tuning.</Empty>
          )
        }
      </Loaded>
      {adding && <AddExampleDialog campaign={name} onClose={() => setAdding(false)} />}
      {removing && (
        <FormDialog
          title={`Remove example ${removing.id}?`}
          description="No further trial starts from it. Its branches leave Acc, unless a trial has started from it."
          submitLabel="Remove"
          onSubmit={() => removeExample(name, removing.id)}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Panel>
  );
}

function ExampleTable({ examples, onRemove }: { examples: Example[]; onRemove: (example: Example) => void }) {
  const [shown, setShown] = useState(rowsAtOnce);
  const newestFirst = examples.slice(-shown).reverse();
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Input</th>
          <th>Result</th>
          <th className="number">Bytes</th>
          <th className="number">Coverage</th>
          <th className="number">New branches</th>
          <th className="number">Trials from it</th>
          <th>Test</th>
        </tr>
      </thead>
      <tbody>
        {newestFirst.map((example) => (
          <tr key={example.id}>
            <td>
              <code>{example.command}</code>{" "}
              {!example.command.includes(example.name) && <span className="muted">{example.name}</span>}
            </td>
            <td>
              {example.bug !== null && <span className="badge danger">Bug {example.bug}</span>}{" "}
              <span className={example.outcome === "measured" ? "muted" : undefined}>{example.result}</span>
            </td>
            <td className="number">{formatCount(example.size)}</td>
            <td className="number">{formatCount(example.coverage)}</td>
            <td className="number">{formatCount(example.added)}</td>
            <td className="number">{formatCount(example.trials)}</td>
            <td>
              <div className="row">
                <TestButton id={example.id} />
                <Control label={`Remove example ${example.id}`} onClick={() => onRemove(example)}>
                  <Trash2 />
                </Control>
              </div>
            </td>
          </tr>
        ))}
        {examples.length > shown && (
          <tr>
            <td colSpan={7}>
              <button type="button" className="link" onClick={() => setShown(shown * 4)}>
                Show more of the {formatCount(examples.length - shown)} earlier ones
              </button>
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}
