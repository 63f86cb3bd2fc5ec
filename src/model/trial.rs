//! A finished trial as tuners, analytics and exports see it.

use std::borrow::Cow;
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ids::{BugId, TestId};
use super::{BranchOrigin, IterationNumber, Outcome, Proposal, SolverStats, TimeSplit, TrialId};
use crate::coverage::BranchSet;
use crate::space::{Configuration, Input, Parameter, SEED_PART, Value, has_effect};

/// The part of a stored trial that is worth holding in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct FinishedTrial {
    pub id: TrialId,
    pub iteration: IterationNumber,
    /// Whether it is the trial of the defaults that opens its iteration.
    pub baseline: bool,
    pub configuration: Configuration,
    pub outcome: Outcome,
    /// How many branches it covered.
    pub coverage: u32,
    /// Which ones. Only an import can lack them.
    pub branches: Option<BranchSet>,
    /// Acc up to this trial, as an import without branch sets stated it.
    pub stated_acc: Option<u32>,
    pub seed: Option<SeedOrigin>,
    /// Those of its branches that its seed had from an example or a mutant, by way of any number of trials.
    pub inherited: BranchSet,
    /// The campaign's clock when the trial finished: seconds of wall time, less pauses.
    pub finished_after: Option<f64>,
    /// The trial's own wall time in seconds.
    pub seconds: Option<f64>,
    /// The seconds that it was given from its first fork on, where the tuner timed it so.
    pub exploring: Option<f64>,
    /// KLEE's seconds, where the tuner set them in place of the budget's.
    pub time: Option<f64>,
    /// The parts of `seconds`.
    pub times: Option<TimeSplit>,
    pub solver: Option<SolverStats>,
}

impl FinishedTrial {
    /// A trial of one second that no KLEE has run, for checking a tuner.
    pub fn made_up(id: TrialId, proposal: Proposal, branches: BranchSet) -> Self {
        Self {
            id,
            iteration: IterationNumber(1),
            baseline: false,
            configuration: proposal.configuration,
            outcome: Outcome::Finished,
            coverage: branches.len(),
            branches: Some(branches),
            stated_acc: None,
            seed: proposal.seed.map(|test| SeedOrigin { test, added: 0 }),
            inherited: BranchSet::new(),
            finished_after: Some(id.0.into()),
            seconds: Some(1.0),
            exploring: proposal.exploring.map(|time| time.as_secs_f64()),
            time: proposal.time.map(|time| time.as_secs_f64()),
            times: Some(TimeSplit {
                exploring: 1.0,
                ..TimeSplit::default()
            }),
            solver: Some(SolverStats {
                share: 0.5,
                queries: Some(100),
                states: 10,
            }),
        }
    }

    /// What it was asked to run.
    pub fn proposal(&self) -> Proposal {
        Proposal {
            configuration: self.configuration.clone(),
            seed: self.seed.map(|it| it.test),
            time: self.time.map(Duration::from_secs_f64),
            exploring: self.exploring.map(Duration::from_secs_f64),
        }
    }

    /// Whether it counts in `N_failed`.
    pub fn failed(&self) -> bool {
        self.coverage == 0
    }

    /// Its branches, less those that an example or a mutant gave it for nothing.
    pub fn own_branches(&self) -> Option<Cow<'_, BranchSet>> {
        let all = self.branches.as_ref()?;
        Some(match self.inherited.is_empty() {
            true => Cow::Borrowed(all),
            false => Cow::Owned(all - &self.inherited),
        })
    }

    /// Whether its input was its seed's, with only a window of it symbolic.
    pub fn had_window(&self) -> bool {
        let is_symbolic = |name| Input::named(name).is_some_and(Input::is_symbolic);
        let inputs = self
            .configuration
            .iter()
            .filter(|(name, _)| is_symbolic(name));
        let mut are_unset = inputs.map(|(_, value)| *value == Value::Unset);
        *self.configuration.get(SEED_PART) != Value::Unset
            || self.seed.is_some() && matches!(are_unset.all_equal_value(), Ok(true))
    }

    /// Whether the parameter had any effect on it. If not, its lack of a value was no choice.
    pub fn had_use_for(&self, parameter: &Parameter) -> bool {
        has_effect(&parameter.name, self.had_window()) && parameter.when.holds(&self.configuration)
    }

    pub fn own_coverage(&self) -> u32 {
        self.coverage.saturating_sub(self.inherited.len())
    }
}

/// The test that seeded a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SeedOrigin {
    pub test: TestId,
    /// The branches that the trial covered and its seed did not.
    pub added: u32,
}

/// A kept test, without its bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct TestRecord {
    pub id: TestId,
    /// Absent if another kind of run made it.
    pub trial: Option<TrialId>,
    pub origin: BranchOrigin,
    pub branches: BranchSet,
    pub bug: Option<BugId>,
    /// Whether it is the first test of the campaign to show its bug.
    pub found_bug: bool,
}

impl TestRecord {
    pub fn is_example(&self) -> bool {
        self.origin == BranchOrigin::Examples
    }
}
