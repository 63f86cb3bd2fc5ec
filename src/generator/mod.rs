//! Generators fill a run with tests.

mod interruption;
pub mod klee;
pub mod recording;

pub use interruption::{Interruption, StopRequests};
