import type { Schemas } from "../api/types";
import { formatCount, formatSigned } from "../format/format";

/** What each edit adds to those before it, and the price that they come to. */
export function PriceSteps({ steps, price }: { steps: Schemas["PriceStep"][]; price: Schemas["Price"] }) {
  return (
    <table className="table price-steps small">
      <thead>
        <tr>
          <th>In turn</th>
          <th className="number">Trials ruled out</th>
          {price.branches && <th className="number">Branches lost</th>}
        </tr>
      </thead>
      <tbody>
        {[...steps.entries()].map(([position, { edits, trials, branches }]) => (
          <tr key={position}>
            <td>
              <code>{edits}</code>
            </td>
            <td className="number">{formatSigned(trials)}</td>
            {branches !== null && <td className="number">{formatSigned(branches)}</td>}
          </tr>
        ))}
        <tr>
          <th scope="row">Together</th>
          <td className="number">{formatCount(price.trials)}</td>
          {price.branches && <td className="number">{formatCount(price.branches.owned)}</td>}
        </tr>
      </tbody>
    </table>
  );
}
