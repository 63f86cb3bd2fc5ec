use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::MutationSpec;
use super::bytes::Material;
use super::dictionary::Dictionary;
use super::operators::Mutator;
use super::queue::Queue;
use super::shrink::shrink;
use crate::coverage::{BranchId, BranchSet};
use crate::model::{InputFile, SymbolicObject, TestInput};
use crate::program::bitcode::code::ModuleCode;
use crate::replay::{BranchPass, Probe, ReplayEnding};
use crate::space::SeedPart;

fn with_arguments(words: &[&str]) -> TestInput {
    TestInput {
        arguments: words.iter().map(OsString::from).collect(),
        ..TestInput::default()
    }
}

/// Each of a line of 3,000 descendants, with `--fixed` as the target's own argument.
fn descendants(mut input: TestInput, parts: &[SeedPart], options: &[&str]) -> Vec<TestInput> {
    let spec = MutationSpec {
        seeds: "seeds".into(),
        bitcode: "target.bc".into(),
        time: Duration::ZERO,
        random_seed: 1,
        fixed: vec!["--fixed".to_owned()],
        parts: parts.to_vec(),
        options: options.iter().map(ToString::to_string).collect(),
        focus: BranchSet::new(),
        covered: BranchSet::new(),
        known_bugs: Vec::new(),
    };
    let dictionary = Dictionary::new(
        &spec.options,
        vec![b"keyword".into()],
        &ModuleCode::default(),
    );
    let (mut mutator, mut rng) = (Mutator::new(&spec), Pcg64::seed_from_u64(1));
    let partner = input.clone();
    let material = Material {
        dictionary: &dictionary,
        branch: None,
        partner: &partner,
    };
    let next = |_| {
        mutator.mutate(&mut input, material, &mut rng);
        input.clone()
    };
    (0..3000).map(next).collect()
}

#[test]
fn every_mutant_can_be_run_and_keeps_the_fixed_argument_first() {
    let parts = [SeedPart::Argument, SeedPart::File, SeedPart::Stdin];
    let mutants = descendants(with_arguments(&["--fixed"]), &parts, &["-n ?2", "--all"]);

    for mutant in &mutants {
        assert_eq!(mutant.check(), Ok(()));
        assert_eq!(mutant.arguments[0], "--fixed");
        assert!(
            mutant.arguments.len() < 30 && mutant.all_files().all(|it| it.contents.len() <= 4096)
        );
    }
    let words: BTreeSet<_> = mutants
        .iter()
        .flat_map(|it| &it.arguments)
        .map(|it| it.as_bytes())
        .collect();
    for expected in ["-n", "--all", "keyword", "A"] {
        assert!(words.contains(expected.as_bytes()), "{expected}");
    }
}

#[test]
fn a_harness_gets_no_other_input_and_its_objects_keep_their_sizes() {
    let object = |size| SymbolicObject {
        name: b"x".into(),
        bytes: vec![0; size],
    };
    let seed = TestInput {
        objects: vec![object(4), object(10)],
        ..TestInput::default()
    };

    let mutants = descendants(seed, &[], &[]);

    for mutant in &mutants {
        assert_eq!(
            Vec::from_iter(mutant.objects.iter().map(|it| it.bytes.len())),
            [4, 10]
        );
        assert_eq!((mutant.arguments.len(), mutant.all_files().count()), (0, 0));
    }
    assert!(BTreeSet::from_iter(mutants.iter().map(|it| &it.objects[1].bytes)).len() > 1000);
}

#[test]
fn shrinking_leaves_only_what_matters() {
    let mut input = with_arguments(&["--fixed", "-v", "a-boom-b", "A"]);
    input.files.insert("A".into(), InputFile::regular("unused"));
    input.stdin = Some(InputFile::regular(
        [&[b'.'; 900][..], b"!", &[b'.'; 99]].concat(),
    ));

    let smallest = shrink(input, &["--fixed".to_owned()], |it| {
        it.arguments
            .iter()
            .any(|word| word.to_string_lossy().contains("boom"))
            && it
                .stdin
                .as_ref()
                .is_some_and(|stdin| stdin.contents.contains(&b'!'))
    });

    let expected = TestInput {
        stdin: Some(InputFile::regular("!")),
        ..with_arguments(&["--fixed", "boom"])
    };
    assert_eq!(smallest, expected);
}

fn probe(branches: &[u32]) -> Probe {
    Probe {
        ending: ReplayEnding::Exited(0),
        passes: branches
            .iter()
            .map(|id| BranchPass::new(BranchId(*id), 1))
            .collect(),
        time: Duration::from_millis(1),
        slowness: None,
    }
}

#[test]
fn the_finds_are_the_smallest_inputs_for_the_branches_that_the_campaign_lacks() {
    let known = BranchSet::from_iter([BranchId(0)]);
    let mut queue = Queue::new(4, &known);
    for (word, branches) in [
        ("known", &[0][..]),
        ("a long way there", &[0, 1]),
        ("short", &[0, 1]),
        ("other", &[2]),
    ] {
        queue.offer(with_arguments(&[word]), &probe(branches));
    }

    assert_eq!(
        queue.finds(),
        [&with_arguments(&["short"]), &with_arguments(&["other"])]
    );
}

#[test]
fn turns_go_to_rare_branches_and_to_those_beside_gaps() {
    let known = BranchSet::from_iter((0..3).map(BranchId));
    let mut queue = Queue::new(3, &known);
    for _ in 0..99 {
        queue.offer(TestInput::default(), &probe(&[0]));
    }
    queue.offer(TestInput::default(), &probe(&[0, 1, 2]));

    let lottery = queue.lottery(&[1.0, 1.0, 5.0]).unwrap();

    let weights = lottery.weights().map(|it| (100.0 * it).round());
    assert_eq!(Vec::from_iter(weights), [1.0, 100.0, 500.0]);
}
