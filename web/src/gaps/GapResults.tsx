import type { Schemas } from "../api/types";
import { Empty } from "../components/Panel";
import { formatCount, formatMoment } from "../format/format";

export function Gain({ result: { gained, branches } }: { result: Schemas["GapResult"] }) {
  return (
    <span className={gained > 0 ? "badge good" : "badge"}>
      {formatCount(gained)} of {formatCount(branches)} gained
    </span>
  );
}

export function GapResults({ results }: { results: Schemas["GapResult"][] }) {
  if (results.length === 0)
    return <Empty title="No action yet">Each stays here after its gap has closed.</Empty>;
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Gap</th>
          <th>Action</th>
          <th>Taken</th>
          <th>Branches</th>
        </tr>
      </thead>
      <tbody>
        {results.map((result) => (
          <tr key={result.made_at}>
            <td>
              <code>{result.place}</code>
            </td>
            <td>{result.action}</td>
            <td>{formatMoment(result.made_at)}</td>
            <td>
              <Gain result={result} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
