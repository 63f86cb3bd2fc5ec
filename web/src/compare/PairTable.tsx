import type { Schemas } from "../api/types";
import { Term } from "../components/Term";
import { formatP } from "../format/format";

/** Each arm against each later one. */
export function PairTable({ pairs }: { pairs: (Schemas["ArmPair"] & { p_corrected?: number })[] }) {
  if (pairs.length === 0) return null;
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Pair</th>
          <th className="number">Ratio</th>
          <th className="number">
            <Term name="A12" />
          </th>
          <th className="number">
            <Term name="U" />
          </th>
          <th className="number">p</th>
          {pairs[0]?.p_corrected !== undefined && <th className="number">Corrected p</th>}
        </tr>
      </thead>
      <tbody>
        {pairs.map(({ a, b, ratio, a12, u, p, p_corrected }) => (
          <tr key={`${a}\n${b}`}>
            <th scope="row">
              {a} against {b}
            </th>
            <td className="number">{ratio?.toFixed(2) ?? "–"}</td>
            <td className="number">{a12.toFixed(2)}</td>
            <td className="number">{u}</td>
            <td className="number">{formatP(p)}</td>
            {p_corrected !== undefined && <td className="number">{formatP(p_corrected)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
