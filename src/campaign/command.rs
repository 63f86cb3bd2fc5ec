//! What users can ask of a campaign.

use std::num::NonZero;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::CampaignError;
use crate::model::reach::SearchNumber;
use crate::model::{MeasuredExample, TestId};
use crate::settings::{Budget, Memory, ScheduleChange, Span};
use crate::space::Edit;
use crate::store::{EditId, Setup};
use tokio::sync::oneshot;

/// `revision` is that of the draft as the sender last saw it.
#[derive(Debug)]
pub enum Command {
    /// Carry on in the stored state, as after a restart of the daemon.
    Host,
    /// Take the settings of a campaign file, and resume.
    Resubmit {
        setup: Box<Setup>,
        accept_new_klee: bool,
    },
    Pause,
    Resume,
    Stop,
    /// Delete a campaign that has ended, with all that it has stored. The task ends with it.
    Delete,
    /// Start the next iteration once the running trials have finished, or `now` without them.
    Next {
        now: bool,
        revision: Option<u32>,
    },
    ChangeBudget(BudgetChange),
    ChangeSchedule(ScheduleChange),
    AddExamples(Vec<MeasuredExample>),
    RemoveExamples(Vec<TestId>),
    /// Go on with the searches for lines that have not ended, and with nothing else.
    Search,
    StopSearch(SearchNumber),
    /// Take a source file, named as in the branch table, out of the scope.
    ExcludeFile(String),
    /// Add all of the batches to the draft, or none.
    Refine {
        batches: Vec<EditBatch>,
        revision: Option<u32>,
    },
    /// Undo one edit, or the last of the draft. One that has taken effect is reversed by new ones.
    Undo {
        edit: Option<EditId>,
        reason: Option<String>,
        revision: Option<u32>,
    },
    /// Give the reason for an edit of the draft, and for those made together with it.
    GiveReason {
        edit: EditId,
        reason: Option<String>,
        revision: Option<u32>,
    },
}

/// Edits that are made together for one reason, and undone together.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EditBatch {
    pub edits: Vec<Edit>,
    pub reason: Option<String>,
}

impl EditBatch {
    /// Puts a reason before the batch's own.
    pub fn put_first(&mut self, reason: &str) {
        self.reason = Some(match &self.reason {
            Some(own) => format!("{reason} ({own})"),
            None => reason.to_owned(),
        });
    }
}

/// The entries of a budget to change.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BudgetChange {
    pub trial_time: Option<Span>,
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub trials_per_iteration: Option<NonZero<u32>>,
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub iterations: Option<NonZero<u32>>,
    pub total_time: Option<Span>,
    pub cpu_time: Option<Span>,
    pub plateau: Option<Span>,
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub workers: Option<NonZero<u32>>,
    pub memory: Option<Memory>,
    /// The limits to do without, unless this change also sets them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lift: Vec<OptionalLimit>,
}

/// An entry that a budget can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum OptionalLimit {
    TotalTime,
    CpuTime,
    Plateau,
    Workers,
}

impl BudgetChange {
    pub fn applied_to(self, mut budget: Budget) -> Budget {
        for limit in self.lift {
            match limit {
                OptionalLimit::TotalTime => budget.total_time = None,
                OptionalLimit::CpuTime => budget.cpu_time = None,
                OptionalLimit::Plateau => budget.plateau = None,
                OptionalLimit::Workers => budget.workers = None,
            }
        }
        Budget {
            trial_time: self.trial_time.unwrap_or(budget.trial_time),
            trials_per_iteration: self
                .trials_per_iteration
                .map_or(budget.trials_per_iteration, NonZero::get),
            iterations: self.iterations.map_or(budget.iterations, NonZero::get),
            total_time: self.total_time.or(budget.total_time),
            cpu_time: self.cpu_time.or(budget.cpu_time),
            plateau: self.plateau.or(budget.plateau),
            workers: self.workers.map(NonZero::get).or(budget.workers),
            memory: self.memory.unwrap_or(budget.memory),
            ..budget
        }
    }
}

/// A command, and where the notices for its sender go.
pub(super) type CommandMessage = (Command, oneshot::Sender<Result<Vec<String>, CampaignError>>);
