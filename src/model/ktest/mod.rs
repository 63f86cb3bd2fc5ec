//! KLEE's `.ktest` format, which is one encoding of a [`TestInput`](super::TestInput).

mod decode;
mod encode;
mod extension;
mod file;
mod runtime;
mod seed;
#[cfg(test)]
mod tests;

pub use decode::KTestDecodeError;
pub use encode::KTestEncodeError;
pub use extension::fits_klee_replay;
pub use file::{KTest, KTestError};
pub use seed::fit_seed;
