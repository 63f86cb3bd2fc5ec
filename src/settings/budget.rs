//! The `[budget]` table: how much a campaign and each of its trials may use.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::units::{self, Memory, Span};

/// The `[budget]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// KLEE's `--max-time`.
    #[schema(required)]
    pub trial_time: Span,
    #[serde(deserialize_with = "units::count")]
    #[schema(required)]
    pub trials_per_iteration: u32,
    #[serde(deserialize_with = "units::count")]
    #[schema(required)]
    pub iterations: u32,
    /// Wall time, less pauses and reviews.
    pub total_time: Option<Span>,
    /// The sum of the times of all trials and mutation runs.
    pub cpu_time: Option<Span>,
    /// The campaign ends once Acc has not risen for this much of its wall time.
    pub plateau: Option<Span>,
    /// Trials at once. Without it, as many as cores and memory hold, or 100 on a cluster.
    #[serde(deserialize_with = "units::optional_count")]
    pub workers: Option<u32>,
    /// The cap on one trial's resident memory.
    #[schema(required)]
    pub memory: Memory,
    /// With less than this free on the data directory's disk, the campaign pauses.
    #[schema(required)]
    pub disk_reserve: Memory,
    /// How long KLEE may take to start exploring.
    #[schema(required)]
    pub startup_time: Span,
    /// How long KLEE may take to halt.
    #[schema(required)]
    pub grace_time: Span,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            trial_time: Span(Duration::from_secs(30)),
            trials_per_iteration: 100,
            iterations: 3,
            total_time: None,
            cpu_time: None,
            plateau: None,
            disk_reserve: Memory(200 << 20),
            workers: None,
            memory: Memory(6 << 30),
            startup_time: Span(Duration::from_mins(5)),
            grace_time: Span(Duration::from_mins(1)),
        }
    }
}

impl Budget {
    /// This budget with the entries that differ between two versions of the campaign file, so
    /// that an unchanged file does not take back what `kleetune budget` changed.
    pub fn following(self, old_file: &Self, new_file: &Self) -> Self {
        let (old, new) = (old_file, new_file);
        Self {
            trial_time: newer_entry(self.trial_time, old.trial_time, new.trial_time),
            trials_per_iteration: newer_entry(
                self.trials_per_iteration,
                old.trials_per_iteration,
                new.trials_per_iteration,
            ),
            iterations: newer_entry(self.iterations, old.iterations, new.iterations),
            total_time: newer_entry(self.total_time, old.total_time, new.total_time),
            cpu_time: newer_entry(self.cpu_time, old.cpu_time, new.cpu_time),
            plateau: newer_entry(self.plateau, old.plateau, new.plateau),
            workers: newer_entry(self.workers, old.workers, new.workers),
            memory: newer_entry(self.memory, old.memory, new.memory),
            ..*new
        }
    }
}

/// The current value of an entry, unless the campaign file's has changed.
pub(super) fn newer_entry<T: PartialEq>(current: T, old: T, new: T) -> T {
    if old == new { current } else { new }
}
