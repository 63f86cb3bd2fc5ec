import { groups } from "d3-array";
import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Campaign, Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { Loaded, Panel } from "../components/Panel";
import { Prose } from "../components/Prose";
import { ValueActions } from "../edit/EditActions";
import { formatCount, formatDuration, plural } from "../format/format";

export function Engines({ campaign: { name, plan } }: { campaign: Campaign }) {
  const shares = useLiveQuery({
    campaign: name,
    key: ["engines"],
    topics: ["analysis"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/engines", named(name, signal))),
  });
  return (
    <Panel
      title="Engines"
      note="Each has the branches that its trials covered beyond their seeds"
      className="monitor-engines"
      flush
    >
      <Loaded query={shares}>
        {(all) => (
          <table className="table">
            <thead>
              <tr>
                <th>Engine</th>
                <th className="number">Trials</th>
                <th className="number">Failed</th>
                <th className="number">Time</th>
                <th className="number">Branches</th>
                <th>Covered by it alone</th>
              </tr>
            </thead>
            <tbody>
              {all.map((share) => (
                <Row key={share.engine} share={share} whyOut={plan?.engines_out[share.engine]} />
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
    </Panel>
  );
}

function Row({ share, whyOut }: { share: Schemas["EngineShare"]; whyOut: string | undefined }) {
  return (
    <tr>
      <th scope="row">
        <span className="row">
          {share.engine}
          {whyOut && <span className="badge danger">Out</span>}
          <ValueActions parameter="engine" value={share.engine} />
        </span>
        {whyOut && (
          <p className="muted small">
            <Prose text={whyOut} />
          </p>
        )}
      </th>
      <td className="number">{formatCount(share.trials)}</td>
      <td className="number">{formatCount(share.failed)}</td>
      <td className="number">{formatDuration(share.seconds)}</td>
      <td className="number">{formatCount(share.branches)}</td>
      <td>{share.alone.length > 0 ? <Places branches={share.alone} /> : "None"}</td>
    </tr>
  );
}

function Places({ branches }: { branches: Schemas["PlacedBranch"][] }) {
  const functions = groups(branches, (branch) => `${branch.function} in ${branch.file}`);
  functions.sort(([, a], [, b]) => b.length - a.length);
  return (
    <details>
      <summary>{plural(branches.length, "branch", "branches")}</summary>
      <ul className="small">
        {functions.map(([place, own]) => (
          <li key={place}>
            <code>{place}</code>: {[...new Set(own.map(({ line }) => line))].join(", ")}
          </li>
        ))}
      </ul>
    </details>
  );
}
