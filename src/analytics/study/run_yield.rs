//! What one run of a study has found.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use crate::coverage::BranchSet;
use crate::model::{AccByOrigin, BranchOrigin, RunMachine, StudySlot};

const CURVE_STEPS: u32 = 60;

/// Its size does not grow with the run's length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunYield {
    pub acc: AccByOrigin,
    pub branches: BranchSet,
    /// Their places.
    pub bugs: BTreeSet<String>,
    /// Acc at each of the study's steps.
    pub curve: Vec<u32>,
}

/// A run that counts, with the conditions that it had.
#[derive(Clone, Debug, Serialize)]
pub struct CountedRun {
    #[serde(flatten)]
    pub slot: StudySlot,
    pub campaign: String,
    pub seed: u64,
    /// For how long it ran.
    pub seconds: f64,
    pub cores: u32,
    pub machines: Vec<RunMachine>,
    /// Empty for an outside command.
    pub klee: String,
    pub bitcode_hash: String,
    pub binary_hash: String,
    /// The source files that count, in words. None if all do.
    pub scope: Option<String>,
    #[serde(skip)]
    pub found: Arc<RunYield>,
}

/// Even steps from 0 to `end`.
pub fn curve_steps(end: f64) -> Vec<f64> {
    let before = (0..CURVE_STEPS).map(|step| end * f64::from(step) / f64::from(CURVE_STEPS));
    before.chain([end]).collect()
}

impl RunYield {
    pub fn before_any_run(steps: &[f64]) -> Self {
        Self {
            curve: vec![0; steps.len()],
            ..Self::default()
        }
    }

    /// Takes the next run of the campaign, which finished after these seconds.
    pub fn add(&mut self, steps: &[f64], seconds: f64, origin: BranchOrigin, branches: &BranchSet) {
        let added = branches.count_beyond(&self.branches);
        if added > 0 {
            self.branches |= branches;
            self.acc.add(origin, added);
            let first = steps.partition_point(|step| *step < seconds);
            self.curve[first..].iter_mut().for_each(|acc| *acc += added);
        }
    }
}
