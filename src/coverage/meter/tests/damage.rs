//! Properties of the parsers, on real files that have been cut or changed.

use std::fs;
use std::sync::LazyLock;

use memchr::memmem;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::{C_SOURCES, Project};
use crate::coverage::format::{FormatError, Header, Notes, Solver};

/// The notes and the counters of one object.
static FILES: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let project = Project::built("gcc", &[], C_SOURCES);
    project.run(&project.meter(), 2);
    let read = |name| fs::read(project.path(name)).unwrap();
    (
        read("project/obj/classify.c.gcno"),
        read("counters/classify.c.gcda"),
    )
});

fn solver(notes: &[u8]) -> Result<Solver<usize>, FormatError> {
    let notes = Notes::parse(notes)?;
    Ok(Solver::new(&notes, notes.listing()?.into_iter().zip(0..)))
}

fn taken(solver: &Solver<usize>, counters: &[u8]) -> Result<Vec<usize>, FormatError> {
    let mut taken = Vec::new();
    solver.add_taken(counters, &mut taken).map(|()| taken)
}

/// Which bytes of counters hold counts. No checksum protects those.
fn is_count(counters: &[u8], position: usize) -> bool {
    let words: Vec<i32> = counters
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(i32::from_ne_bytes)
        .collect();
    let mut tags = words
        .iter()
        .enumerate()
        .filter(|&(_, &word)| word == 0x01a1_0000);
    let header = Header::of_notes(&FILES.0).unwrap();
    tags.any(|(tag, _)| {
        let size = header.version.bytes_in(words[tag + 1].max(0) as u32);
        (tag * 4 + 8..tag * 4 + 8 + size).contains(&position)
    })
}

#[test]
fn counters_cut_anywhere_are_refused() {
    let (notes, counters) = &*FILES;
    let solver = solver(notes).unwrap();
    assert!(!taken(&solver, counters).unwrap().is_empty());
    for length in 0..counters.len() {
        assert!(taken(&solver, &counters[..length]).is_err(), "{length}");
    }
}

#[test]
fn a_flipped_bit_outside_the_counts_is_refused_or_changes_nothing() {
    let (notes, counters) = &*FILES;
    let solver = solver(notes).unwrap();
    let expected = taken(&solver, counters).unwrap();
    for position in (0..counters.len()).filter(|&at| !is_count(counters, at)) {
        for bit in 0..8 {
            let mut flipped = counters.clone();
            flipped[position] ^= 1 << bit;
            if let Ok(measured) = taken(&solver, &flipped) {
                assert_eq!(measured, expected, "bit {bit} of byte {position}");
            }
        }
    }
}

/// GCC marks no end of its notes, so a cut between the last few records looks like the end.
#[test]
fn notes_cut_before_the_lines_of_their_last_function_are_refused() {
    let (notes, counters) = &*FILES;
    let last_edges = memmem::rfind(notes, &0x0143_0000u32.to_ne_bytes()).unwrap();
    let first_lines =
        last_edges + memmem::find(&notes[last_edges..], &0x0145_0000u32.to_ne_bytes()).unwrap();
    for length in 0..=first_lines {
        let measured = solver(&notes[..length]).and_then(|solver| taken(&solver, counters));
        assert!(measured.is_err(), "{length}");
    }
}

fn overwrite(bytes: &[u8], changes: &[(Index, u32)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (position, word) in changes {
        let position = position.index(bytes.len() - 3);
        bytes[position..position + 4].copy_from_slice(&word.to_ne_bytes());
    }
    bytes
}

fn changes() -> impl Strategy<Value = Vec<(Index, u32)>> {
    let word = prop_oneof![0..40u32, Just(u32::MAX), Just(1 << 31), any::<u32>()];
    prop::collection::vec((any::<Index>(), word), 0..4)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_damage_gives_an_error_or_each_branch_at_most_once(
        in_notes in changes(),
        in_counters in changes(),
    ) {
        let (notes, counters) = (overwrite(&FILES.0, &in_notes), overwrite(&FILES.1, &in_counters));
        if let Ok(taken) = solver(&notes).and_then(|solver| taken(&solver, &counters)) {
            prop_assert!(taken.is_sorted_by(|earlier, later| earlier < later));
        }
    }
}
