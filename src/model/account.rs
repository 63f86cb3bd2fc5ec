//! The figures of a trial's run that tell what went wrong in it.

use super::{Cost, TimeSplit, TrialId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrialAccount {
    pub trial: TrialId,
    pub times: TimeSplit,
    /// The part of KLEE's time spent in the solver, from 0 to 1.
    pub solver_share: Option<f64>,
    /// Of the whole trial. Zero where KLEE did not say.
    pub cost: Cost,
}
