//! A campaign's finished runs at one moment, with their running figures.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use crate::analytics::{Figures, Tally, figures};
use crate::coverage::BranchTable;
use crate::model::{
    Contribution, Contributions, FinishedRun, FinishedTrial, IterationNumber, TrialId,
};

/// Enough for a curve a few centimetres wide.
const SPARKLINE_POINTS: usize = 40;

#[derive(Clone)]
pub struct History {
    pub generation: u32,
    /// In the order of their ids.
    pub trials: Vec<Arc<FinishedTrial>>,
    /// In the order they finished.
    finished: Vec<Arc<FinishedTrial>>,
    pub contributions: Contributions,
    pub branches: Arc<BranchTable>,
    pub tally: Tally,
    by_iteration: HashMap<IterationNumber, Tally>,
    /// Acc as each trial finished.
    acc: Vec<Option<u32>>,
}

pub enum HistoryEntry<'a> {
    Trial(&'a Arc<FinishedTrial>),
    Other(&'a Contribution),
}

impl History {
    pub(super) fn new(generation: u32, branches: BranchTable) -> Self {
        Self {
            generation,
            trials: Vec::new(),
            finished: Vec::new(),
            contributions: Contributions::default(),
            branches: Arc::new(branches),
            tally: Tally::default(),
            by_iteration: HashMap::new(),
            acc: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, run: FinishedRun) {
        match run {
            FinishedRun::Trial(trial) => self.add_trial(trial),
            FinishedRun::Other(run) => {
                let (origin, added) = (run.kind.origin(), &run.branches - &self.tally.covered);
                self.tally.cover(origin, &added, Some(run.finished_after));
                self.tally.seconds += run.seconds;
                if let Some(latest) = self.acc.last_mut() {
                    *latest = self.tally.acc();
                }
                self.contributions.push(Contribution {
                    origin,
                    run,
                    added,
                    after_trials: self.trials.len(),
                });
            }
        }
    }

    fn add_trial(&mut self, trial: Arc<FinishedTrial>) {
        self.tally.add(&trial);
        self.by_iteration
            .entry(trial.iteration)
            .or_default()
            .add(&trial);
        self.acc.push(self.tally.acc());
        let position = self.trials.partition_point(|other| other.id < trial.id);
        self.trials.insert(position, Arc::clone(&trial));
        self.finished.push(trial);
    }

    pub(super) fn run_count(&self) -> usize {
        self.trials.len() + self.contributions.len()
    }

    pub fn in_finishing_order(
        &self,
    ) -> impl DoubleEndedIterator<Item = &Arc<FinishedTrial>> + ExactSizeIterator {
        self.finished.iter()
    }

    /// The runs of every kind, in the order they finished.
    pub fn entries(&self) -> impl Iterator<Item = HistoryEntry<'_>> {
        let others = self
            .contributions
            .iter()
            .map(|it| (it.after_trials, HistoryEntry::Other(it)));
        let trials = self.finished.iter().map(HistoryEntry::Trial).enumerate();
        others
            .merge_by(trials, |other, trial| other.0 <= trial.0)
            .map(|(_, entry)| entry)
    }

    /// Acc as each trial finished, where it is known.
    pub fn acc_by_trial(&self) -> &[Option<u32>] {
        &self.acc
    }

    /// Acc at even steps through the trials, or nothing if an import leaves it unknown.
    pub fn sparkline(&self) -> Vec<u32> {
        let steps = self
            .acc
            .chunks(self.acc.len().div_ceil(SPARKLINE_POINTS).max(1));
        steps
            .map(|step| *step.last()?)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    pub fn of_iteration(&self, iteration: IterationNumber) -> &[Arc<FinishedTrial>] {
        let start = self
            .trials
            .partition_point(|trial| trial.iteration < iteration);
        let end = self
            .trials
            .partition_point(|trial| trial.iteration <= iteration);
        &self.trials[start..end]
    }

    pub fn figures_of(&self, iteration: IterationNumber) -> Figures {
        let tally = self.by_iteration.get(&iteration);
        tally.map_or_else(|| figures(&[]), Tally::figures)
    }

    pub fn trial(&self, id: TrialId) -> Option<&Arc<FinishedTrial>> {
        self.trials
            .binary_search_by_key(&id, |trial| trial.id)
            .ok()
            .map(|index| &self.trials[index])
    }
}
