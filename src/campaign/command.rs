//! What users can ask of a campaign.

use std::num::NonZero;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::CampaignError;
use crate::settings::{Budget, Memory, Span};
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
    Refine {
        edits: Vec<Edit>,
        reason: Option<String>,
        revision: Option<u32>,
    },
    /// Undo one edit, or the last of the draft. One that has taken effect is reversed by new ones.
    Undo {
        edit: Option<EditId>,
        revision: Option<u32>,
    },
}

/// The entries of a budget to change.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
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
}

impl BudgetChange {
    pub(super) fn applied_to(self, budget: Budget) -> Budget {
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
