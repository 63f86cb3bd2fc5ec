//! Whether lines can be reached: what is asked, the runs that seek an answer, and what they find.

mod bounds;
mod finding;
mod goal;
mod search;
mod standing;

pub use bounds::{InputBounds, PointerBounds, ReachBounds};
pub use finding::{
    ArrivingTest, Exploration, NamedValue, ReachFinding, ReachHindrance, RouteArrival, SeedWindow,
    WindowLead, Witness,
};
pub use goal::{AnalyserWarning, ReachAim, ReachAttempt, ReachGoal, ReachOrder};
pub use search::{PartYield, ReachSearch, SearchEnd, SearchNumber, SearchProgress};
pub use standing::{BoundsLadder, GoalStanding, NearestApproach, ReachProof};
