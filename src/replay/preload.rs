//! The small libraries in `preload/`, which `build.rs` compiles.

/// For every replay. It fixes the date and the temporary files, and has `_exit` write the counters.
pub(super) const FIXTURES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fixtures.so"));

/// Its source files by name, for an exported suite to compile.
pub const FIXTURE_SOURCES: [(&str, &str); 4] = [
    ("clock.c", include_str!("preload/clock.c")),
    ("date.h", include_str!("preload/date.h")),
    ("exit.c", include_str!("preload/exit.c")),
    ("temporary.c", include_str!("preload/temporary.c")),
];

/// For probes, in the place of that.
pub(super) const FORK_SERVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/fork_server.so"));

/// For the second run of a test that crashed. It records the stack.
pub(super) const BACKTRACE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/backtrace.so"));

/// For a replay that follows routes.
pub(super) const ROUTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/routes.so"));

/// For KLEE. It gives the target there the date of the replays.
pub const KLEE_CLOCK: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/klee_clock.so"));

/// For KLEE on a prepared module. It also spares KLEE the printing of that module.
pub const KLEE_PREPARED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/klee_prepared.so"));
