import { range } from "d3-array";
import type { Campaign, Progress } from "../api/types";
import type { LiveQuery } from "../api/useLiveQuery";
import { Meter } from "../components/Meter";
import { Empty, Loaded, Panel } from "../components/Panel";
import { formatCount, formatSigned } from "../format/format";
import { TrialLink } from "../trial/TrialLink";
import { colourScaleOf } from "./curves";
import { Running } from "./Running";

const latestShown = 30;

/** The trials that run now, and those that came just before. */
export function Activity({ campaign, progress }: { campaign: Campaign; progress: LiveQuery<Progress> }) {
  const { plan } = campaign;
  return (
    <div className="monitor-activity">
      {plan && <Running campaign={campaign} workers={plan.workers} />}
      <Panel title="Latest trials" note="Coverage, and new branches" flush>
        <Loaded query={progress}>{({ by_trial }) => <Latest trials={by_trial} />}</Loaded>
      </Panel>
    </div>
  );
}

function Latest({ trials: { id, coverage, new_branches } }: { trials: Progress["by_trial"] }) {
  if (id.length === 0) return <Empty title="None yet" />;
  const colourOf = colourScaleOf(coverage);
  const most = coverage.reduce((a, b) => Math.max(a, b));
  return (
    <ul className="trial-lines">
      {range(id.length - 1, Math.max(-1, id.length - 1 - latestShown), -1).map((index) => {
        const [trial = 0, covered = 0, found = 0] = [id[index], coverage[index], new_branches?.[index]];
        return (
          <li key={trial}>
            <TrialLink id={trial} />
            <Meter share={covered / most} colour={colourOf(covered)} />
            <span className="number">{formatCount(covered)}</span>
            <span className="number">
              {covered === 0 && <span className="badge danger">Failed</span>}
              {found > 0 && <span className="badge good">{formatSigned(found)}</span>}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
