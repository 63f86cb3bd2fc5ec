//! Tests that drive the `kleetune` executable, in one binary so that they link once.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod campaign;
mod examples;
mod experiments;
mod gaps;
mod groups;
mod interchange;
mod layout;
mod limits;
mod mutation;
mod reach;
mod release;
mod remedies;
mod replay;
mod report;
mod start;
mod studies;
mod support;
mod trial;
mod world;
