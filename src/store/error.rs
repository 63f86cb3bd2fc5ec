//! Why the store did not read or write.

use std::io;
use std::path::PathBuf;

use crate::model::ErrorClass;

pub(super) type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the database {}: {cause}", path.display())]
    Open { path: PathBuf, cause: sqlx::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Copy { path: PathBuf, cause: io::Error },
    #[error("the database {} was written by a newer kleetune; upgrade to open it", .0.display())]
    Newer(PathBuf),
    #[error("the daemon that uses {} is of an older kleetune; restart it with this one", .0.display())]
    OlderDaemon(PathBuf),
    #[error("a campaign named {0} exists already")]
    NameTaken(String),
    #[error("the campaign has been deleted")]
    CampaignDeleted,
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
}

impl StoreError {
    pub fn class(&self) -> ErrorClass {
        match self {
            Self::NameTaken(_) => ErrorClass::Invalid,
            Self::CampaignDeleted => ErrorClass::NotFound,
            Self::OlderDaemon(_) => ErrorClass::Conflict,
            Self::Open { .. } | Self::Copy { .. } | Self::Newer(_) | Self::Database(_) => {
                ErrorClass::Failed
            }
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}
