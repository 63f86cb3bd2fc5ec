//! When to turn on KLEE's solver for simple queries.
//!
//! It spares the real solver most of its calls, but on some targets it fails an assertion on one trial in
//! five. That is too seldom to count as a hazard, and too often to ignore.

use crate::model::{FinishedTrial, Outcome};
use crate::space::Value;

pub const OPTION: &str = "use-fast-cex-solver";
/// The share of crashes at which it is as good as given up.
const INTOLERABLE: f64 = 0.25;
const CHANCES: (f64, f64) = (0.05, 0.9);

#[derive(Default)]
pub struct FastSolver {
    uses: u32,
    crashes: u32,
}

impl FastSolver {
    pub fn add(&mut self, trial: &FinishedTrial) {
        if *trial.configuration.get(OPTION) == Value::Bool(true) {
            self.uses += 1;
            self.crashes += u32::from(matches!(trial.outcome, Outcome::Crashed { .. }));
        }
    }

    /// The chance that the next trial has it.
    pub fn chance(&self) -> f64 {
        let crashing = f64::from(self.crashes) / f64::from(self.uses + 2);
        (1.0 - crashing / INTOLERABLE).clamp(CHANCES.0, CHANCES.1)
    }
}
