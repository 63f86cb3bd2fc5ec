//! The ways in which KLEE's own account shows a trial going wrong, and what can cause each.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::failures::{RangeEnd, Suspect};
use crate::model::{FinishedTrial, Outcome, PathLoss, TrialAccount};
use crate::space::{Condition, Value};

/// A phase is slow if it takes half of its trial, and this many times as long as in a quick trial.
const SLOWNESS: f64 = 3.0;
const SOLVER_BOUND: f64 = 0.9;

/// Something that went wrong in a trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Symptom {
    /// It covered nothing, and ended so.
    Failed { outcome: Outcome },
    /// KLEE crashed, though it may have written tests first.
    Crashed {
        /// The innermost.
        #[schema(required)]
        function: Option<String>,
    },
    /// It ended early, having lost paths to this.
    RanOutOfPaths { cause: PathLoss },
    /// Starting took most of its time.
    SlowStart,
    /// Halting did.
    SlowHalt,
    /// The solver took nine tenths of its time or more.
    SolverBound,
    /// It lost paths to solver time-outs.
    Timeouts,
    /// KLEE made symbolic values concrete.
    Concretized,
}

/// The seconds that a quick trial of the campaign takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct QuickTimes {
    startup: f64,
    halting: f64,
}

impl QuickTimes {
    pub fn of(accounts: &[&TrialAccount]) -> Self {
        let lower_quartile = |phase: fn(&TrialAccount) -> f64| {
            let explored = accounts.iter().filter(|it| it.times.exploring > 0.0);
            let seconds = explored.map(|it| phase(it)).sorted_by(f64::total_cmp);
            let quarter = seconds.len() / 4;
            seconds.into_iter().nth(quarter).unwrap_or(f64::INFINITY)
        };
        Self {
            startup: lower_quartile(|it| it.times.startup),
            halting: lower_quartile(|it| it.times.halting),
        }
    }
}

impl Symptom {
    pub(super) fn all_of(
        trial: &FinishedTrial,
        account: Option<&TrialAccount>,
        quick: QuickTimes,
    ) -> Vec<Self> {
        let mut symptoms = Vec::new();
        match &trial.outcome {
            Outcome::LostPaths { causes } => {
                symptoms.extend(causes.iter().map(|&cause| Self::RanOutOfPaths { cause }));
            }
            Outcome::Finished | Outcome::ExploredEverything | Outcome::Unknown => {}
            outcome if trial.failed() => symptoms.push(Self::Failed {
                outcome: outcome.clone(),
            }),
            _ => {}
        }
        if let Outcome::Crashed { frames, .. } = &trial.outcome {
            symptoms.push(Self::Crashed {
                function: frames.first().cloned(),
            });
        }
        if let Some(TrialAccount {
            times,
            solver_share,
            cost,
            ..
        }) = account
        {
            let is_slow = |seconds: f64, quick: f64| {
                2.0 * seconds > times.total() && seconds > SLOWNESS * quick
            };
            let is_bound = solver_share.is_some_and(|share| share >= SOLVER_BOUND);
            symptoms.extend(is_slow(times.startup, quick.startup).then_some(Self::SlowStart));
            symptoms.extend(is_slow(times.halting, quick.halting).then_some(Self::SlowHalt));
            symptoms.extend(is_bound.then_some(Self::SolverBound));
            symptoms.extend((cost.timeouts > 0).then_some(Self::Timeouts));
            symptoms.extend((cost.concretized > 0).then_some(Self::Concretized));
        }
        symptoms
    }

    /// Whether two trials went wrong in one way. Crashes are told apart by their innermost frame.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let crash = |symptom: &Self| match symptom {
            Self::Failed {
                outcome: Outcome::Crashed { signal, frames },
            } => Some((*signal, frames.first().cloned())),
            _ => None,
        };
        self == other || crash(self).is_some_and(|place| crash(other) == Some(place))
    }

    /// Whether KLEE itself says that the option is to blame.
    pub(super) fn names(&self, option: &str) -> bool {
        match self {
            Self::Failed {
                outcome: Outcome::OptionRejected { message } | Outcome::Error { message },
            } => message
                .split(|letter: char| !letter.is_alphanumeric() && letter != '-')
                .any(|word| word.trim_start_matches('-') == option),
            Self::Timeouts => option == "max-solver-time",
            Self::Concretized => option == "max-sym-array-size",
            Self::RanOutOfPaths { cause } => match cause {
                PathLoss::MaxForks => option == "max-forks",
                PathLoss::MaxDepth => option == "max-depth",
                PathLoss::MaxMemory => option == "max-memory",
                PathLoss::MaxStackFrames => option == "max-stack-frames",
                PathLoss::MaxStaticPct => option.starts_with("max-static-"),
                PathLoss::OnlyReplaySeeds => option == "only-replay-seeds",
                PathLoss::SolverTimeouts => option == "max-solver-time",
                PathLoss::ConcretizedValues => option == "max-sym-array-size",
                PathLoss::FailedExternalCalls => option == "external-calls",
                PathLoss::UnsupportedCode | PathLoss::UnfitSeed | PathLoss::ForkingDisabled => {
                    false
                }
            },
            _ => false,
        }
    }

    /// Whether the condition could bring this about, by what is known of KLEE. The fewer the
    /// suspects, the fewer trials it takes to convict one.
    pub(super) fn may_come_from(&self, suspect: &Suspect) -> bool {
        let option = suspect.column.parameter.name.as_str();
        let is = |options: &[&str], flag: bool| {
            options.contains(&option) && suspect.condition == Condition::Is(flag.into())
        };
        let is_set = suspect.condition != Condition::Is(Value::Unset);
        let slows_start =
            is(&["optimize", "kdalloc", "verify-each"], true) || is(&["disable-verify"], false);
        let caches = [
            "use-independent-solver",
            "use-cex-cache",
            "use-branch-cache",
        ];
        let slows_solver = is(&caches, false)
            || (option == "max-solver-time" && suspect.end != Some(RangeEnd::Low));
        let slows_halt = slows_solver || is(&["readable-posix-inputs"], true);
        // KLEE's crashes come from switches, alone or in pairs.
        let is_switch = !suspect.column.parameter.kind.is_numeric();
        match self {
            Self::Crashed { .. } => is_switch,
            Self::Failed { outcome } => match outcome {
                Outcome::KilledAtDeadline => slows_start || slows_halt || is(&["watchdog"], true),
                Outcome::Crashed { .. } => is_switch,
                _ => self.names(option),
            },
            Self::RanOutOfPaths { .. } | Self::Timeouts | Self::Concretized => {
                self.names(option) && is_set && suspect.end != Some(RangeEnd::High)
            }
            Self::SlowStart => slows_start,
            Self::SlowHalt => slows_halt,
            Self::SolverBound => slows_solver,
        }
    }
}

/// What trials did, as the rest of a sentence.
impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed { outcome } => write!(f, "covered nothing ({outcome})"),
            Self::RanOutOfPaths { cause } => write!(f, "ended early after losing paths to {cause}"),
            Self::Crashed {
                function: Some(name),
            } => write!(f, "crashed KLEE in {name}"),
            Self::Crashed { function: None } => f.write_str("crashed KLEE"),
            Self::Timeouts => f.write_str("lost paths to solver time-outs"),
            Self::Concretized => f.write_str("had symbolic values made concrete"),
            Self::SlowStart => f.write_str("spent most of their time starting"),
            Self::SlowHalt => f.write_str("spent most of their time halting"),
            Self::SolverBound => f.write_str("spent nine tenths of their time in the solver"),
        }
    }
}
