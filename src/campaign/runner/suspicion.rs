//! Telling when failures may be the machine's fault, and not their configurations'.

use std::sync::Arc;

use crate::campaign::error::Obstacle;
use crate::history::History;
use crate::model::{FinishedTrial, IterationNumber, TrialId};
use crate::space::Space;
use crate::store::PlannedTrial;

/// How rarely a streak must come about by chance, at the campaign's rate of failures.
const CHANCE: f64 = 0.005;
const SHORTEST_STREAK: usize = 3;
const LONGEST_STREAK: usize = 12;

/// The failed trials of an iteration that nothing shows to have run on a working machine.
pub(super) struct Suspects<'a> {
    /// Of the whole campaign, in the order of their ids.
    trials: &'a [Arc<FinishedTrial>],
    /// In the order of their ids.
    pub ids: Vec<TrialId>,
}

impl<'a> Suspects<'a> {
    /// The first `cleared` trials to finish are beyond suspicion.
    pub fn of(history: &'a History, iteration: IterationNumber, cleared: usize) -> Self {
        let uncleared = history.in_finishing_order().skip(cleared);
        Self::among(&history.trials, uncleared, iteration)
    }

    /// A success vouches for the failures that ended before it began.
    fn among(
        trials: &'a [Arc<FinishedTrial>],
        uncleared: impl DoubleEndedIterator<Item = &'a Arc<FinishedTrial>>,
        iteration: IterationNumber,
    ) -> Self {
        let success = trials.iter().rfind(|trial| !trial.failed());
        let began = success.and_then(|it| Some(it.finished_after? - it.seconds?));
        let mut ids: Vec<_> = uncleared
            .rev()
            .take_while(|trial| trial.iteration == iteration && trial.finished_after >= began)
            .filter(|trial| trial.failed())
            .map(|trial| trial.id)
            .collect();
        ids.sort_unstable();
        Self { trials, ids }
    }

    /// Whether more have failed in a row than chance explains. Failures finish early, so a row is
    /// one of proposals, and a trial that is still running breaks it.
    pub fn run_together(&self) -> bool {
        let earlier = self.trials.len() - self.ids.len();
        let rows = self.ids.chunk_by(|a, b| a.0 + 1 == b.0);
        let longest = rows.map(<[_]>::len).max().unwrap_or(0);
        if longest < SHORTEST_STREAK {
            return false;
        }
        let failed = self.trials.iter().filter(|it| it.failed()).count() - self.ids.len();
        let rate = (failed + 1) as f64 / (earlier + 2) as f64;
        longest >= LONGEST_STREAK || rate.powi(longest as i32) < CHANCE
    }

    /// Whether the last trial to start or to finish is one, so that no later trial will tell.
    pub fn include_the_last(&self, history: &History) -> bool {
        [self.trials.last(), history.in_finishing_order().next_back()]
            .into_iter()
            .flatten()
            .any(|trial| self.ids.contains(&trial.id))
    }
}

/// A check of the failures, from when it is due until it has its answer.
pub(super) struct FailureCheck {
    /// The trials still to repeat, each with its space, the next one last.
    pub models: Vec<(PlannedTrial, Arc<Space>)>,
    /// Present if only this engine is in doubt.
    pub engine: Option<String>,
    /// The trials that had finished when the running repeat began.
    pub running_after: Option<usize>,
    /// Why to pause all the same, if the failures stand.
    pub alarm: Option<Obstacle>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Outcome;

    /// A trial for each letter, one after the other: `+` covered something, `-` failed, and a space
    /// is still running.
    fn trials(pattern: &str) -> Vec<Arc<FinishedTrial>> {
        let trial = |(id, letter): (u32, char)| FinishedTrial {
            id: TrialId(id),
            iteration: IterationNumber(1),
            baseline: false,
            configuration: Default::default(),
            outcome: Outcome::Finished,
            coverage: (letter == '+').into(),
            branches: None,
            stated_acc: None,
            inherited: Default::default(),
            time: None,
            seed: None,
            finished_after: Some(f64::from(id) * 10.0),
            seconds: Some(9.0),
            exploring: None,
            times: None,
            solver: None,
        };
        let finished = (1..).zip(pattern.chars()).filter(|it| it.1 != ' ');
        finished.map(trial).map(Arc::new).collect()
    }

    fn run_together(pattern: &str) -> bool {
        let trials = trials(pattern);
        Suspects::among(&trials, trials.iter(), IterationNumber(1)).run_together()
    }

    #[test]
    fn the_more_trials_fail_anyway_the_longer_a_streak_must_be() {
        let (sound, shaky) = ("+".repeat(20), "-+".repeat(20));

        assert!(!run_together(&format!("{sound}--")));
        assert!(run_together(&format!("{sound}---")));
        // Half to the seventh is 0.8%, and to the eighth 0.4%.
        assert!(!run_together(&format!("{shaky}-------")));
        assert!(run_together(&format!("{shaky}--------")));
    }

    #[test]
    fn a_success_or_a_running_trial_breaks_a_streak() {
        let sound = "+".repeat(20);

        assert!(!run_together(&format!("{sound}---+--")));
        assert!(!run_together(&format!("{sound}-- --")));
    }

    #[test]
    fn a_failure_is_suspect_if_it_ended_after_the_last_success_began() {
        let mut trials = trials("-+-+-");
        Arc::make_mut(&mut trials[3]).seconds = Some(15.0);

        let suspects = Suspects::among(&trials, trials.iter(), IterationNumber(1));

        assert_eq!(suspects.ids, [TrialId(3), TrialId(5)]);
    }
}
