import type { Campaign } from "../api/types";
import { Panel } from "../components/Panel";
import { formatMoment } from "../format/format";

/** The next few times at which the campaign may run. */
export function Schedule({ campaign }: { campaign: Campaign }) {
  const openings = campaign.plan?.openings ?? [];
  if (openings.length === 0) return null;
  return (
    <Panel className="monitor-schedule" title="Schedule" note="In your time zone">
      <ul>
        {openings.map(({ from, until }) => (
          <li key={until}>
            {formatMoment(from)}
            {until ? ` to ${formatMoment(until)}` : " onwards"}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
