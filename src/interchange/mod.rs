//! Import and export: a campaign's results to and from the files that other tools use.

mod archive;
mod cell;
mod column;
mod error;
mod fit;
mod limits;
mod names;
mod number;
mod symetra;
mod text;

pub use archive::{Archive, Imported};
pub use error::ImportError;
pub use symetra::SymetraFiles;
