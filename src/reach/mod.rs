//! Deciding whether lines can be reached: the goals, what to try next for them, and the verdicts.
//!
//! Nothing here starts a process. `docs/reach.md` has the rules.

mod goals;
mod leads;
mod learning;
mod planner;
mod sarif;
mod seeds;
#[cfg(test)]
mod tests;
mod verdict;
mod wayfinder;
mod windows;

pub use goals::{GoalError, GoalFinder};
pub use leads::{ChosenWindow, WindowChooser};
pub use learning::learn;
pub use planner::{ReachMeans, ReachStep, is_open, next_step, window_goals};
pub use sarif::{MOST_SARIF_BYTES, SarifError, SarifLog};
pub use verdict::{ReachVerdict, judge};
pub use wayfinder::Wayfinder;
