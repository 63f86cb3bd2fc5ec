//! What mutation has done for a campaign, and whether it is time to turn it on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::campaign::RunningMutation;
use crate::history::History;
use crate::model::Protection;
use crate::space::MutationShare;
use crate::store::StoredCampaign;

/// KLEE has stalled if the last third of at least so many trials raised Acc by less than this share.
const FEWEST_TRIALS: usize = 18;
const STALLED_GAIN: f64 = 0.03;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct MutationStatus {
    /// In the current iteration.
    pub share: MutationShare,
    /// Those that have finished.
    pub runs: u32,
    /// The sum of their times.
    pub seconds: f64,
    /// How often they ran the target.
    pub executions: u64,
    /// On a cluster, the queued runs too.
    pub running: Vec<RunningMutation>,
    /// Why the latest run had no fork server, and so was several times slower.
    #[schema(required)]
    pub slowness: Option<String>,
    /// Why to turn it on. Null unless it is off and KLEE has stalled.
    #[schema(required)]
    pub advice: Option<String>,
}

impl MutationStatus {
    pub(super) fn of(
        history: &History,
        share: MutationShare,
        running: Vec<RunningMutation>,
        advice: Option<String>,
    ) -> Self {
        let mut status = Self {
            share,
            running,
            advice,
            ..Self::default()
        };
        for run in history.contributions.iter().map(|it| &it.run) {
            if let Some(stats) = &run.mutation {
                status.runs += 1;
                status.seconds += run.seconds;
                status.executions += stats.executions;
                status.slowness.clone_from(&stats.slowness);
            }
        }
        status
    }
}

/// Why to turn mutation on, given its share now and in the draft. A campaign without a sandbox gets no such advice.
pub(super) fn advice(
    campaign: &StoredCampaign,
    history: &History,
    shares: [MutationShare; 2],
) -> Option<String> {
    let is_sandboxed = campaign.setup.as_ref()?.fingerprint.protection != Protection::None;
    stall(history.acc_by_trial())
        .filter(|_| is_sandboxed && shares.iter().all(MutationShare::is_off))
}

fn stall(acc: &[Option<u32>]) -> Option<String> {
    let recent = acc.len() / 3;
    let (now, then) = ((*acc.last()?)?, acc[acc.len() - 1 - recent]?);
    let has_stalled =
        acc.len() >= FEWEST_TRIALS && f64::from(now - then) < STALLED_GAIN * f64::from(now);
    has_stalled.then(|| {
        format!(
            "KLEE has stalled: the last {recent} trials added {} to an Acc of {then}. Mutating its tests often finds more.",
            now - then
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn klee_has_stalled_once_many_trials_add_little() {
        let acc = |trials: u32, rising_until: u32| {
            Vec::from_iter((1..=trials).map(|it| Some(10 * it.min(rising_until))))
        };

        assert!(
            stall(&acc(30, 20))
                .unwrap()
                .contains("the last 10 trials added 0 to an Acc of 200")
        );
        assert_eq!(stall(&acc(30, 25)), None);
        assert_eq!(stall(&acc(10, 2)), None);
    }
}
