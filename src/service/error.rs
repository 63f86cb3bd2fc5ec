//! Why an operation failed, sorted by who can mend it.

use crate::campaign::CampaignError;
use crate::settings::SettingsError;
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error("{0}")]
    NotFound(String),
    /// The request, or a file that it names, is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The request is sound, but does not fit things as they are now.
    #[error("{0}")]
    Conflict(String),
    /// The machine or kleetune itself failed.
    #[error("{0}")]
    Failed(String),
}

impl From<StoreError> for ServiceError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NameTaken(_) => Self::Invalid(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<SettingsError> for ServiceError {
    fn from(error: SettingsError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<CampaignError> for ServiceError {
    fn from(error: CampaignError) -> Self {
        let message = error.to_string();
        match error {
            CampaignError::Refused(_) | CampaignError::Edit(_) | CampaignError::Toolchain(_) => {
                Self::Invalid(message)
            }
            CampaignError::Conflict(_) | CampaignError::Stuck(_) | CampaignError::Tuner(_) => {
                Self::Conflict(message)
            }
            CampaignError::Store(_) | CampaignError::Disk { .. } | CampaignError::Gone => {
                Self::Failed(message)
            }
        }
    }
}
