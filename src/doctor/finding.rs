//! What a check found.

use serde::Serialize;
use utoipa::ToSchema;

use crate::toolchain::WorkingEngine;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DoctorFinding {
    pub subject: &'static str,
    pub verdict: Severity,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, derive_more::Display)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    Note,
    Problem,
}

impl DoctorFinding {
    /// Says which build it is about, if the campaign file names them.
    pub(super) fn of(mut self, engine: &WorkingEngine) -> Self {
        if let Some(name) = &engine.name {
            self.message = format!("{name}: {}", self.message);
        }
        self
    }
}

impl Severity {
    pub(super) fn on(self, subject: &'static str, message: impl ToString) -> DoctorFinding {
        DoctorFinding {
            subject,
            verdict: self,
            message: message.to_string(),
        }
    }
}
