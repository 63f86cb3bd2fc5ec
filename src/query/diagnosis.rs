//! Why a campaign covers little, where its latest trials show a cause.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Queries, Result};
use crate::history::History;
use crate::model::{DeadEnd, FinishedTrial, Outcome, ReplaySample, TrialId};
use crate::store::{CampaignId, TrialDetails};

/// The latest, so that a diagnosis goes once an edit has removed its cause.
const TRIALS_EXAMINED: usize = 8;

/// What keeps most trials from covering more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Diagnosis {
    pub cause: Hindrance,
    /// The cause in words, with a remedy where the evidence gives one.
    pub text: String,
    /// The latest trial that shows it.
    pub trial: TrialId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hindrance {
    /// No input meets the assumption that this parameter turns on.
    FalseAssumption { parameter: String },
    /// KLEE ends without writing a test.
    NoTests { outcome: Outcome },
    /// KLEE writes tests, and none of their replays leaves counters.
    FailedReplays { replay: ReplaySample },
    /// KLEE ends early, having met this.
    DeadEnd { dead_end: DeadEnd },
    /// No symbolic input changes what the target does.
    OnePath { replay: ReplaySample },
}

impl Queries {
    pub(super) async fn diagnosis(
        &self,
        campaign: CampaignId,
        history: &History,
    ) -> Result<Option<Diagnosis>> {
        let latest = history.in_finishing_order().rev().take(TRIALS_EXAMINED);
        let examined = latest.len();
        let suspects = latest.filter(|it| it.failed() || it.outcome != Outcome::Finished);
        let suspects: Vec<_> = suspects.collect();
        let (acc, total) = (history.tally.acc().unwrap_or(0), history.branches.len());
        if 2 * suspects.len() <= examined || acc as usize >= total {
            return Ok(None);
        }
        let mut shown = Vec::new();
        for trial in suspects {
            if let Some(details) = self.store().trial_details(campaign, trial.id).await? {
                shown.push((trial.id, Hindrance::all_of(trial, details)));
            }
        }
        let is_little = 2 * acc as usize <= total;
        let holds = |cause: &Hindrance| {
            let shows = |causes: &[Hindrance]| causes.iter().any(|other| cause.is_like(other));
            let count = shown.iter().filter(|(_, causes)| shows(causes)).count();
            match cause {
                // Many a configuration has one path, as when the target turns its options down.
                Hindrance::OnePath { .. } => is_little && count == examined,
                _ => 2 * count > examined,
            }
        };
        Ok(shown.iter().find_map(|(trial, causes)| {
            let cause = causes.iter().find(|cause| holds(cause))?;
            Some(Diagnosis {
                cause: cause.clone(),
                text: cause.to_string(),
                trial: *trial,
            })
        }))
    }
}

impl Hindrance {
    /// What a trial shows that failed or ended early, the most telling first.
    fn all_of(trial: &FinishedTrial, details: TrialDetails) -> Vec<Self> {
        let stats = details.stats.unwrap_or_default();
        let assumptions = stats.costs.into_iter().flat_map(|costs| costs.assumptions);
        let dead_ends = stats.dead_ends.into_iter();
        let mut causes: Vec<_> = assumptions
            // A seeded trial may have tried no input but its seed.
            .filter(|(_, check)| !check.held && trial.seed.is_none())
            .map(|(parameter, _)| Self::FalseAssumption { parameter })
            .chain(dead_ends.map(|dead_end| Self::DeadEnd { dead_end }))
            .collect();
        let tests = details.replays.tests;
        match details.first_replay {
            None if tests == 0 => causes.push(Self::NoTests {
                outcome: trial.outcome.clone(),
            }),
            Some(replay) if details.replays.left_no_counters() => {
                causes.insert(0, Self::FailedReplays { replay });
            }
            Some(replay) if tests == 1 && trial.outcome == Outcome::ExploredEverything => {
                causes.push(Self::OnePath { replay });
            }
            _ => {}
        }
        causes
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::DeadEnd { dead_end: one }, Self::DeadEnd { dead_end: other }) => {
                one.cause == other.cause
            }
            (Self::NoTests { outcome: one }, Self::NoTests { outcome: other }) => {
                one.kind() == other.kind()
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Display for Hindrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FalseAssumption { parameter } => write!(
                f,
                "No input of these trials meets the assumption {parameter}, so every path ends at \
                 the start of main. Undo it, or give the target inputs that can meet it."
            ),
            Self::NoTests { outcome } => write!(f, "KLEE ends without writing a test ({outcome})."),
            Self::FailedReplays { replay } => write!(
                f,
                "KLEE writes tests, but their replays leave no coverage counters. The binary {replay}."
            ),
            Self::DeadEnd { dead_end } => dead_end.fmt(f),
            Self::OnePath { replay } => write!(
                f,
                "KLEE finds one path only: the target ends before any symbolic input matters. It \
                 {replay}. If it needs arguments, files, variables or another name, set `args`, \
                 `files`, `env` or `name` under [target]. If it needs more symbolic arguments, \
                 give [space.parameters.sym-arg] `values` and a higher `repeat`."
            ),
        }
    }
}
