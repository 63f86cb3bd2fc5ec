//! The target's code: its bitcode, its flow and call graphs, where tests stop in them, and changed copies of it.

mod approach;
mod arrival;
mod assembly;
pub mod bitcode;
mod blocks;
mod gaps;
mod graph;
mod join;
mod printing;
pub mod reach;
pub mod remedies;
mod requirement;
mod sharing;
mod text;

pub use approach::{Approach, ReversedGraph};
pub use gaps::{FlowGap, GapEntrance, GapMap};
pub use graph::ProgramGraph;
pub use requirement::Requirement;
