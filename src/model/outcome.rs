//! Why a trial ended.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::PathLoss;

/// How KLEE's run ended. Whatever it is, the tests written until then count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outcome {
    /// It used its time and halted in order.
    Finished,
    /// It followed every path to its end before it ran out of time.
    ExploredEverything,
    /// It ran out of paths before it ran out of time, but only because it had given some up.
    LostPaths { causes: Vec<PathLoss> },
    /// KLEE or its POSIX runtime refused an option or a combination of them.
    OptionRejected { message: String },
    /// It died by a signal. `frames` are the top of its stack, innermost first.
    Crashed { signal: i32, frames: Vec<String> },
    /// It passed the cap on resident memory.
    OutOfMemory,
    /// It was still running after the deadline and the grace period.
    KilledAtDeadline,
    /// It ended in order without writing a test.
    NoTests,
    /// It gave up with an error of its own.
    Error { message: String },
    /// The trial was imported, and its source does not say.
    Unknown,
}

/// An [`Outcome`] without its details, for counting and filtering.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum OutcomeKind {
    Finished,
    ExploredEverything,
    LostPaths,
    OptionRejected,
    Crashed,
    OutOfMemory,
    KilledAtDeadline,
    NoTests,
    Error,
    Unknown,
}

impl Outcome {
    /// Whether KLEE died by a signal that comes from outside, so perhaps through no fault of its own.
    pub fn is_a_kill(&self) -> bool {
        matches!(
            self,
            Self::Crashed {
                signal: libc::SIGKILL | libc::SIGTERM,
                ..
            }
        )
    }

    /// Whether KLEE had nothing left to explore before its time was up.
    pub fn ran_out_of_paths(&self) -> bool {
        matches!(self, Self::ExploredEverything | Self::LostPaths { .. })
    }

    pub fn kind(&self) -> OutcomeKind {
        match self {
            Self::Finished => OutcomeKind::Finished,
            Self::ExploredEverything => OutcomeKind::ExploredEverything,
            Self::LostPaths { .. } => OutcomeKind::LostPaths,
            Self::OptionRejected { .. } => OutcomeKind::OptionRejected,
            Self::Crashed { .. } => OutcomeKind::Crashed,
            Self::OutOfMemory => OutcomeKind::OutOfMemory,
            Self::KilledAtDeadline => OutcomeKind::KilledAtDeadline,
            Self::NoTests => OutcomeKind::NoTests,
            Self::Error { .. } => OutcomeKind::Error,
            Self::Unknown => OutcomeKind::Unknown,
        }
    }
}

impl fmt::Display for OutcomeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Finished => "finished",
            Self::ExploredEverything => "explored everything",
            Self::LostPaths => "lost paths",
            Self::OptionRejected => "option rejected",
            Self::Crashed => "crashed",
            Self::OutOfMemory => "out of memory",
            Self::KilledAtDeadline => "killed at the deadline",
            Self::NoTests => "no tests",
            Self::Error => "error",
            Self::Unknown => "unknown",
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind())?;
        match self {
            Self::OptionRejected { message } | Self::Error { message } => write!(f, ": {message}"),
            Self::LostPaths { causes } => write!(f, " to {}", causes.iter().format(", ")),
            Self::Crashed { signal, frames } => {
                write!(f, " with signal {signal}")?;
                frames
                    .first()
                    .map_or(Ok(()), |frame| write!(f, " in {frame}"))
            }
            _ => Ok(()),
        }
    }
}
