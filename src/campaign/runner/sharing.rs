//! Whether a free worker goes to KLEE or to mutation.

use std::time::Duration;

use crate::coverage::BranchSet;
use crate::history::{History, HistoryEntry};
use crate::model::{BranchOrigin, IterationNumber, RunKind};
use crate::space::MutationShare;

/// Each side keeps some time under `auto`, since one find of either may open much for the other.
const AUTO_SHARES: (f64, f64) = (0.2, 0.95);
/// A side's rate is taken as if it had also found one branch in this many seconds. With much less,
/// a side that has had little time would look good for that alone.
const ASSUMED_SECONDS: f64 = 20.0;
/// The past fades over this many of the workers' seconds, or this share of all so far if that is more.
const SHORTEST_MEMORY: f64 = 60.0;
const MEMORY_SHARE: f64 = 0.125;
/// A run lasts this share of those before it in the iteration. A kill loses at most the longest.
const RUN_SHARE: f64 = 0.25;
const RUN_SECONDS: (f64, f64) = (5.0, 40.0);

/// The recent time and gain of both sides, in one iteration.
#[derive(Default)]
pub(super) struct TimeSharing {
    klee: SideRecord,
    mutation: SideRecord,
}

#[derive(Default)]
struct SideRecord {
    /// In all.
    total_seconds: f64,
    runs: u32,
    /// Faded.
    seconds: f64,
    gain: f64,
}

impl SideRecord {
    /// The square of its rate, since the slower side mostly finds what the quicker soon would.
    fn claim(&self) -> f64 {
        ((self.gain + 1.0) / (self.seconds + ASSUMED_SECONDS)).powi(2)
    }
}

impl TimeSharing {
    pub fn of(history: &History, iteration: IterationNumber) -> Self {
        let (mut sharing, mut covered) = (Self::default(), BranchSet::new());
        for entry in history.entries() {
            let (origin, its_iteration, branches, seconds) = match entry {
                HistoryEntry::Trial(it) => (
                    BranchOrigin::Klee,
                    it.iteration,
                    it.branches.as_ref(),
                    it.seconds.unwrap_or_default(),
                ),
                HistoryEntry::Other(it) => {
                    (it.origin, it.run.iteration, Some(&it.added), it.run.seconds)
                }
            };
            let before = covered.len();
            branches.into_iter().for_each(|it| covered |= it);
            let is_search =
                matches!(entry, HistoryEntry::Other(it) if it.run.kind == RunKind::Reach);
            if its_iteration == iteration && !is_search {
                sharing.add(origin, seconds, covered.len() - before);
            }
        }
        sharing
    }

    /// `added` is what the run added to Acc.
    pub fn add(&mut self, origin: BranchOrigin, seconds: f64, added: u32) {
        let total = self.klee.total_seconds + self.mutation.total_seconds;
        let left = (-seconds / SHORTEST_MEMORY.max(MEMORY_SHARE * total)).exp();
        for side in [&mut self.klee, &mut self.mutation] {
            (side.seconds, side.gain) = (side.seconds * left, side.gain * left);
        }
        let side = match origin {
            BranchOrigin::Klee => &mut self.klee,
            BranchOrigin::Mutation => &mut self.mutation,
            BranchOrigin::Examples => return,
        };
        side.total_seconds += seconds;
        side.seconds += seconds;
        // A side's first run finds all that is easy, which says nothing of what is to come.
        side.gain += if side.runs > 0 { f64::from(added) } else { 0.0 };
        side.runs += 1;
    }

    /// Whether mutation is behind its share, given the trials and the mutation runs under way.
    pub fn is_mutations_turn(&self, share: MutationShare, trials: usize, mutations: usize) -> bool {
        let Self { klee, mutation } = self;
        let (share, of_klee, of_mutation) = match share {
            MutationShare::Off => return false,
            MutationShare::Fixed(share) => {
                (share.get(), klee.total_seconds, mutation.total_seconds)
            }
            MutationShare::Auto => {
                let share = mutation.claim() / (mutation.claim() + klee.claim());
                (
                    share.clamp(AUTO_SHARES.0, AUTO_SHARES.1),
                    klee.seconds,
                    mutation.seconds,
                )
            }
        };
        let run = self.next_length().as_secs_f64();
        let trial = (klee.total_seconds + run) / f64::from(klee.runs + 1);
        let of_klee = of_klee + trials as f64 * trial;
        let of_mutation = of_mutation + mutations as f64 * run;
        of_mutation * (1.0 - share) <= of_klee * share
    }

    pub fn next_length(&self) -> Duration {
        Duration::from_secs_f64(
            (RUN_SHARE * self.mutation.total_seconds).clamp(RUN_SECONDS.0, RUN_SECONDS.1),
        )
    }

    pub fn mutation_seconds(&self) -> f64 {
        self.mutation.total_seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Mutation's part of the last of three hours on one worker, where each side gains so much a second.
    fn share_used(share: &str, klee_gains: f64, mutation_gains: f64) -> f64 {
        let (mut sharing, mut clock, mut used) = (TimeSharing::default(), 0.0, 0.0);
        while clock < 3.0 * 3600.0 {
            let (origin, seconds, gains) =
                match sharing.is_mutations_turn(share.parse().unwrap(), 0, 0) {
                    true => (
                        BranchOrigin::Mutation,
                        sharing.next_length().as_secs_f64(),
                        mutation_gains,
                    ),
                    false => (BranchOrigin::Klee, 7.0, klee_gains),
                };
            sharing.add(origin, seconds, (gains * seconds) as u32);
            clock += seconds;
            if clock > 2.0 * 3600.0 && origin == BranchOrigin::Mutation {
                used += seconds;
            }
        }
        used / 3600.0
    }

    #[test]
    fn the_time_is_shared_as_set_or_else_by_gain() {
        for (share, klee, mutation, expected) in [
            ("off", 0.0, 9.0, 0.0),
            ("0.3", 0.0, 9.0, 0.3),
            ("1", 9.0, 0.0, 1.0),
            // The assumed seconds make the rates 0.91 and 1.96, whose squares are as 18 to 82.
            ("auto", 1.0, 2.0, 0.82),
            ("auto", 0.0, 0.0, 0.5),
            ("auto", 0.0, 0.1, 0.95),
            ("auto", 0.0, 9.0, 0.95),
            ("auto", 9.0, 0.0, 0.2),
        ] {
            let used = share_used(share, klee, mutation);
            assert!((used - expected).abs() < 0.03, "{share}: {used}");
        }
    }

    #[test]
    fn many_free_workers_do_not_all_go_to_one_side() {
        let (sharing, mut running) = (TimeSharing::default(), [1, 0]);
        for _ in 1..100 {
            running[usize::from(sharing.is_mutations_turn(
                "0.25".parse().unwrap(),
                running[0],
                running[1],
            ))] += 1;
        }
        assert_eq!(running, [75, 25]);
    }
}
