// Where a campaign stands in its budget, in words.

import type { Campaign } from "../api/types";
import { formatDuration, formatMoment } from "../format/format";

/** Only the finished ones, where it is the time that will end it. */
export const plannedTrials = ({ trials, plan, state }: Campaign) =>
  trials + (plan && state !== "finished" && !plan.ends_by_time ? plan.trials_left : 0);

/** How much of its budget is used, from 0 to 1. */
export function shareDone(campaign: Campaign): number {
  const { trials, plan, elapsed } = campaign;
  return plan?.ends_by_time ? elapsed / (elapsed + plan.seconds_left) : trials / plannedTrials(campaign);
}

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
