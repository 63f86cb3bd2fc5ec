//! Noticing that a campaign is about to burn its night on failures.

use std::sync::Arc;

use itertools::Itertools;

use crate::campaign::error::Obstacle;
use crate::model::{FinishedTrial, TrialId};

/// The baseline and four more. Even where half of all trials fail, this many rarely do so alike.
const FIRST_TRIALS: usize = 5;

/// Says why to pause, if `latest` completes the first trials of the campaign or of its iteration
/// and they all failed for one cause, with no success among the rest. It cannot hold again, so
/// `resume` overrules it.
pub fn first_trials_failed(
    campaign: &[Arc<FinishedTrial>],
    iteration: &[Arc<FinishedTrial>],
    latest: TrialId,
) -> Option<Obstacle> {
    [campaign, iteration].into_iter().find_map(|trials| {
        let first = trials.get(..FIRST_TRIALS)?;
        // Failures finish early, so the first to finish say nothing. The first proposed do.
        let ids = first[0].id.0..first[0].id.0 + FIRST_TRIALS as u32;
        let complete = first[0].baseline && first.iter().map(|trial| trial.id.0).eq(ids.clone());
        let alike = first.iter().map(|trial| trial.outcome.kind()).all_equal();
        (complete && ids.contains(&latest.0) && alike && trials.iter().all(|trial| trial.failed()))
            .then(|| Obstacle::FirstTrialsFailed {
                count: FIRST_TRIALS,
                outcome: first[0].outcome.clone(),
                first: first[0].id,
            })
    })
}

/// The iteration's failures, if the campaign has had enough trials for the alarm and none has worked.
/// No repeat can show whether the machine was broken then, since there is nothing to repeat.
pub fn failures_before_any_success(
    campaign: &[Arc<FinishedTrial>],
    iteration: &[Arc<FinishedTrial>],
) -> Vec<TrialId> {
    if campaign.len() < FIRST_TRIALS || !campaign.iter().all(|trial| trial.failed()) {
        return Vec::new();
    }
    iteration.iter().map(|trial| trial.id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{IterationNumber, Outcome};

    fn alarm(trials: &[(u32, u32, Outcome)], latest: u32) -> bool {
        let trial = |(id, coverage, outcome): &(u32, u32, Outcome)| FinishedTrial {
            id: TrialId(*id),
            iteration: IterationNumber(1),
            baseline: *id == 1,
            configuration: Default::default(),
            outcome: outcome.clone(),
            coverage: *coverage,
            branches: None,
            stated_acc: None,
            inherited: Default::default(),
            time: None,
            seed: None,
            finished_after: None,
            seconds: None,
            exploring: None,
            times: None,
            solver: None,
        };
        let trials: Vec<_> = trials.iter().map(trial).map(Arc::new).collect();
        first_trials_failed(&trials, &trials, TrialId(latest)).is_some()
    }

    #[test]
    fn only_the_first_proposed_trials_failing_alike_raise_it_and_only_once() {
        let failed = |ids: &[u32]| {
            ids.iter()
                .map(|id| (*id, 0, Outcome::NoTests))
                .collect::<Vec<_>>()
        };
        assert!(alarm(&failed(&[1, 2, 3, 4, 5, 8]), 2));
        assert!(!alarm(&failed(&[1, 2, 3, 4, 5, 6]), 6));
        assert!(!alarm(
            &[failed(&[1, 2, 3, 4, 5]), vec![(6, 9, Outcome::Finished)]].concat(),
            5
        ));
        assert!(
            !alarm(&failed(&[2, 3, 4, 5, 6]), 6),
            "the baseline is still running"
        );
        assert!(
            !alarm(&failed(&[1, 2, 3, 5, 6]), 1),
            "trial 4 is still running"
        );
        assert!(!alarm(
            &[failed(&[1, 2, 3, 4]), vec![(5, 0, Outcome::OutOfMemory)]].concat(),
            5
        ));
        assert!(!alarm(
            &[failed(&[1, 2, 3, 4]), vec![(5, 9, Outcome::NoTests)]].concat(),
            5
        ));
    }
}
