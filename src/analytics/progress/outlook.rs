//! Whether more trials would still find new branches.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::novelty::Novelty;
use crate::analytics::stats::Proportion;

const FEWEST_TRIALS: usize = 10;
const RECENT_TRIALS: usize = 100;

/// What more trials like those so far would find. Where trials had seeds, it goes by the trend: a find
/// is soon covered again by the trials that start from it, so hardly any branch is left to one trial.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Outlook {
    /// The chance that the next trial covers a new branch: the share of trials that have a branch
    /// to themselves (Good and Turing).
    pub chance_of_new_branch: f64,
    /// Its 95% interval.
    pub chance_interval: [f64; 2],
    /// The new branches to expect from as many trials again.
    pub expected_from_doubling: f64,
    /// A lower estimate of the branches that such trials can reach and none has yet (Chao2).
    pub unseen_branches: f64,
    /// How many of the latest trials `recent_finders` looks at.
    pub recent_trials: u32,
    /// How many of them covered a new branch.
    pub recent_finders: u32,
}

impl Outlook {
    pub(super) fn estimate(novelty: &Novelty, had_seeds: bool) -> Option<Self> {
        let new = &novelty.new_branches;
        if new.len() < FEWEST_TRIALS {
            return None;
        }
        let independent = Self::of_independent_trials(novelty);
        Some(match had_seeds {
            true => independent.following_trend(new),
            false => independent,
        })
    }

    fn of_independent_trials(novelty: &Novelty) -> Self {
        let (new, unique) = (&novelty.new_branches, &novelty.unique_branches);
        let owners = share_above_zero(unique);
        let recent = share_above_zero(&new[new.len().saturating_sub(RECENT_TRIALS)..]);

        let trials = new.len() as f64;
        let once = f64::from(unique.iter().sum::<u32>());
        // The bias-corrected form, which is finite even if no branch was seen exactly twice.
        let unseen = (trials - 1.0) / trials * once * (once - 1.0).max(0.0)
            / (2.0 * f64::from(novelty.seen_twice + 1));
        let stays_unseen = 1.0 - once / (trials * unseen + once).max(1.0);
        Self {
            chance_of_new_branch: owners.rate(),
            chance_interval: owners.wilson_interval(),
            expected_from_doubling: unseen * (1.0 - stays_unseen.powf(trials)),
            unseen_branches: unseen,
            recent_trials: recent.total,
            recent_finders: recent.hits,
        }
    }

    /// The next doubling of the trials is taken to find as much as the last one did.
    fn following_trend(self, new: &[u32]) -> Self {
        let later_half = &new[new.len() / 2..];
        let expected = f64::from(later_half.iter().sum::<u32>());
        let finders =
            share_above_zero(&later_half[later_half.len().saturating_sub(RECENT_TRIALS)..]);
        Self {
            chance_of_new_branch: finders.rate(),
            chance_interval: finders.wilson_interval(),
            expected_from_doubling: expected,
            unseen_branches: self.unseen_branches.max(expected),
            ..self
        }
    }
}

fn share_above_zero(counts: &[u32]) -> Proportion {
    let above = counts.iter().filter(|count| **count > 0).count();
    Proportion::new(above as u32, counts.len() as u32)
}
