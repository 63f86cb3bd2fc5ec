//! Effects beside XGBoost, the growth of the analyses with a campaign's size, and their false alarms.
//!
//! `cargo bench --bench effects [-- peer|scale|noise]`. It reads `../shared/data`, and `peer` runs
//! `$KLEETUNE_PYTHON` (or `python3`), which needs xgboost and pandas.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use kleetune::analytics::Snapshot;
use kleetune::analytics::effects::{Objective, effects};
use kleetune::analytics::failures::failures;
use kleetune::analytics::suggestions::{Suggestion, suggestions};
use kleetune::coverage::{BranchId, BranchSet};
use kleetune::interchange::SymetraFiles;
use kleetune::model::{FinishedTrial, TrialId};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Deserialize;

const REPEATS: u64 = 5;

type Part = fn() -> Result<()>;

fn main() -> Result<()> {
    let chosen = env::args().skip(1).find(|word| !word.starts_with('-'));
    let parts: [(_, Part); 3] = [("peer", peer), ("scale", scale), ("noise", noise)];
    for (name, part) in parts {
        if chosen.as_ref().is_none_or(|chosen| chosen == name) {
            part()?;
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct Peer {
    one_fit: f64,
    five_fits: f64,
    r2: f64,
}

fn peer() -> Result<()> {
    println!("data       threads  kleetune  XGBoost: one fit   five fits   R²: ours  XGBoost");
    for (name, threads) in [("gawk-800", 1), ("grep-2200", 1), ("grep-2200", 2)] {
        let mut snapshot = read(name)?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?;
        let mut r2 = 0.0;
        let ours = median_seconds(|seed| {
            snapshot.seed = seed;
            let effects = pool.install(|| effects(&snapshot, Objective::Coverage))?;
            r2 += effects.model.r2.context("there is no model")? / REPEATS as f64;
            Ok(())
        })?;
        let output = Command::new(env::var_os("KLEETUNE_PYTHON").unwrap_or("python3".into()))
            .arg(in_repository("benches/effects_xgboost.py"))
            .arg(csv(name))
            .arg(threads.to_string())
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "the XGBoost script failed");
        let peer: Peer = serde_json::from_slice(&output.stdout)?;
        let beside = |seconds: f64| format!("{seconds:.2} s {:.1}×", seconds / ours);
        println!(
            "{name:<10} {threads:>7} {ours:>7.2} s {:>17} {:>11} {r2:>10.3} {:>8.3}",
            beside(peer.one_fit),
            beside(peer.five_fits),
            peer.r2
        );
    }
    Ok(())
}

fn scale() -> Result<()> {
    let grep = read("grep-2200")?;
    let mut times = Vec::new();
    for trials in [2_200, 22_000] {
        let snapshot = enlarged(&grep, trials)?;
        let seconds = median_seconds(|_| {
            effects(&snapshot, Objective::Rarity)?;
            suggest(&snapshot).map(drop)
        })?;
        println!("{trials} trials, two objectives, failures and suggestions: {seconds:.2} s");
        times.push(seconds);
    }
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!(
        "ratio {:.1}; peak memory, trials included, {}",
        times[1] / times[0],
        peak.unwrap_or("unknown").trim()
    );
    Ok(())
}

/// Real configurations and real coverages, paired at random.
fn noise() -> Result<()> {
    const SHUFFLES: u64 = 200;
    let gawk = read("gawk-800")?;
    let mut alarms = 0;
    for seed in 0..SHUFFLES {
        let mut donors = gawk.trials.clone();
        donors.shuffle(&mut Pcg64::seed_from_u64(seed));
        let trials = gawk.trials.iter().zip(donors).map(|(trial, donor)| {
            Arc::new(FinishedTrial {
                coverage: donor.coverage,
                ..FinishedTrial::clone(trial)
            })
        });
        let snapshot = Snapshot {
            trials: trials.collect(),
            seed,
            ..gawk.clone()
        };
        alarms += u32::from(!suggest(&snapshot)?.is_empty());
    }
    println!("{alarms} of {SHUFFLES} shuffles of gawk-800 drew a suggestion");
    Ok(())
}

fn suggest(snapshot: &Snapshot) -> Result<Vec<Suggestion>> {
    let effects = effects(snapshot, Objective::Coverage)?;
    Ok(suggestions(
        snapshot,
        &[],
        &effects,
        &failures(snapshot),
        (&*snapshot.space).into(),
    ))
}

/// Trials drawn from a real campaign, each given as many of 16,000 branches as it covered.
fn enlarged(campaign: &Snapshot, trials: u32) -> Result<Snapshot> {
    const BRANCHES: f64 = 16_000.0;
    let mut rng = Pcg64::seed_from_u64(1);
    let trials = (1..=trials).map(|id| {
        let model = campaign.trials.choose(&mut rng).context("no trials")?;
        let mut branches = BranchSet::new();
        while branches.len() < model.coverage {
            // Low ids are common and high ones rare.
            branches.insert(BranchId((rng.random::<f64>().powi(4) * BRANCHES) as u32));
        }
        Ok(Arc::new(FinishedTrial {
            id: TrialId(id),
            branches: Some(branches),
            ..FinishedTrial::clone(model)
        }))
    });
    Ok(Snapshot {
        trials: trials.collect::<Result<_>>()?,
        ..campaign.clone()
    })
}

fn median_seconds(mut work: impl FnMut(u64) -> Result<()>) -> Result<f64> {
    let mut seconds = Vec::new();
    for repeat in 0..REPEATS {
        let start = Instant::now();
        work(repeat)?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[seconds.len() / 2])
}

fn read(name: &str) -> Result<Snapshot> {
    let files = SymetraFiles {
        trials: csv(name),
        parameters: Some(csv(name).with_file_name("parameters.json")),
        ..SymetraFiles::default()
    };
    Ok(files.read()?.archive.into())
}

fn csv(name: &str) -> PathBuf {
    in_repository(&format!("../shared/data/symetra/{name}.csv"))
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
