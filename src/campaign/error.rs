//! Why a campaign did not do what it was asked.

use std::io;
use std::path::{Path, PathBuf};

use super::RigError;
use crate::space::EditError;
use crate::store::StoreError;
use crate::tuner::TunerError;

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    /// The request is wrong in itself.
    #[error("{0}")]
    Refused(String),
    /// The request does not fit the campaign as it is now.
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Toolchain(#[from] RigError),
    /// Trials cannot go on until the user has had a look.
    #[error("{0}")]
    Stuck(String),
    #[error(transparent)]
    Tuner(#[from] TunerError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot use {}: {cause}", path.display())]
    Disk { path: PathBuf, cause: io::Error },
    #[error("the daemon is shutting down")]
    Gone,
}

impl CampaignError {
    pub(super) fn disk(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Disk {
            path: path.to_owned(),
            cause,
        }
    }
}
