//! The states of a campaign, and why it is in them.

use derive_more::Display;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::settings::Span;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum State {
    /// It runs trials whenever a daemon hosts it.
    Running,
    /// An iteration has ended, and the next waits for the user.
    Review {
        since: Timestamp,
    },
    Paused {
        cause: PauseCause,
    },
    Finished {
        cause: FinishCause,
    },
}

#[derive(Clone, Debug, Display, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PauseCause {
    #[display("paused by the user")]
    User,
    #[display("cloned, and not yet started")]
    Cloned,
    /// The message of the error that trials could not get past.
    Error(String),
}

#[derive(Clone, Copy, Debug, Display, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FinishCause {
    #[display("stopped by the user")]
    Stopped,
    #[display("imported")]
    Imported,
    #[display("all iterations are done")]
    IterationsDone,
    #[display("its schedule has ended")]
    ScheduleEnded,
    Limit(BudgetLimit),
}

/// An entry of the budget that ends a campaign before its iterations are done.
#[derive(Clone, Copy, Debug, Display, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetLimit {
    #[display("the total time is used")]
    TotalTime,
    #[display("the CPU time is used")]
    CpuTime,
    #[display("Acc has not risen for {_0}")]
    Plateau(Span),
}

impl BudgetLimit {
    /// The flag of `kleetune budget` that raises it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::TotalTime => "--total-time",
            Self::CpuTime => "--cpu-time",
            Self::Plateau(_) => "--plateau",
        }
    }
}

/// A campaign's state without its details.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "lowercase")]
#[schema(as = CampaignState)]
pub enum StateName {
    Running,
    /// For its start, or for its next window.
    Waiting,
    Review,
    Paused,
    Finished,
}

impl State {
    pub const PAUSED_BY_USER: Self = Self::Paused {
        cause: PauseCause::User,
    };
    pub const UNSTARTED_CLONE: Self = Self::Paused {
        cause: PauseCause::Cloned,
    };
    pub const STOPPED: Self = Self::Finished {
        cause: FinishCause::Stopped,
    };

    pub fn name(&self) -> StateName {
        match self {
            Self::Running => StateName::Running,
            Self::Review { .. } => StateName::Review,
            Self::Paused { .. } => StateName::Paused,
            Self::Finished { .. } => StateName::Finished,
        }
    }

    /// The cause in words, for people. No decision rests on it.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Running | Self::Review { .. } => None,
            Self::Paused { cause } => Some(cause.to_string()),
            Self::Finished { cause } => Some(cause.to_string()),
        }
    }

    /// Whether it goes on without a command, whenever a daemon runs.
    pub fn is_active(&self) -> bool {
        matches!(self, Self::Running | Self::Review { .. })
    }
}
