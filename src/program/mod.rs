//! What the target's code is like: its bitcode, its flow and call graphs, and where tests stop in them.

mod arrival;
mod assembly;
pub mod bitcode;
mod blocks;
mod gaps;
mod graph;
mod join;
mod requirement;
mod sharing;

pub use gaps::{FlowGap, GapEntrance, GapMap};
pub use graph::ProgramGraph;
pub use requirement::Requirement;
