//! Why a command changed nothing.

use std::io;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::campaign::CampaignError;
use crate::coverage::{MeterError, ScopeError};
use crate::interchange::ImportError;
use crate::interchange::examples::ExampleError;
use crate::model::{ErrorClass, ProgramNameError, TestId};
use crate::query::QueryError;
use crate::query::groups::GroupError;
use crate::reach::{GoalError, SarifError};
use crate::replay::ReplaySpecError;
use crate::settings::{NameError, SettingsError};
use crate::space::TypedEditError;
use crate::store::StoreError;

pub(super) type Result<T> = std::result::Result<T, ServiceError>;

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Name(NameError),
    #[error(transparent)]
    Import(#[from] ImportError),
    #[error(transparent)]
    Example(#[from] ExampleError),
    #[error("{campaign} has no example {id}")]
    NoExample { campaign: String, id: TestId },
    #[error("name at least one output folder")]
    NoOutputFolders,
    #[error(transparent)]
    Binary(MeterError),
    #[error(transparent)]
    Scope(ScopeError),
    #[error(transparent)]
    Target(ReplaySpecError),
    #[error(transparent)]
    ProgramName(ProgramNameError),
    #[error("cannot take {} as the source folder: {cause}", path.display())]
    SourceFolder { path: PathBuf, cause: PathFault },
    #[error("cannot back up to {}: {cause}", path.display())]
    BackupFile { path: PathBuf, cause: PathFault },
    #[error("cannot list {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: PathFault },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    /// What is wrong in a campaign file that came as a text, and so has no place to name.
    #[error("{0}")]
    CampaignText(Box<dyn std::error::Error + Send + Sync>),
    #[error("{0} is a campaign of its own; make it one of the repeats, or choose another name")]
    SeriesHidesCampaign(String),
    #[error(transparent)]
    Experiment(#[from] ExperimentRefusal),
    #[error(transparent)]
    Search(#[from] SearchRefusal),
    #[error(transparent)]
    Study(#[from] StudyRefusal),
    #[error(transparent)]
    Typed(#[from] TypedEditError),
    #[error("someone changed {0} in the meantime; repeat this")]
    ChangedMeanwhile(String),
    #[error("this action needs the example itself: {0}")]
    ExampleNeeded(String),
    #[error("cannot measure the tests: {0}")]
    Measuring(anyhow::Error),
    #[error(transparent)]
    Group(#[from] GroupError),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Campaign(#[from] CampaignError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Why an experiment would show nothing.
#[derive(Debug, thiserror::Error)]
pub enum ExperimentRefusal {
    #[error(
        "the draft of {0} is empty, so there is nothing to test; edit it with `kleetune refine {0}`, or name an example"
    )]
    NothingToTest(String),
    #[error("an experiment takes from {} to {} repeats", .0.start(), .0.end())]
    Repeats(RangeInclusive<u32>),
    #[error(
        "{0} has imported trials without branch sets, so its Acc is unknown; start the runs fresh"
    )]
    UnknownAcc(String),
}

/// Why a study does not start or change.
#[derive(Debug, thiserror::Error)]
pub enum StudyRefusal {
    #[error("{0} is the name of a campaign; choose another for the study")]
    NameOfCampaign(String),
    #[error("{0} is the name of a study; choose another for the campaign")]
    NameOfStudy(String),
    #[error(
        "the settings of {arm} on {program} have changed since its runs began, so new ones would be \
         no repeats of those; put them back, or give the arm or the study another name"
    )]
    Redefined { program: String, arm: String },
    #[error("each run is to have {asked} workers, and the cores and memory hold {room}")]
    TooFewCores { asked: u32, room: u32 },
    #[error(
        "of a study's budget, only the total time, the iterations, their trials and the memory can change"
    )]
    FixedLimit,
}

/// Why a search for lines does not begin.
#[derive(Debug, thiserror::Error)]
pub enum SearchRefusal {
    #[error("name at least one line, or a SARIF file")]
    Nothing,
    #[error("{0:?} is not a line; write it like src/grep.c:120")]
    NotALine(String),
    #[error("a search takes up to {most} lines and warnings, and this one has {count}")]
    TooMany { count: usize, most: usize },
    #[error("the depth must be from {} to {}", .0.start(), .0.end())]
    Depth(RangeInclusive<u32>),
    #[error("cannot read the SARIF file: {0}")]
    Sarif(#[from] SarifError),
    #[error(transparent)]
    Goal(#[from] GoalError),
}

/// What is wrong with a path in a request.
#[derive(Debug, thiserror::Error)]
pub enum PathFault {
    #[error("the path must be absolute")]
    Relative,
    #[error("it exists already; name a new file")]
    Exists,
    #[error("its folder does not exist")]
    NoParent,
    #[error("it is not a folder")]
    NotAFolder,
    #[error("its name is not UTF-8")]
    NotUtf8,
    #[error(transparent)]
    Unreadable(io::Error),
}

impl ServiceError {
    pub fn class(&self) -> ErrorClass {
        match self {
            Self::Settings(_)
            | Self::Name(_)
            | Self::Import(_)
            | Self::Example(_)
            | Self::NoOutputFolders
            | Self::Binary(_)
            | Self::Scope(_)
            | Self::Target(_)
            | Self::ProgramName(_)
            | Self::SourceFolder { .. }
            | Self::Folder { .. }
            | Self::CampaignText(_)
            | Self::Search(_)
            | Self::Study(_)
            | Self::Typed(_)
            | Self::BackupFile { .. } => ErrorClass::Invalid,
            Self::NoExample { .. } => ErrorClass::NotFound,
            Self::ChangedMeanwhile(_) | Self::ExampleNeeded(_) | Self::SeriesHidesCampaign(_) => {
                ErrorClass::Conflict
            }
            Self::Measuring(_) | Self::Unwritable { .. } => ErrorClass::Failed,
            Self::Experiment(refusal) => match refusal {
                ExperimentRefusal::Repeats(_) => ErrorClass::Invalid,
                ExperimentRefusal::NothingToTest(_) | ExperimentRefusal::UnknownAcc(_) => {
                    ErrorClass::Conflict
                }
            },
            Self::Group(error) => error.class(),
            Self::Query(error) => error.class(),
            Self::Campaign(error) => error.class(),
            Self::Store(error) => error.class(),
        }
    }
}
