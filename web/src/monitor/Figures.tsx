import type { ReactNode } from "react";
import type { Campaign, Progress } from "../api/types";
import { Term } from "../components/Term";
import { formatCount, formatDuration, formatOrigins, formatPercent, plural } from "../format/format";
import { iterationInWords, plannedTrials } from "../steer/standing";

export function Figures({
  campaign,
  outlook,
}: {
  campaign: Campaign;
  outlook: Progress["outlook"] | undefined;
}) {
  const { acc, acc_30, n_failed, trials, total_branches, plan, state, elapsed } = campaign;
  const planned = plannedTrials(campaign);
  const origins = formatOrigins(campaign.acc_by_origin);
  const ahead = plan && state !== "finished";
  return (
    <dl className="figures">
      <Figure name={<Term name="Acc" />} value={formatCount(acc)}>
        {acc === null && "Not in the imported files"}
        {acc !== null &&
          (total_branches > 0
            ? `${formatPercent(acc / total_branches)} of ${formatCount(total_branches)} branches`
            : "branches")}
        {origins && <div>{origins}</div>}
      </Figure>
      <Figure name={<Term name="Acc_30" />} value={formatCount(acc_30)}>
        {trials < 30
          ? `After ${formatCount(trials)} of 30 trials`
          : acc && acc_30 !== null && `${formatPercent(acc_30 / acc)} of Acc`}
      </Figure>
      <Figure name={<Term name="N_failed" />} value={formatCount(n_failed)}>
        {trials > 0 && `${formatPercent(n_failed / trials)} of the trials`}
      </Figure>
      <Figure
        name="Trials"
        value={formatCount(trials)}
        outOf={planned > trials ? formatCount(planned) : undefined}
      >
        {iterationInWords(campaign)}
      </Figure>
      <Figure
        name={ahead ? "Time left" : "Time taken"}
        value={formatDuration(ahead ? plan.seconds_left : elapsed || null)}
      >
        {ahead && `An estimate; ${formatDuration(elapsed)} so far`}
      </Figure>
      <Figure
        name={<Term name="outlook">Chance of a new branch</Term>}
        value={formatPercent(outlook?.chance_of_new_branch ?? Number.NaN)}
      >
        {outlook
          ? `${formatCount(outlook.recent_finders)} of the last ${plural(outlook.recent_trials, "trial")} found one`
          : "Needs 10 trials with branch sets"}
      </Figure>
    </dl>
  );
}

interface FigureProps {
  name: ReactNode;
  value: string;
  outOf?: string;
  children: ReactNode;
}

function Figure({ name, value, outOf, children }: FigureProps) {
  return (
    <div className="panel">
      <dt className="muted">{name}</dt>
      <dd className="figure-value">
        <strong>{value}</strong>
        {outOf && <span className="muted"> of {outOf}</span>}
      </dd>
      <dd className="muted small">{children || "\u00a0"}</dd>
    </div>
  );
}
