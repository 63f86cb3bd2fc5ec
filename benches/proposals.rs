//! How long each built-in tuner takes to propose a trial, with 22,000 behind it.

mod derived;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::FutureExt;
use kleetune::model::{FinishedTrial, TestId, TestRecord, TrialId};
use kleetune::settings::{LoadedSpace, Preset, TunerChoice, TunerSettings};
use kleetune::tuner::{Corpus, Planner};

const TRIALS: usize = 22_000;
const TIMED: usize = 500;
const TESTS_OF_A_TRIAL: u32 = 4;

fn main() -> anyhow::Result<()> {
    let snapshot = derived::derive(&derived::real_campaign()?, (TRIALS + TIMED) as u32, 6)?;
    let space = Arc::new(LoadedSpace::preset(Preset::Symetra).space);
    let symtuner = serde_json::from_str(r#"{"kind": "symtuner", "growing_time": false}"#)?;
    for choice in [
        TunerChoice::named("frontier"),
        symtuner,
        TunerChoice::named("random"),
    ] {
        let settings = TunerSettings {
            choice,
            seed: 1,
            fresh_iterations: false,
        };
        let mut planner = Planner::new(&settings, Arc::clone(&space), &snapshot.branches, None)?;
        let (mut corpus, mut times) = (Corpus::default(), Vec::new());
        for (position, trial) in snapshot.trials.iter().enumerate() {
            let mut configuration = space.sample(&mut seeded(trial.id));
            if position >= TRIALS {
                let began = Instant::now();
                let answer = planner.ask(trial.id, &corpus, &[], Duration::from_secs(30));
                let proposal = answer.now_or_never().context("the tuner waited")??;
                configuration = planner.enforce(trial.id, proposal, &corpus).configuration;
                times.push(began.elapsed());
            }
            let seconds = Some(30.0);
            planner.observe(&Arc::new(FinishedTrial {
                configuration,
                seconds,
                ..FinishedTrial::clone(trial)
            }));
            tests_of(trial).for_each(|test| corpus.add(test));
        }
        times.sort();
        println!(
            "{}: median {:.1?}, worst {:.1?}",
            settings.choice.kind,
            times[TIMED / 2],
            times[TIMED - 1]
        );
    }
    Ok(())
}

fn seeded(trial: TrialId) -> rand_pcg::Pcg64 {
    rand::SeedableRng::seed_from_u64(trial.0.into())
}

/// Each test lacks another part of its trial's branches.
fn tests_of(trial: &FinishedTrial) -> impl Iterator<Item = TestRecord> {
    (0..TESTS_OF_A_TRIAL).map(|part| {
        let branches = trial.branches.iter().flat_map(|set| set.iter());
        TestRecord {
            id: TestId(trial.id.0 * TESTS_OF_A_TRIAL + part),
            trial: Some(trial.id),
            branches: branches
                .filter(|branch| branch.0 / 32 % TESTS_OF_A_TRIAL != part)
                .collect(),
            origin: kleetune::model::BranchOrigin::Klee,
            bug: None,
            found_bug: false,
        }
    })
}
