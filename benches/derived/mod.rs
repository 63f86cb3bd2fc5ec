//! Large campaigns derived from a small real one, since no large one with branch sets is at hand.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use itertools::{Itertools, iproduct};
use kleetune::analytics::Snapshot;
use kleetune::coverage::{Branch, BranchId, BranchSet, BranchTable};
use kleetune::interchange::SymetraFiles;
use kleetune::model::{FinishedTrial, TrialId};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// The share of derived trials that repeat a real one exactly, as real trials repeat each other.
const REPEATS: f64 = 0.05;
/// The chance that a parameter's value, or a region's coverage, comes from another real trial.
const CROSSOVER: f64 = 0.25;
/// A region is this many covered branches that follow each other in the source.
const REGION: usize = 32;

/// 273 trials of KLEE on gcal.
pub fn real_campaign() -> anyhow::Result<Snapshot> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/gcal-klee32");
    let files = SymetraFiles {
        trials: folder.join("trials.csv"),
        parameters: Some(folder.join("parameters.json")),
        coverage: Some(folder.join("coverage.txt")),
        branches: Some(folder.join("branches.json")),
    };
    Ok(files.read()?.archive.into())
}

/// Trials that each take after a real one, on a program of `copies` times its covered branches.
pub fn derive(real: &Snapshot, trials: u32, copies: usize) -> anyhow::Result<Snapshot> {
    let sets = real.branch_sets()?;
    let covered = BranchSet::union_of(sets.clone()).iter().collect_vec();
    let working = sets.iter().filter(|set| !set.is_empty()).collect_vec();
    let mut rng = Pcg64::seed_from_u64(1);
    let mut derived = Vec::new();
    for id in 1..=trials {
        let parent = rng.random_range(0..sets.len());
        let mut trial = FinishedTrial::clone(&real.trials[parent]);
        let repeats = trial.failed() || rng.random_bool(REPEATS);
        for parameter in &real.space.parameters {
            if rng.random_bool(CROSSOVER) {
                let donor = real.trials.choose(&mut rng).context("no trials")?;
                let value = donor.configuration.get(&parameter.name).clone();
                trial.configuration.set(&parameter.name, value);
            }
        }
        let mut branches = BranchSet::new();
        let mut ids = (0..).map(BranchId);
        for (_, region) in iproduct!(0..copies, covered.chunks(REGION)) {
            let donor = if !repeats && rng.random_bool(CROSSOVER) {
                working.choose(&mut rng).context("every trial failed")?
            } else {
                sets[parent]
            };
            for (&branch, id) in region.iter().zip(&mut ids) {
                if donor.contains(branch) {
                    branches.insert(id);
                }
            }
        }
        derived.push(Arc::new(FinishedTrial {
            id: TrialId(id),
            coverage: branches.len(),
            // As the store hands sets back: in their most compact form.
            branches: Some(BranchSet::from_bytes(&branches.to_bytes())?),
            stated_acc: None,
            inherited: Default::default(),
            time: None,
            finished_after: Some(id.into()),
            ..trial
        }));
    }
    Ok(Snapshot {
        trials: derived,
        branches: Arc::new(copied_table(&real.branches, &covered, copies)),
        ..real.clone()
    })
}

fn copied_table(table: &BranchTable, covered: &[BranchId], copies: usize) -> BranchTable {
    iproduct!(0..copies, covered.iter().filter_map(|id| table.get(*id)))
        .map(|(copy, branch)| Branch {
            file: format!("{copy}/{}", branch.file).into(),
            ..branch.clone()
        })
        .collect()
}
