//! A study's report in the formats of a paper.

mod chart;
mod markup;
mod records;
mod tables;

pub use chart::svg;
pub use markup::{latex, markdown};
pub use records::{archive, csv};
pub use tables::{StudyTable, tables};
