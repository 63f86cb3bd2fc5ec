//! Where studies stand, and what they have shown.

mod fairness;
mod report;
mod status;

pub use report::{StudyFormat, StudyMoment};
pub use status::{StudyRunStatus, StudyStatus, StudySummary};
