//! The small libraries in `preload/`, which `build.rs` compiles.

/// For every replay. It fixes the date and the temporary files, and has `_exit` write the counters.
pub(super) const FIXTURES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fixtures.so"));

/// For the second run of a test that crashed. It records the stack.
pub(super) const BACKTRACE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/backtrace.so"));

/// For KLEE. It gives the target there the date of the replays.
pub const KLEE_CLOCK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/klee_clock.so"));
