//! The `[review]` table.

use serde::{Deserialize, Serialize};

use super::Span;

/// The `[review]` table: what happens when an iteration ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    pub mode: ReviewMode,
    /// How long to wait before going on.
    pub timeout: Option<Span>,
    pub on_timeout: Fallback,
}

/// How a campaign goes on when nobody has reviewed it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fallback {
    /// With the draft as it stands.
    #[default]
    Continue,
    /// With the well-supported suggestions added to it.
    Autopilot,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewMode {
    #[default]
    Wait,
    Continue,
    Autopilot,
}
