import { groups } from "d3-array";
import type { Campaign, Schemas } from "../api/types";
import { Hint } from "../components/Hint";
import { Meter } from "../components/Meter";
import { Empty, Panel } from "../components/Panel";
import { formatCount, formatDuration, formatValue, plural } from "../format/format";
import { useNow } from "../live/useNow";
import { useSteady } from "../live/useSteady";
import { nextInWords } from "../steer/standing";

type Trial = Schemas["RunningTrial"];

/** A cluster may run a thousand at once. */
const mostShown = 64;

const isQueued = ({ job }: Pick<Trial, "job">) => job !== null && job.node === null;

/** The trials that run now and, on a cluster, those that wait in its queue. */
export function Running({ campaign, workers }: { campaign: Campaign; workers: number | null }) {
  const trials = useSteady(campaign.running, "running");
  const [queued, running] = [trials.filter(isQueued), trials.filter((trial) => !isQueued(trial))];
  const mutations = campaign.mutation.running;
  const count = running.length + mutations.filter((run) => !isQueued(run)).length;
  const note = queued.length > 0 ? `, ${formatCount(queued.length)} queued` : ` of ${workers} at once`;
  const reasons = groups(queued, ({ job }) => job?.reason ?? (job?.id ? "Submitted" : "To be submitted"));
  return (
    <Panel title="Running" note={workers ? `${formatCount(count)}${note}` : undefined} flush>
      {trials.length + mutations.length === 0 ? (
        <Empty title={campaign.state === "running" ? "Waiting for a free worker" : "Nothing is running"}>
          {nextInWords(campaign)}
        </Empty>
      ) : (
        <ul className="trial-lines">
          {reasons.map(([reason, waiting]) => (
            <Queued key={reason} reason={reason} trials={waiting} />
          ))}
          {mutations.length > 0 && (
            <li className="wide small">{plural(mutations.length, "mutation run", "mutation runs")}</li>
          )}
          {running.slice(0, mostShown).map((trial) => (
            <RunningTrial key={trial.id} trial={trial} />
          ))}
          {running.length > mostShown && (
            <li className="wide muted small">and {formatCount(running.length - mostShown)} more</li>
          )}
        </ul>
      )}
    </Panel>
  );
}

function Queued({ reason, trials }: { reason: string; trials: Trial[] }) {
  const names = trials
    .slice(0, mostShown)
    .map(({ id, job }) => (job?.id ? `#${id} (job ${job.id})` : `#${id}`));
  return (
    <li className="wide">
      <Hint text={names.join(", ")}>
        <button type="button" className="term">
          {formatCount(trials.length)} queued
        </button>
      </Hint>
      <span className="muted small">{reason}</span>
    </li>
  );
}

function RunningTrial({ trial }: { trial: Trial }) {
  const seconds = Math.max(0, Math.round((useNow() - Date.parse(trial.started_at)) / 1000));
  const values = Object.entries(trial.configuration).map(([name, value]) => `${name}=${formatValue(value)}`);
  const what = trial.baseline ? "The baseline: every parameter at its default." : values.join(" ");
  const meter = <Meter share={seconds / trial.trial_time} />;
  return (
    <li>
      <Hint text={trial.job ? `Job ${trial.job.id ?? ""} on ${trial.job.node}. ${what}` : what}>
        <button type="button" className="term">
          #{trial.id}
        </button>
      </Hint>
      {trial.job ? (
        <span className="on-node">
          <span className="truncate small">{trial.job.node}</span>
          {meter}
        </span>
      ) : (
        meter
      )}
      <span className="number">{formatDuration(seconds)}</span>
      <span className="number muted small">
        {seconds > trial.trial_time ? "finishing" : `of ${formatDuration(trial.trial_time)}`}
      </span>
    </li>
  );
}
