import { range } from "d3-array";
import type { Campaign, Progress, Schemas } from "../api/types";
import type { LiveQuery } from "../api/useLiveQuery";
import { Hint } from "../components/Hint";
import { Meter } from "../components/Meter";
import { Empty, Loaded, Panel } from "../components/Panel";
import { formatCount, formatDuration, formatMoment, formatSigned, formatValue } from "../format/format";
import { useNow } from "../live/useNow";
import { useSteady } from "../live/useSteady";
import { nextInWords } from "../steer/standing";
import { TrialLink } from "../trial/TrialLink";
import { colourScaleOf } from "./curves";

const latestShown = 30;

/** The trials that run now, and those that came just before. */
export function Activity({ campaign, progress }: { campaign: Campaign; progress: LiveQuery<Progress> }) {
  const { plan, running } = campaign;
  return (
    <div className="monitor-activity">
      {plan && (
        <Panel
          title="Running"
          note={plan.workers ? `${running.length} of ${plan.workers} at once` : undefined}
          flush
        >
          <Running campaign={campaign} />
        </Panel>
      )}
      {plan && plan.openings.length > 0 && (
        <Panel title="Schedule" note="In your time zone">
          <ul className="small">
            {plan.openings.map(({ from, until }) => (
              <li key={until}>
                {formatMoment(from)}
                {until ? ` to ${formatMoment(until)}` : " onwards"}
              </li>
            ))}
          </ul>
        </Panel>
      )}
      <Panel title="Latest trials" note="Coverage, and new branches" flush>
        <Loaded query={progress}>{({ by_trial }) => <Latest trials={by_trial} />}</Loaded>
      </Panel>
    </div>
  );
}

function Running({ campaign }: { campaign: Campaign }) {
  const running = useSteady(campaign.running, "running");
  if (running.length === 0) {
    return (
      <Empty title={campaign.state === "running" ? "Waiting for a free worker" : "Nothing is running"}>
        {nextInWords(campaign)}
      </Empty>
    );
  }
  return (
    <ul className="trial-lines">
      {running.map((trial) => (
        <RunningTrial key={trial.id} trial={trial} />
      ))}
    </ul>
  );
}

function RunningTrial({ trial }: { trial: Schemas["RunningTrial"] }) {
  const seconds = Math.max(0, Math.round((useNow() - Date.parse(trial.started_at)) / 1000));
  const configuration = Object.entries(trial.configuration).map(
    ([name, value]) => `${name}=${formatValue(value)}`,
  );
  return (
    <li>
      <Hint text={trial.baseline ? "The baseline: every parameter at its default." : configuration.join(" ")}>
        <button type="button" className="term">
          #{trial.id}
        </button>
      </Hint>
      <Meter share={seconds / trial.trial_time} />
      <span className="number">{formatDuration(seconds)}</span>
      <span className="number muted small">
        {seconds > trial.trial_time ? "finishing" : `of ${formatDuration(trial.trial_time)}`}
      </span>
    </li>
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
