//! What is known of KLEE: its options, its versions, its command line, its log and its output.

mod arguments;
mod assumptions;
mod backtrace;
mod costs;
mod ending;
mod istats;
mod linking;
mod log;
mod losses;
pub(crate) mod module;
mod options;
pub(crate) mod output;
pub(crate) mod reach;
pub(crate) mod reports;
mod solver;
mod sources;
mod spec;
pub(crate) mod stats;
mod version;
pub(crate) mod window;

pub use arguments::KleeArguments;
pub use ending::MachineFault;
pub(crate) use ending::{KleeEnding, KleeExit, KleeStart};
pub(crate) use linking::{LinkFailure, missing_cxx_functions};
pub(crate) use log::{KleeLog, LogSigns};
pub(crate) use losses::outcome_without_halt;
pub(crate) use module::ModuleIngredient;
pub use module::SharedModules;
pub use options::{KleeOption, KleeOptions, OptionKind};
pub use spec::KleeSpec;
pub use version::KleeBuild;
pub(crate) use version::{major, version_after};
