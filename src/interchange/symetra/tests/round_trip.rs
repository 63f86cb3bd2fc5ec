//! Export then import loses nothing.

use std::collections::BTreeMap;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{PARAMETERS, TRIALS, read};
use crate::coverage::{Branch, BranchSet, BranchTable};
use crate::interchange::Archive;
use crate::interchange::symetra::{self, TrialsLayout};
use crate::model::{
    FinishedTrial, IterationNumber, Outcome, SeedOrigin, SolverStats, TestId, TimeSplit, TrialId,
};
use crate::space::{
    Combination, Condition, Domain, Edit, Kind, Parameter, Repeat, Scale, Space, Value,
};

/// Text that a reader or a spreadsheet could take for something else.
const TREACHEROUS: [&str; 26] = [
    "=1+1",
    "-i",
    "--help",
    "+x",
    "@a",
    "'",
    "'q'",
    "007",
    "7",
    "1,5",
    "1.234",
    "true",
    "on",
    "unset",
    "None",
    "NA",
    "-",
    "",
    " pad ",
    "[1, 2]",
    "a,b;c\t\"d\"|",
    "two\r\nlines",
    "#REF!",
    "Coverage",
    "Total",
    "# a note",
];

fn text() -> impl Strategy<Value = String> {
    let any_text = prop::collection::vec(
        any::<char>().prop_filter("no NUL", |letter| *letter != '\0'),
        0..6,
    );
    prop_oneof![
        3 => prop::sample::select(&TREACHEROUS[..]).prop_map(str::to_owned),
        1 => any_text.prop_map(String::from_iter),
    ]
}

fn first_space(texts: &[String]) -> Space {
    let range = |min, max, scale, optional| Domain::Range {
        min,
        max,
        scale,
        optional,
    };
    let listed = |values: Vec<Value>| Domain::Values { values };
    let words = texts.iter().map(|text| Value::Text(text.clone()));
    let words = words.chain([7.into(), true.into()]).unique().collect_vec();
    let parameters = vec![
        Parameter::new(
            "optimize",
            Kind::Boolean,
            listed(vec![true.into(), false.into(), Value::Unset]),
        ),
        Parameter::new(
            "search",
            Kind::Categorical,
            listed(vec!["dfs".into(), "bfs".into(), "none".into()]),
        ),
        Parameter::new(
            "max-depth",
            Kind::Integer,
            range(-5.0, 9000.0, Scale::Linear, true),
        ),
        Parameter::new("ratio", Kind::Float, range(1e-9, 2000.0, Scale::Log, false)),
        Parameter {
            default: 5.into(),
            description: texts.concat(),
            ..Parameter::new(
                "batch-time",
                Kind::Duration,
                range(0.5, 60.0, Scale::Linear, false),
            )
        },
        Parameter::new("word", Kind::Categorical, listed(words.clone())),
        Parameter::new(
            "sym-files",
            Kind::Categorical,
            listed(vec!["1 100".into(), "2 8".into()]),
        ),
        Parameter {
            repeat: Some(Repeat { min: 0, max: 3 }),
            ..Parameter::new("arg", Kind::Categorical, listed(words))
        },
    ];
    let fixed = BTreeMap::from([("libc".to_owned(), "uclibc".into())]);
    Space {
        parameters,
        fixed,
        ..Space::default()
    }
}

fn refined(space: &Space) -> Space {
    let stdin = Domain::Values {
        values: vec![4.into(), 8.into()],
    };
    let edits = [
        Edit::Exclude {
            parameter: "optimize".into(),
            value: Some(true.into()),
        },
        Edit::Remove {
            parameter: "search".into(),
            value: "dfs".into(),
        },
        Edit::Range {
            parameter: "max-depth".into(),
            min: 1.0,
            max: 10.0,
        },
        Edit::Forbid {
            combination: Combination(
                [("ratio".into(), Condition::Between { min: 0.1, max: 0.2 })].into(),
            ),
        },
        Edit::AddParameter {
            definition: Parameter::new("sym-stdin", Kind::Integer, stdin),
        },
    ];
    space.refined(&edits).unwrap()
}

fn sample(parameter: &Parameter, rng: &mut Pcg64) -> Value {
    let count = parameter
        .repeat
        .map(|repeat| rng.random_range(repeat.min..=repeat.max));
    let mut item = || match &parameter.domain {
        Domain::Values { values } => values.choose(rng).unwrap().clone(),
        Domain::Range { optional: true, .. } if rng.random_bool(0.3) => Value::Unset,
        Domain::Range { min, max, .. } => {
            let number = rng.random_range(*min..=*max);
            let places = if parameter.kind == Kind::Integer {
                1.0
            } else {
                *[1e3, 1e13].choose(rng).unwrap()
            };
            Value::number((number * places).ceil() / places)
        }
    };
    match count {
        _ if parameter.excluded.is_some() => parameter.baseline().clone(),
        None => item(),
        Some(0) => Value::Unset,
        Some(count) => Value::List((0..count).map(|_| item()).collect()),
    }
}

