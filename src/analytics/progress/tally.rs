//! The figures of a growing run of trials, at a cost for each trial that does not grow.

use std::sync::Arc;

use super::figures::{FIRST_TRIALS, Figures, figures, stated_acc};
use crate::coverage::BranchSet;
use crate::model::{AccByOrigin, BranchOrigin, FinishedTrial};

/// It takes trials in the order they finished.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    trials: u32,
    n_failed: u32,
    without_sets: u32,
    /// The first by id, in that order.
    first: Vec<Arc<FinishedTrial>>,
    last: Option<Arc<FinishedTrial>>,
    /// The branches that any run is known to have covered.
    pub covered: BranchSet,
    origins: AccByOrigin,
    /// The sum of the runs' times.
    pub seconds: f64,
    /// The campaign's clock when Acc last rose.
    pub last_rise: f64,
}

impl Tally {
    pub fn add(&mut self, trial: &Arc<FinishedTrial>) {
        self.trials += 1;
        self.n_failed += u32::from(trial.failed());
        self.seconds += trial.seconds.unwrap_or_default();
        match trial.own_branches() {
            None => self.without_sets += 1,
            Some(branches) => self.cover(BranchOrigin::Klee, &branches, trial.finished_after),
        }
        let position = self.first.partition_point(|other| other.id < trial.id);
        self.first.insert(position, Arc::clone(trial));
        self.first.truncate(FIRST_TRIALS);
        if self.last.as_ref().is_none_or(|last| last.id < trial.id) {
            self.last = Some(Arc::clone(trial));
        }
    }

    /// Counts the branches of a run that finished at this time on the campaign's clock.
    pub fn cover(&mut self, origin: BranchOrigin, branches: &BranchSet, after: Option<f64>) {
        let added = branches.count_beyond(&self.covered);
        if added > 0 {
            self.covered |= branches;
            self.origins.add(origin, added);
            self.last_rise = after.unwrap_or(self.last_rise);
        }
    }

    pub fn acc(&self) -> Option<u32> {
        self.acc_by_origin().map(AccByOrigin::total)
    }

    pub fn acc_by_origin(&self) -> Option<AccByOrigin> {
        match self.without_sets {
            0 => Some(self.origins),
            _ if self.origins.is_mixed() => None,
            _ => stated_acc(self.last.as_deref()?, self.trials as usize).map(AccByOrigin::of_klee),
        }
    }

    pub fn figures(&self) -> Figures {
        Figures {
            trials: self.trials,
            acc: self.acc(),
            acc_by_origin: self.acc_by_origin(),
            acc_30: figures(&self.first).acc,
            n_failed: self.n_failed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analytics::fixtures::{set, trials};

    #[test]
    fn the_order_of_finishing_changes_no_figure() {
        // Trial n covers the branch n alone, but every tenth covers nothing.
        let sets = (1..=50).map(|n| set(n..n + u32::from(n % 10 > 0)));
        let mut tally = Tally::default();
        for trial in trials(sets).into_iter().rev() {
            tally.add(&Arc::new(trial));
        }
        assert_eq!(
            tally.figures(),
            Figures {
                trials: 50,
                acc: Some(45),
                acc_by_origin: Some(AccByOrigin::of_klee(45)),
                acc_30: Some(27),
                n_failed: 5
            }
        );
    }
}
