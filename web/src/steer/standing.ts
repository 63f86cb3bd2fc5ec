// Where a campaign stands in its budget, in words.

import type { Campaign } from "../api/types";
import { formatDuration, formatMoment } from "../format/format";

export const plannedTrials = ({ trials, plan, state }: Campaign) =>
  trials + (plan && state !== "finished" ? plan.trials_left : 0);

export function iterationInWords({ iterations, plan }: Campaign): string {
  const current = iterations.length;
  return `Iteration ${current} of ${Math.max(current, plan?.budget.iterations ?? 0)}`;
}

/** What happens next, and when. */
export function nextInWords({ state, plan, review_deadline, reason }: Campaign): string {
  if (!plan) return "";
  const [opening] = plan.openings;
  if (state === "waiting" && opening) return `Starts ${formatMoment(opening.from)}`;
  if (state === "running") {
    const until = opening?.until ? `; runs until ${formatMoment(opening.until)}` : "";
    return `About ${formatDuration(plan.seconds_left)} left${until}`;
  }
  if (state !== "review") return reason ? reason.charAt(0).toUpperCase() + reason.slice(1) : "";
  return review_deadline ? `Goes on at ${formatMoment(review_deadline)}` : "Waits for you";
}
