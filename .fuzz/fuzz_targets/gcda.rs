//! Notes followed by counters, as `cat x.gcno x.gcda` gives: an error, or each branch at most once.

#![no_main]

#[path = "../../src/coverage/format/mod.rs"]
mod format;

use format::{Notes, Solver};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let magic = u32::from_be_bytes(*b"gcda").to_ne_bytes();
    let Some(start) = bytes.windows(4).rposition(|word| word == magic) else {
        return;
    };
    let (notes, counters) = bytes.split_at(start);
    let Ok(notes) = Notes::parse(notes) else {
        return;
    };
    let Ok(listing) = notes.listing() else {
        return;
    };
    let solver = Solver::new(&notes, listing.into_iter().zip(0..));
    let mut taken = Vec::new();
    if solver.add_taken(counters, &mut taken).is_ok() {
        assert!(taken.is_sorted_by(|earlier, later| earlier < later));
        assert!(solver.linked_functions(counters).is_ok());
    }
});
