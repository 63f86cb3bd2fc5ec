//! Why a campaign did not do what it was asked, or cannot go on.

use std::io;
use std::path::{Path, PathBuf};

use super::ToolchainError;
use super::fingerprint::Discontinuity;
use super::subject::RunSubject;
use crate::coverage::{LineTableError, NoBranchError};
use crate::model::{ErrorClass, Outcome, TrialId};
use crate::settings::ScheduleError;
use crate::space::{Edit, EditError, EditRefusal};
use crate::store::{BudgetLimit, EditId, StoreError};
use crate::toolchain::{OptionMismatch, RemedyError};
use crate::tuner::TunerError;

pub(super) type Result<T = ()> = std::result::Result<T, CampaignError>;

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Draft(#[from] DraftError),
    #[error("someone else changed the draft in the meantime; look at it again, then repeat this")]
    DraftChanged,
    #[error(
        "{campaign} began with other settings in {place}, and its trials would not be comparable; \
         put them back, or give the campaign another name"
    )]
    SettingsChanged {
        campaign: String,
        place: &'static str,
    },
    #[error("{0} has finished")]
    Finished(String),
    #[error("{0} has not ended; `kleetune stop {0}` first")]
    NotEnded(String),
    #[error("{0} has imported trials without branch sets, so its scope cannot change")]
    FixedScope(String),
    #[error(
        "{0} was imported and has no target; to continue it, `run` a campaign file with its name"
    )]
    NoTarget(String),
    #[error("{limit}; raise the limit with `kleetune budget {campaign} {}`", limit.flag())]
    LimitReached {
        campaign: String,
        limit: BudgetLimit,
    },
    #[error("its schedule has ended; move its stop with `kleetune schedule`, or in its file")]
    ScheduleEnded,
    #[error(transparent)]
    Schedule(#[from] ScheduleError),
    #[error(transparent)]
    Toolchain(#[from] ToolchainError),
    #[error(transparent)]
    Lines(#[from] LineTableError),
    #[error(transparent)]
    Discontinuity(#[from] Discontinuity),
    #[error(transparent)]
    Obstacle(#[from] Obstacle),

    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot use {}: {cause}", path.display())]
    Disk { path: PathBuf, cause: io::Error },
    #[error("the daemon is shutting down")]
    TaskEnded,
}

/// Why a change of the draft is refused.
#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    #[error("the request has no edit")]
    NoEdits,
    #[error("the draft is empty")]
    Empty,
    #[error("there is no edit {0}")]
    NoSuchEdit(EditId),
    #[error("the draft has no edit {0}")]
    NotInDraft(EditId),
    #[error("edit {later} ({later_edit}) has since replaced edit {edit}; make a new edit instead")]
    Replaced {
        edit: EditId,
        later: EditId,
        later_edit: Box<Edit>,
    },
    #[error("a later edit rests on edit {edit}, so undo that first: {cause}")]
    StillNeeded { edit: EditId, cause: EditError },
    #[error(transparent)]
    Irreversible(EditRefusal),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Focus(#[from] NoBranchError),
    #[error(transparent)]
    Remedy(RemedyError),
    #[error("the engine {engine} does not work: {cause}")]
    BrokenEngine { engine: String, cause: String },
    #[error("{}", .0.message)]
    UnknownToKlee(OptionMismatch),
}

/// Why trials cannot go on until the user has had a look.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("{}; take it out with `kleetune refine`, then start the next iteration", .0.message)]
    UnknownToKlee(OptionMismatch),
    #[error(
        "{0}\nMend that and `resume`, or turn the remedy off with `kleetune refine` and start the next iteration."
    )]
    Remedy(RemedyError),
    #[error("{} changed while the campaign ran; `resume` goes on if it is still the same build", .0.display())]
    FileChanged(PathBuf),
    #[error(transparent)]
    Tuner(#[from] TunerError),
    #[error("{run} was interrupted {times} times in a row: {reason}")]
    Interrupted {
        run: RunSubject,
        times: u32,
        reason: String,
    },
    #[error(
        "the first {count} trials all covered nothing ({outcome}); see trial {first} with `kleetune trials`, \
         then `refine` and `next`, or `resume` to go on regardless"
    )]
    FirstTrialsFailed {
        count: usize,
        outcome: Outcome,
        first: TrialId,
    },
    #[error(
        "trial {trial} covered branches before, and repeating it now covers none ({symptom}); \
         mend KLEE or the target, then `resume` runs the last {retracted} failed trials again"
    )]
    Broken {
        trial: TrialId,
        symptom: String,
        retracted: usize,
    },
    #[error("its latest trials covered nothing, and neither does one that should ({symptom})")]
    EngineFails { symptom: String },
    #[error("{times} of its runs in a row were interrupted: {reason}")]
    ReachInterrupted { times: u32, reason: String },
    #[error(transparent)]
    NoReachModule(#[from] UnmadeModule),
    #[error("{reason}")]
    JobBlocked { reason: String },
    #[error("cannot find its jobs again: {0}")]
    JobsLost(io::Error),
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot prune the bitcode: {0}")]
pub struct UnmadeModule(pub String);

impl CampaignError {
    pub fn class(&self) -> ErrorClass {
        match self {
            Self::Draft(_)
            | Self::SettingsChanged { .. }
            | Self::Schedule(_)
            | Self::Toolchain(_)
            | Self::Lines(_)
            | Self::Discontinuity(_) => ErrorClass::Invalid,
            Self::DraftChanged
            | Self::Finished(_)
            | Self::NotEnded(_)
            | Self::FixedScope(_)
            | Self::NoTarget(_)
            | Self::LimitReached { .. }
            | Self::ScheduleEnded
            | Self::Obstacle(_) => ErrorClass::Conflict,
            Self::Store(error) => error.class(),
            Self::Disk { .. } | Self::TaskEnded => ErrorClass::Failed,
        }
    }

    pub(super) fn disk(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Disk {
            path: path.to_owned(),
            cause,
        }
    }
}

impl From<EditError> for CampaignError {
    fn from(error: EditError) -> Self {
        Self::Draft(error.into())
    }
}
