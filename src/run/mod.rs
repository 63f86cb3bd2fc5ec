//! The process of one run: it reads a spec, has a generator write tests, measures them, and
//! publishes the result.

mod confirm;
mod folder;
mod machine;
pub mod measure;
mod process;
mod spec;
mod timeline;

pub use folder::{RUN_VERB, RunFolder};
pub use machine::host_name;
pub use process::carry_out;
pub use spec::RunSpec;
