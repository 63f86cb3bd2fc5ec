//! Studies: taking their files, steering them, and starting their runs in turn.

mod conductor;
mod control;
mod submit;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::query::StudyStatus;

/// A study after a command.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StudyReply {
    #[serde(flatten)]
    pub status: StudyStatus,
    /// What the sender of the command should know.
    pub messages: Vec<String>,
}
