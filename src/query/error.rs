//! Why a question has no answer.

use std::io;
use std::path::PathBuf;

use super::groups::GroupError;
use crate::analytics::NoBranchSets;
use crate::analytics::campaign_comparison::Unit;
use crate::analytics::effects::ObjectiveUnavailable;
use crate::analytics::groups::{ClusterError, RuleError};
use crate::campaign::CampaignError;
use crate::coverage::{BranchId, MeterError, SourceLocation};
use crate::interchange::export::Unavailable;
use crate::model::reach::SearchNumber;
use crate::model::{ErrorClass, IterationNumber, TestId, TrialId};
use crate::replay::TestFileError;
use crate::settings::SettingsError;
use crate::store::{ExperimentNumber, StoreError};
use crate::threads::Panicked;

pub(super) type Result<T> = std::result::Result<T, QueryError>;

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("{} has no campaign named {name}{hint}", data_dir.display())]
    NoCampaign {
        data_dir: PathBuf,
        name: String,
        hint: String,
    },
    #[error("there is no study named {0}")]
    NoStudy(String),
    #[error("the study's stored file cannot be read: {0}")]
    StudyText(#[from] SettingsError),
    #[error("{campaign} has no iteration {number}")]
    NoIteration {
        campaign: String,
        number: IterationNumber,
    },
    #[error("{campaign} has no experiment {number}")]
    NoExperiment {
        campaign: String,
        number: ExperimentNumber,
    },
    #[error("{campaign} has no search {number}")]
    NoSearch {
        campaign: String,
        number: SearchNumber,
    },
    #[error("search {0} was given no SARIF file")]
    NoSarif(SearchNumber),
    #[error("{campaign} has no finished trial {id}")]
    NoTrial { campaign: String, id: TrialId },
    #[error("{campaign} has no test {id}")]
    NoTest { campaign: String, id: TestId },
    #[error("test {id} is in a form that only its .ktest file shows: {cause}")]
    UnreadableTest { id: TestId, cause: TestFileError },
    #[error("{campaign} has no branch in {file}")]
    NoBranchIn { campaign: String, file: String },
    #[error("{campaign} has no branch at {location}")]
    NoBranchAt {
        campaign: String,
        location: SourceLocation,
    },
    #[error("{campaign} has no gap {}; it may have closed, and `kleetune gaps {campaign}` lists those that are open", id.0)]
    NoGap { campaign: String, id: BranchId },
    #[error("gap {} has no action `{kind}`, or has had it already; it has: {}", id.0, offered.join(", "))]
    NoGapAction {
        id: BranchId,
        kind: String,
        offered: Vec<String>,
    },
    #[error(
        "the scope of {0} has changed since that gap was listed, and with it the gaps' numbers; \
         `kleetune gaps {0}` lists them anew"
    )]
    GapsRenumbered(String),
    #[error(transparent)]
    Gaps(#[from] NoGaps),
    #[error("{0} has no finished trial yet")]
    NoTrialsYet(String),
    #[error("{campaign} was imported without its Acc over {unit}")]
    NoCurve { campaign: String, unit: Unit },
    #[error("{0} was imported and has no target to replay on")]
    NoTarget(String),
    #[error("`at` must be above zero")]
    PointNotAboveZero,
    #[error("{0}; import it again with --coverage")]
    NoBranchSets(#[from] NoBranchSets),
    #[error(transparent)]
    Objective(#[from] ObjectiveUnavailable),
    #[error(transparent)]
    Export(#[from] Unavailable),
    #[error(transparent)]
    Group(#[from] GroupError),
    #[error(transparent)]
    Rule(RuleError),
    #[error(transparent)]
    Cluster(ClusterError),
    #[error("cannot read {}: {cause}", path.display())]
    UnreadableSource { path: PathBuf, cause: io::Error },
    #[error("{0}; the export has to carry the target's files, so put them back")]
    TargetFiles(io::Error),
    #[error("{0:#}")]
    Replay(anyhow::Error),
    #[error(transparent)]
    Campaign(#[from] CampaignError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Panicked(#[from] Panicked),
}

/// Why a campaign's gaps cannot be told.
#[derive(Debug, thiserror::Error)]
pub enum NoGaps {
    #[error(
        "gaps need the target's build, and {0} was imported without it; \
         run a campaign file of that name to give it one"
    )]
    Imported(String),
    #[error("gaps need the target's build: {0}")]
    Build(#[from] MeterError),
    #[error(
        "gaps need the flow graphs of the build that was measured, and {} is another build, \
         or has notes that only gcov can read",
        .0.display()
    )]
    OtherBuild(PathBuf),
}

impl QueryError {
    pub fn class(&self) -> ErrorClass {
        match self {
            Self::NoCampaign { .. }
            | Self::NoStudy(_)
            | Self::NoIteration { .. }
            | Self::NoExperiment { .. }
            | Self::NoSearch { .. }
            | Self::NoSarif(_)
            | Self::NoTrial { .. }
            | Self::NoTest { .. }
            | Self::NoGap { .. }
            | Self::NoBranchIn { .. }
            | Self::NoBranchAt { .. } => ErrorClass::NotFound,
            Self::PointNotAboveZero
            | Self::Objective(_)
            | Self::Rule(_)
            | Self::Cluster(ClusterError::Count(_)) => ErrorClass::Invalid,
            Self::NoTrialsYet(_)
            | Self::NoCurve { .. }
            | Self::NoTarget(_)
            | Self::NoGapAction { .. }
            | Self::GapsRenumbered(_)
            | Self::Gaps(_)
            | Self::UnreadableTest { .. }
            | Self::NoBranchSets(_)
            | Self::Export(_)
            | Self::TargetFiles(_)
            | Self::Cluster(_) => ErrorClass::Conflict,
            Self::UnreadableSource { .. }
            | Self::StudyText(_)
            | Self::Replay(_)
            | Self::Panicked(_) => ErrorClass::Failed,
            Self::Group(error) => error.class(),
            Self::Campaign(error) => error.class(),
            Self::Store(error) => error.class(),
        }
    }
}

impl From<RuleError> for QueryError {
    fn from(error: RuleError) -> Self {
        match error {
            RuleError::NoBranchSets(cause) => cause.into(),
            other => Self::Rule(other),
        }
    }
}

impl From<ClusterError> for QueryError {
    fn from(error: ClusterError) -> Self {
        match error {
            ClusterError::NoBranchSets(cause) => cause.into(),
            other => Self::Cluster(other),
        }
    }
}
