//! Read-only answers about campaigns, with the cache of their analyses.

mod analysis;
mod cache;
mod campaign_comparison;
mod code;
mod comparison;
mod costs;
mod diagnosis;
mod draft;
mod edit_history;
mod error;
mod events;
mod examples;
mod experiments;
mod explain;
mod export;
mod focus;
mod gaps;
mod group_reach;
pub mod groups;
mod kept_tests;
mod map;
mod population;
mod queries;
mod replay;
mod status;
mod trials;

pub use cache::Scope;
pub use campaign_comparison::CampaignComparisonRequest;
pub use code::{CodeFile, CodeLine};
pub use comparison::{GroupIdPair, GroupMatrix};
pub use draft::{DraftView, IterationSpace};
pub use edit_history::IterationRecord;
pub use error::QueryError;
pub use examples::ExampleSummary;
pub use experiments::{ExperimentReport, ExperimentVerdict, SideReport};
pub use explain::{CampaignReport, Scoring, SuggestionSet};
pub use export::{Export, ExportContent, ExportFormat};
pub use focus::FocusReach;
pub use gaps::{ExcerptLine, Gap, GapActionKind, GapList, GapResult};
pub use kept_tests::{BranchTest, BugSummary, TestSummary, TestView};
pub use queries::Queries;
pub use status::CampaignStatus;
pub use trials::{TrialSummary, TrialView};

use error::Result;
