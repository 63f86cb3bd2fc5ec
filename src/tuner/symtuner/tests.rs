//! The weights, against the original's.

use std::io::Write;
use std::process::{Command, Stdio};

use itertools::Itertools;
use rand::SeedableRng;
use serde_json::json;

use super::*;
use crate::coverage::{BranchId, BranchSet};
use crate::model::{BranchOrigin, BugId, TestRecord};
use crate::settings::{LoadedSpace, Preset};

/// Reads a space and a history, and prints each parameter's probabilities when exploring and exploiting.
const ASK_THE_ORIGINAL: &str = "
import json, sys
from symtuner.klee import KLEESymTuner
given = json.load(sys.stdin)
tuner = KLEESymTuner.__new__(KLEESymTuner)
super(KLEESymTuner, tuner).__init__({'space': given['space'], 'defaults': {}})
for number, (values, branches, bugs) in enumerate(given['trials']):
    tuner.count_used_parameters(values)
    tuner.data.append((set(branches), set(bugs), number, values))
print(json.dumps([{name: [[float(p) for p in part] for part in both] for name, both in policy(tuner.data).items()}
                  for policy in (tuner.explore, tuner.exploit)]))";

#[test]
fn weights_are_rounded_as_python_rounds() {
    let weights = [1.0 / 201.0, 1.0 / 40.0, 1.0 / 8.0, 3.0 / 8.0, 2.0 / 3.0];
    assert_eq!(weights.map(in_hundredths), [0.0, 0.03, 0.12, 0.38, 0.67]);
}

/// Each trial has one test. Their sets are such that no step of the greedy cover is a tie.
fn history(space: &Space, trials: u32) -> Vec<(FinishedTrial, TestRecord)> {
    let mut rng = Pcg64::seed_from_u64(trials.into());
    let trial = |id: u32| {
        let mut configuration = space.sample(&mut rng);
        // So that some repeat counts stay untried.
        let items = configuration
            .get("sym-arg")
            .items()
            .iter()
            .take(3)
            .cloned()
            .collect();
        configuration.set("sym-arg", Value::List(items));
        let area = 1000 * rng.random_range(0..12);
        let size = 1 + id * 37 % 997;
        let branches: BranchSet = (area..area + size).map(BranchId).collect();
        let test = TestRecord {
            id: TestId(id),
            trial: Some(TrialId(id)),
            origin: BranchOrigin::Klee,
            branches: branches.clone(),
            bug: id.is_multiple_of(3).then_some(BugId(id % 2)),
            found_bug: [3, 6].contains(&id),
        };
        (
            FinishedTrial::made_up(TrialId(id), configuration.into(), branches),
            test,
        )
    };
    (1..=trials).map(trial).collect()
}

mod needs_symtuner {
    use super::*;

    fn ask_the_original(given: &serde_json::Value) -> [HashMap<String, [Vec<f64>; 2]>; 2] {
        let mut python = Command::new("python3");
        python
            .args(["-B", "-c", ASK_THE_ORIGINAL])
            .env("PYTHONPATH", std::env::var("KLEETUNE_SYMTUNER").unwrap());
        let mut python = python
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        write!(python.stdin.take().unwrap(), "{given}").unwrap();
        serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap()
    }

    #[test]
    #[ignore = "needs $KLEETUNE_SYMTUNER, and python3 with NumPy"]
    fn the_same_history_gives_the_originals_probabilities() {
        let mut space = LoadedSpace::preset(Preset::Symtuner).space;
        space.drop_option(SEED_FILE);
        let counts = UseCounts::new(&space);
        let slots = |index| counts.slots(index).all();
        let most_repeats = |parameter: &Parameter| parameter.repeat.map_or(1, |it| it.max);
        let parameters = || space.parameters.iter().enumerate();
        for trials in [5, 40, 600] {
            let (mut tuner, mut corpus, mut told) =
                (Symtuner::new(&space, false), Corpus::default(), Vec::new());
            for (trial, test) in history(&space, trials) {
                let used = |(index, it): (usize, &Parameter)| {
                    (
                        it.name.clone(),
                        counts
                            .slots(index)
                            .used_by(trial.configuration.get(&it.name))
                            .collect_vec(),
                    )
                };
                let values: HashMap<_, _> = parameters().map(used).collect();
                told.push(json!([
                    values,
                    test.branches.iter().collect_vec(),
                    Vec::from_iter(test.bug)
                ]));
                tuner.observe(&Arc::new(trial));
                corpus.add(test);
            }
            let listed: HashMap<_, _> = parameters()
                .map(|(index, it)| (&it.name, (slots(index).collect_vec(), most_repeats(it))))
                .collect();
            let theirs = ask_the_original(&json!({"space": listed, "trials": told}));
            for (core, theirs) in [None, Some(tuner.core_counts(&corpus))]
                .into_iter()
                .zip(theirs)
            {
                let weights = DrawWeights {
                    used: tuner.used.clone(),
                    core,
                };
                for (parameter, it) in parameters() {
                    let values = slots(parameter)
                        .map(|slot| weights.of(CountedChoice::Slot { parameter, slot }));
                    let repeats = (1..=most_repeats(it))
                        .map(|count| weights.of(CountedChoice::Repeats { parameter, count }));
                    for (ours, theirs) in [values.collect_vec(), repeats.collect()]
                        .iter()
                        .zip(&theirs[&it.name])
                    {
                        let (sum, count) = (ours.iter().sum::<f64>(), ours.len() as f64);
                        let shares = ours
                            .iter()
                            .map(|weight| if sum > 0.0 { weight / sum } else { 1.0 / count });
                        let is_same = shares
                            .zip_eq(theirs)
                            .all(|(ours, theirs)| (ours - theirs).abs() < 1e-12);
                        assert!(
                            is_same,
                            "{} after {trials} trials: {ours:?} {theirs:?}",
                            it.name
                        );
                    }
                }
            }
        }
    }
}
