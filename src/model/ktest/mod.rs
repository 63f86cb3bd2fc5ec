//! KLEE's `.ktest` format, which is one encoding of a [`TestInput`](super::TestInput).

mod decode;
mod encode;
mod extension;
mod file;
mod patch;
mod runtime;
mod seed;
#[cfg(test)]
mod tests;

pub use decode::{KTestDecodeError, drop_unused_stdin};
pub use encode::{KTestEncodeError, runtime_stat};
pub use extension::fits_klee_replay;
pub use file::{KTest, KTestError};
pub use runtime::file_names;
pub(super) use runtime::{KLEE_2_MARK, klee_2_mark};
pub use seed::fit_seed;
