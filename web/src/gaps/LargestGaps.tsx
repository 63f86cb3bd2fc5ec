// The few largest gaps, for a page that leads to them.

import { Loaded, Panel } from "../components/Panel";
import { formatCount, plural } from "../format/format";
import { href } from "../location/route";
import { CauseBadge } from "./CauseBadge";
import { useGaps } from "./useGaps";

export function LargestGaps({ campaign, className }: { campaign: string; className: string }) {
  const list = useGaps(campaign, 5);
  const link = (gap: string | null) => href({ page: "gaps", campaign }, { gap });
  const all = (
    <a className="link" href={link(null)}>
      All gaps
    </a>
  );
  return (
    <Panel title="Largest gaps" note="Where coverage is stuck" className={className} actions={all} flush>
      <Loaded query={list}>
        {({ gaps, shared }) => (
          <ul className="entries">
            {gaps.length === 0 && <li className="muted">No test arrives at an uncovered branch.</li>}
            {[...gaps, ...shared.slice(0, 1)].map(({ id, place, behind, shared, cause }) => (
              <li key={id} className="row">
                <a className="link grow truncate" href={link(String(id))}>
                  {place}
                </a>
                <CauseBadge cause={cause} />
                <span className="muted small">
                  {plural(behind, "branch", "branches")}
                  {shared > behind && `, ${formatCount(shared)} shared`}
                </span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Panel>
  );
}
