//! What passes between kleetune and the support code that runs in KLEE.

use serde::{Deserialize, Serialize};

use crate::model::SymbolicObject;
use crate::model::reach::{PointerBounds, ReachBounds};

/// The file of a run's [`ReachPlan`], from KLEE's working folder.
pub const PLAN_PATH: &str = "../reach-plan";
/// The kind of the error report with which a path ends at the goal.
pub const WITNESS_KIND: &str = "reach";
/// `support.c` has room for no more.
pub(super) const MOST_STEPS: usize = 256;

/// What one run seeks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachPlan {
    /// Positions among the module's lines.
    pub(super) route: Vec<u32>,
    /// A position among the module's functions to start at.
    pub(super) entry: u32,
    /// Present if the run is to follow every path.
    pub bounds: Option<ReachBounds>,
}

impl ReachPlan {
    /// As `struct plan` in `support.c`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let pointers = match self.bounds {
            Some(ReachBounds::Pointers(bounds)) => bounds,
            _ => PointerBounds::default(),
        };
        let head = [
            self.bounds.is_some().into(),
            self.entry,
            pointers.depth,
            pointers.items,
            pointers.shared,
            self.route.len() as u32,
        ];
        head.iter()
            .chain(&self.route)
            .flat_map(|it| it.to_ne_bytes())
            .collect()
    }
}

/// What the support code says through KLEE's warnings and reports.
#[derive(Debug, PartialEq, Eq)]
pub enum ReachSignal<'a> {
    /// A path has passed the whole route.
    Arrived { after_failed_allocation: bool },
    /// A path has used this, and KLEE tries only some of what it can give.
    Unexplored(&'a str),
}

impl<'a> ReachSignal<'a> {
    pub fn read(message: &'a str) -> Option<Self> {
        let (_, signal) = message.split_once("kleetune ")?;
        match signal.split_once(": ")? {
            ("arrived", how) => Some(Self::Arrived {
                after_failed_allocation: how != "plainly",
            }),
            ("unexplored", what) => Some(Self::Unexplored(what)),
            _ => None,
        }
    }
}

/// Whether it is the object that says which allocation fails. No replay knows of it.
pub fn is_failing_allocation(object: &SymbolicObject) -> bool {
    object.name == b"kleetune_failing_allocation"
}
