//! kleetune tunes KLEE's options for branch coverage, with a person in the loop.
//!
//! `docs/architecture.md` is the map of the modules.

pub mod analytics;
pub mod api;
pub mod campaign;
pub mod cli;
pub mod coverage;
pub mod executor;
pub mod interchange;
pub mod service;
pub mod settings;
pub mod space;
pub mod store;
pub mod toolchain;
pub mod trial;
pub mod tuner;
