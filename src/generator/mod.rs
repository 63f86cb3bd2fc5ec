//! Generators fill a run's folder with tests, and say how they ended.
//!
//! A new one is a type that implements [`Generator`], and a variant of [`GeneratorSpec`].

mod interface;
mod interruption;
mod klee;
mod mutation;
mod outside;
mod reach;
mod recording;
mod scout;
mod spec;
mod watching;

pub use interface::{Generated, Generator, GeneratorFolders, Surroundings};
pub use interruption::{Interruption, StopRequests};
pub use mutation::{Dictionary, MutationSeed, MutationSpec, Token};
pub use outside::OutsideSpec;
pub use reach::{ReachExploring, ReachSpec, ReachWork};
pub use recording::{Recording, RecordingError, RecordingSpec};
pub use scout::Scouting;
pub use spec::GeneratorSpec;
