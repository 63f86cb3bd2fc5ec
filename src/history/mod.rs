//! Each campaign's finished runs: loaded once, shared by all readers, and dropped when idle.

mod costs;
mod finished;
mod histories;

pub use finished::{History, HistoryEntry};
pub use histories::{Histories, TrialForks};
