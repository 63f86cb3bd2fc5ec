//! Trying windows natively, to learn which are worth a run of KLEE.
//!
//! A probe takes a thousandth of that run's time. Its input is thrown away, so every test is still KLEE's.

use std::collections::HashMap;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::{Interruption, Surroundings};
use crate::coverage::BranchSet;
use crate::model::ktest::KTest;
use crate::model::reach::{SeedWindow, WindowLead};
use crate::model::{TestId, WindowedInput};
use crate::replay::{ReplayPurpose, ReplaySession};
use crate::sandbox::Stopwatch;

/// How often each window is filled with random bytes.
const FILLINGS: usize = 4;
const PROBE_LIMIT: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scouting {
    /// They are tried in this order, for as long as the time lasts.
    pub windows: Vec<SeedWindow>,
    pub covered: BranchSet,
    pub random_seed: u64,
}

impl Scouting {
    /// The windows through which a probe took a branch that no test has.
    pub(super) fn run(
        &self,
        seeds: Vec<(TestId, Vec<u8>)>,
        time: Duration,
        surroundings: &Surroundings,
    ) -> Result<Vec<WindowLead>, Interruption> {
        let began = Stopwatch::start();
        let Surroundings {
            target,
            sandbox,
            folders,
            ..
        } = surroundings;
        let mut session =
            ReplaySession::new(target, sandbox, ReplayPurpose::Probe, &folders.working)?;
        let seeds = seeds
            .into_iter()
            .filter_map(|(id, ktest)| Some((id, KTest::parse(&ktest).ok()?)));
        let seeds: HashMap<_, _> = seeds.collect();
        let (mut rng, mut leads) = (Pcg64::seed_from_u64(self.random_seed), Vec::new());
        for window in self.windows.iter().take_while(|_| began.elapsed() < time) {
            surroundings.stop.check()?;
            let input = WindowedInput::of_seed(seeds.get(&window.seed), &window.plan);
            let mut branches = BranchSet::new();
            for _ in 0..FILLINGS {
                let Ok(test) = KTest::encode(&input.filled_by(|| random_byte(&mut rng))) else {
                    continue;
                };
                let passes = session
                    .probe(&test.to_bytes(), PROBE_LIMIT)?
                    .into_iter()
                    .flat_map(|it| it.passes);
                branches |= &passes
                    .map(|it| it.branch())
                    .filter(|it| !self.covered.contains(*it))
                    .collect();
            }
            if !branches.is_empty() {
                leads.push(WindowLead {
                    window: window.clone(),
                    branches,
                });
            }
        }
        Ok(leads)
    }
}

/// Mostly printable. A zero ends an argument, which leaves the rest of a window out.
fn random_byte(rng: &mut Pcg64) -> u8 {
    match rng.random_range(0..10) {
        0 => *[0, b'\n', rng.random()].choose(rng).unwrap_or(&0),
        1 => rng.random_range(b'0'..=b'9'),
        _ => rng.random_range(b' '..=b'~'),
    }
}
