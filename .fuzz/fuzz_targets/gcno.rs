//! Any bytes as notes: an error, or branches that lie in known files and functions.

#![no_main]

#[path = "../../src/coverage/format/mod.rs"]
mod format;

use format::{Notes, Solver};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(notes) = Notes::parse(bytes) else {
        return;
    };
    let Ok(listing) = notes.listing() else {
        return;
    };
    assert!(listing.len() <= bytes.len());
    for listed in &listing {
        assert!(listed.source < notes.sources.len());
        assert!(listed.function < notes.functions.len());
    }
    Solver::new(&notes, listing.into_iter().zip(0..));
});
