import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Campaign, Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { CopyButton } from "../components/CopyButton";
import { Empty, Loaded, Panel } from "../components/Panel";
import { formatCount, testsWithoutTrial } from "../format/format";
import { TestButton } from "../trial/TestButton";
import { TrialLink } from "../trial/TrialLink";

export function Bugs({ campaign: { name, plan } }: { campaign: Campaign }) {
  const bugs = useLiveQuery({
    campaign: name,
    key: ["bugs"],
    topics: ["analysis"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/bugs", named(name, signal))),
  });
  return (
    <Panel title="Bugs" note="One for each kind of fault and place" className="monitor-bugs" flush>
      <Loaded query={bugs}>
        {(found) =>
          found.length > 0 ? (
            <BugTable bugs={found} />
          ) : (
            <Empty title="No bugs">
              {plan ? "KLEE's errors and crashing replays are listed here." : "The import holds none."}
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

function BugTable({ bugs }: { bugs: Schemas["BugSummary"][] }) {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Fault</th>
          <th>Place</th>
          <th>Native replay</th>
          <th className="number">Trials</th>
          <th className="number">First</th>
          <th>Test</th>
        </tr>
      </thead>
      <tbody>
        {bugs.map((bug) => (
          <tr key={bug.id}>
            <td>
              <span className="badge">{bug.kind}</span> {bug.message}
              {bug.input && <pre className="text-block bug-input small">{bug.input.script}</pre>}
            </td>
            <td>
              <code>{bug.file ? `${bug.file}:${bug.line}` : "unknown"}</code>{" "}
              <span className="muted">{bug.function}</span>
            </td>
            <td>
              {bug.reproduces ? (
                <span className="badge danger">Crashes</span>
              ) : (
                <span className="badge">Does not crash</span>
              )}
            </td>
            <td className="number">{formatCount(bug.trials)}</td>
            <td className="number">
              {bug.first_trial === null ? testsWithoutTrial[bug.origin] : <TrialLink id={bug.first_trial} />}
            </td>
            <td>
              <div className="row">
                <TestButton id={bug.test} />
                <CopyButton label="Copy the command that replays it" text={bug.command} />
              </div>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
