//! One campaign's orchestrator: iterations, budget and review.
//!
//! One task owns a campaign's state, and everything else sends it messages through [`Tasks`].

mod autopilot;
mod command;
mod draft;
mod error;
mod fingerprint;
mod gains;
mod handle;
mod host;
mod limits;
mod live;
mod machine;
mod notify;
mod orchestrator;
mod reach_target;
mod reacher;
mod remedied;
mod runner;
mod subject;
mod tasks;
mod toolchain;
mod workers;

pub use command::{BudgetChange, Command, EditBatch, OptionalLimit};
pub use draft::Draft;
pub use error::CampaignError;
pub use fingerprint::changed_file;
pub use host::Host;
pub use limits::Hold;
pub use live::{Live, RunningMutation, RunningTrial};
pub use reach_target::ReachTarget;
pub use remedied::RemediedCopies;
pub use runner::checked_toolchain;
pub use tasks::Tasks;
pub use toolchain::{Toolchain, ToolchainError};
pub use workers::{Claim, Workers};
