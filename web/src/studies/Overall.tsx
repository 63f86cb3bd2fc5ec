import type { Schemas } from "../api/types";
import { Empty, Panel } from "../components/Panel";
import { formatCount, formatP, plural } from "../format/format";

export function Overall({
  overall: { programs, arms, pairs, friedman_p },
}: {
  overall: Schemas["StudyOverall"];
}) {
  const friedman = friedman_p === null ? "" : `, Friedman's p ${formatP(friedman_p)}`;
  return (
    <Panel title="Across programs" note={`${plural(programs, "program")} with every arm${friedman}`}>
      {arms.length === 0 ? (
        <Empty title="No program has a finished run of every arm yet" />
      ) : (
        <div className="stack">
          <table className="table">
            <thead>
              <tr>
                <th>Arm</th>
                <th className="number">Geometric mean</th>
                <th className="number">Mean rank</th>
              </tr>
            </thead>
            <tbody>
              {arms
                .toSorted((a, b) => a.mean_rank - b.mean_rank)
                .map(({ name, geometric_mean, mean_rank }) => (
                  <tr key={name}>
                    <th scope="row">{name}</th>
                    <td className="number">{formatCount(Math.round(geometric_mean))}</td>
                    <td className="number">{mean_rank.toFixed(2)}</td>
                  </tr>
                ))}
            </tbody>
          </table>
          {pairs.length > 0 && (
            <table className="table">
              <thead>
                <tr>
                  <th>Pair</th>
                  <th className="number">Ratio</th>
                  <th className="number">Wins</th>
                  <th className="number">Losses</th>
                </tr>
              </thead>
              <tbody>
                {pairs.map(({ a, b, ratio, wins, losses }) => (
                  <tr key={`${a}\n${b}`}>
                    <th scope="row">
                      {a} against {b}
                    </th>
                    <td className="number">{ratio?.toFixed(2) ?? "–"}</td>
                    <td className="number">{wins}</td>
                    <td className="number">{losses}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </div>
      )}
    </Panel>
  );
}
