//! Gaps as the API gives them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::gaps::GapCause;
use crate::coverage::{BranchId, BranchTable, ScopeSummary};
use crate::model::TestId;
use crate::space::Edit;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GapList {
    /// The largest first.
    pub gaps: Vec<Gap>,
    /// A few that are not among those, but lead to more code together with a few others.
    pub shared: Vec<Gap>,
    /// How many there are, listed or not.
    pub total: u32,
    /// The branches that no test takes.
    pub uncovered: u32,
    /// Those of them that are a gap's own, or lie behind one alone.
    pub attributed: u32,
    /// Null if every file counts.
    #[schema(required)]
    pub scope: Option<ScopeSummary>,
    /// Why the counts are too low, if they are.
    #[schema(required)]
    pub notice: Option<String>,
    /// Every action taken, also on gaps that have closed since. The latest is first.
    pub results: Vec<GapResult>,
}

/// A way that tests arrive at and never take.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Gap {
    /// It lasts until the gap closes or the scope changes.
    pub id: BranchId,
    /// It changes with the scope, as the ids do. An action that sends it cannot reach another gap.
    pub numbering: u32,
    pub file: String,
    pub line: u32,
    pub function: String,
    /// `FILE:LINE`, without the folders that all sources share.
    pub place: String,
    /// The uncovered branches that cannot be reached without it. Its own are not among them.
    pub behind: u32,
    /// Further ones that only it and up to three other gaps lead to.
    pub shared: u32,
    /// All uncovered branches that it leads to, whether or not other gaps do too.
    pub beyond: u32,
    /// The text of its line. Null if the source cannot be read.
    #[schema(required)]
    pub condition: Option<String>,
    pub source: Vec<ExcerptLine>,
    /// Null if that code has no line.
    #[schema(required)]
    pub destination: Option<GapDestination>,
    /// The nearest test. Null if the campaign was imported without its tests.
    #[schema(required)]
    pub test: Option<TestId>,
    /// Lines for bash that make that test's files and run it.
    #[schema(required)]
    pub command: Option<String>,
    /// Null where there is no evidence.
    #[schema(required)]
    pub cause: Option<GapCause>,
    /// The most promising first.
    pub actions: Vec<GapAction>,
    /// Of the actions taken on it.
    pub results: Vec<GapResult>,
}

/// A scope only ever narrows, so no two of a campaign's tables have the same length.
pub(super) fn numbering_of(table: &BranchTable) -> u32 {
    table.len() as u32
}

/// Where no test has gone.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GapDestination {
    pub file: String,
    pub line: u32,
    pub place: String,
    /// The function that a call through a pointer never goes to. Null for a branch.
    #[schema(required)]
    pub callee: Option<String>,
    pub source: Vec<ExcerptLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExcerptLine {
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GapAction {
    pub kind: GapActionKind,
    /// What it does, in a few words.
    pub label: String,
    /// What it adds to the draft.
    pub edits: Vec<Edit>,
    /// It takes the action. An example's has to be completed.
    pub command: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "snake_case")]
pub enum GapActionKind {
    Example,
    Focus,
    Enlarge,
    Option,
    Model,
    Reach,
    Exclude,
}

/// An action that was taken, and what has been covered since.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GapResult {
    pub place: String,
    pub function: String,
    pub action: String,
    #[schema(value_type = String, format = DateTime)]
    pub made_at: Timestamp,
    /// The gap's own branches and those that lay behind it.
    pub branches: u32,
    /// Those of them that are covered now.
    pub gained: u32,
}
