//! What the target's code is like: its bitcode, and its flow and call graphs.

pub mod bitcode;
