//! kleetune tunes KLEE's options for branch coverage, with a person in the loop.
//!
//! The library's interface is [`main`] alone; programs use the command line or the HTTP API. The
//! hidden modules are public only for this package's tests and benchmarks, and change without
//! notice. `docs/architecture.md` is their map.

#[doc(hidden)]
pub mod analytics;
mod api;
mod campaign;
mod cli;
#[doc(hidden)]
pub mod coverage;
mod doctor;
mod executor;
#[doc(hidden)]
pub mod generator;
mod history;
#[doc(hidden)]
pub mod interchange;
#[doc(hidden)]
pub mod klee;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod program;
mod query;
mod reach;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod sandbox;
mod service;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod space;
mod store;
mod threads;
#[doc(hidden)]
pub mod toolchain;
#[doc(hidden)]
pub mod tuner;

pub use cli::main;