/// A campaign of two iterations. The first `without_sets` trials are of an import that had none.
fn campaign(texts: &[String], seed: u64, trials: u32, without_sets: u32) -> Archive {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let first = first_space(texts);
    let spaces = [first.clone(), refined(&first)];
    let places = itertools::iproduct!(["/src/a b.c", "lib/\"x\".h"], [3, 20], ["", "main"], 0..2);
    let branches: BranchTable = places
        .map(|(file, line, function, index)| Branch {
            file: file.into(),
            line,
            function: function.into(),
            index,
        })
        .collect();
    let outcomes = [
        Outcome::Finished,
        Outcome::KilledAtDeadline,
        Outcome::Unknown,
        Outcome::OptionRejected {
            message: texts.concat(),
        },
        Outcome::Crashed {
            signal: 11,
            frames: texts.to_vec(),
        },
    ];
    let mut stated_acc = 0;
    // Discarded trials leave gaps in the numbers.
    let gap = u32::from(without_sets == 0);
    let in_first_iteration = rng.random_range(0..=trials);
    let trials = (0..trials).map(|position| {
        let iteration = usize::from(position >= in_first_iteration);
        let parameters = spaces[iteration].parameters.iter();
        let set: BranchSet = branches
            .iter()
            .map(|(id, _)| id)
            .filter(|_| rng.random_bool(0.2))
            .collect();
        stated_acc += set.len();
        FinishedTrial {
            id: TrialId(position + 1 + gap * position),
            iteration: IterationNumber(iteration as u32 + 1),
            baseline: rng.random(),
            configuration: parameters
                .map(|parameter| (&parameter.name, sample(parameter, rng)))
                .collect(),
            outcome: outcomes.choose(rng).unwrap().clone(),
            coverage: set.len(),
            stated_acc: (position < without_sets).then_some(stated_acc),
            inherited: Default::default(),
            time: None,
            branches: (position >= without_sets).then_some(set),
            seed: rng.random_bool(0.5).then_some(SeedOrigin {
                test: TestId(position + 1),
                added: 0,
            }),
            finished_after: rng.random_bool(0.8).then(|| rng.random_range(0.0..1e6)),
            seconds: rng.random_bool(0.8).then_some(1.234),
            exploring: None,
            times: (position % 3 > 0).then_some(TimeSplit {
                startup: 0.25,
                exploring: 4.0,
                halting: 0.0,
                measuring: 1.5e-3,
            }),
            solver: (position % 2 == 0).then_some(SolverStats {
                share: 0.82,
                queries: (position % 4 == 0).then_some(977),
                states: 31,
            }),
        }
    });
    let trials = trials.collect();
    let [first, space] = spaces;
    Archive {
        contributions: Default::default(),
        space,
        earlier_spaces: vec![first],
        draft: vec![Edit::Include {
            parameter: "optimize".into(),
        }],
        trials,
        branches,
        scope: Default::default(),
        seed,
    }
}

fn export(archive: &Archive, layout: TrialsLayout) -> BTreeMap<String, Vec<u8>> {
    let files = symetra::write("name", archive).into_iter();
    let mut files: BTreeMap<_, _> = files
        .map(|file| (file.path.display().to_string(), file.bytes))
        .collect();
    files.insert(TRIALS.to_owned(), symetra::write_trials(archive, layout));
    files
}

fn import(files: &BTreeMap<String, Vec<u8>>) -> Result<(Archive, Vec<String>), String> {
    let files = files
        .iter()
        .map(|(name, bytes)| (name.as_str(), bytes))
        .collect_vec();
    read(&files).map(|imported| (imported.archive, imported.notices))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn export_then_import_loses_nothing_and_no_cell_is_a_formula(
        texts in prop::collection::vec(text(), 1..5),
        seed: u64,
        trials in 1..8_u32,
        without_sets in prop_oneof![Just(0), 0..8_u32],
        layout in prop_oneof![Just(TrialsLayout::TrialsInColumns), Just(TrialsLayout::TrialsInRows)],
    ) {
        let archive = campaign(&texts, seed, trials, without_sets);

        let files = export(&archive, layout);

        prop_assert_eq!(import(&files), Ok((archive, Vec::new())));
        let mut csv = csv::ReaderBuilder::new().has_headers(false).from_reader(&files[TRIALS][..]);
        for cell in csv.records().flat_map(|record| record.unwrap().iter().map(str::to_owned).collect_vec()) {
            let runs = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
            prop_assert!(!runs, "{cell}");
        }
    }
}

#[test]
fn an_edit_of_the_exported_parameters_wins_over_the_exact_spaces() {
    let mut files = export(
        &campaign(&["a".into()], 1, 3, 0),
        TrialsLayout::TrialsInColumns,
    );
    let mut parameters: serde_json::Value = serde_json::from_slice(&files[PARAMETERS]).unwrap();
    parameters["hyperparameters"][1]["defaultValue"] = "bfs".into();
    files.insert(PARAMETERS.to_owned(), parameters.to_string().into());

    let (archive, notices) = import(&files).unwrap();

    assert_eq!(
        archive.space.parameter("search").unwrap().default,
        "bfs".into()
    );
    assert!(
        notices[0].contains("edited after the export"),
        "{notices:?}"
    );
}
