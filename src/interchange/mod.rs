//! Import and export: a campaign's results to and from the files that other tools use.

mod archive;
mod cell;
mod column;
mod error;
mod escaped;
pub mod examples;
pub mod export;
mod exported_file;
mod fit;
mod klee;
mod limits;
mod matching;
mod names;
mod number;
mod sources;
pub mod study;
mod symetra;
mod text;
mod typed;
mod wording;

pub use archive::{Archive, Imported};
pub use error::ImportError;
pub use klee::{KleeRun, KleeRuns};
pub use matching::{BranchMatching, BranchMismatch};
pub use sources::Sources;
pub use symetra::SymetraFiles;
pub use typed::TypedInput;
