//! What users can ask of a campaign.

use std::num::NonZero;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::orchestrator::Orchestrator;
use super::toolchain::check_continuity;
use super::{CampaignError, Draft, RigError, unblock};
use crate::settings::{Budget, Memory, Span};
use crate::space::{Edit, Space};
use crate::store::{Author, EditId, Setup, State};
use crate::toolchain::Klee;
use crate::tuner::{TunerKind, can_continue};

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
    fn applied_to(self, budget: Budget) -> Budget {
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

type Notices = Result<Vec<String>, CampaignError>;

impl Orchestrator {
    pub(super) async fn obey(&mut self, command: Command) -> Notices {
        match command {
            Command::Refine {
                edits,
                reason,
                revision,
            } => return self.refine(&edits, reason.as_deref(), revision).await,
            Command::Undo { edit, revision } => return self.undo(edit, revision).await,
            Command::Host => self.take_over().await?,
            Command::Resubmit {
                setup,
                accept_new_klee,
            } => self.resubmit(*setup, accept_new_klee).await?,
            Command::Pause => self.pause().await?,
            Command::Resume => self.resume().await?,
            Command::Stop => self.stop().await?,
            Command::Next { now, revision } => self.next(now, revision).await?,
            Command::ChangeBudget(change) => self.change_budget(change).await?,
        }
        Ok(Vec::new())
    }

    async fn pause(&mut self) -> Result<(), CampaignError> {
        match self.campaign.state {
            State::Paused { .. } => Ok(()),
            State::Finished { .. } => Err(CampaignError::Conflict(format!(
                "{} has finished",
                self.campaign.name
            ))),
            State::Running | State::Review { .. } => {
                self.enter(State::Paused {
                    reason: Self::PAUSED.to_owned(),
                })
                .await
            }
        }
    }

    async fn stop(&mut self) -> Result<(), CampaignError> {
        match self.campaign.state {
            State::Finished { .. } => Ok(()),
            _ => {
                self.enter(State::Finished {
                    reason: Self::STOPPED.to_owned(),
                })
                .await
            }
        }
    }

    /// A campaign with nothing left to do finishes again, or goes back to its review.
    async fn resume(&mut self) -> Result<(), CampaignError> {
        self.setup()?;
        if matches!(
            self.campaign.state,
            State::Paused { .. } | State::Finished { .. }
        ) {
            self.enter(State::Running).await?;
        }
        self.take_over().await
    }

    async fn resubmit(
        &mut self,
        mut new: Setup,
        accept_new_klee: bool,
    ) -> Result<(), CampaignError> {
        let old = self.setup()?.clone();
        match check_continuity(&old.fingerprint, &new.fingerprint, &new.settings) {
            Err(RigError::NewKlee { .. }) if accept_new_klee => {}
            other => other?,
        }
        let (was, is) = (&old.settings, &new.settings);
        let changed = [
            ("[tuner]", !can_continue(&was.tuner, &is.tuner)),
            (
                "the target's args or env",
                (&was.target.args, &was.target.env) != (&is.target.args, &is.target.env),
            ),
        ];
        if let Some((what, _)) = changed.iter().find(|(_, changed)| *changed) {
            return Err(CampaignError::Refused(format!(
                "{} began with other settings in {what}, and its trials would not be comparable; \
                 put them back, or give the campaign another name",
                self.campaign.name
            )));
        }
        new.settings.budget = was.budget.following(&old.file_budget, &new.file_budget);
        if new != old {
            let only_budget = Setup {
                file_budget: old.file_budget,
                ..with_budget(&new, was.budget)
            } == old;
            if !only_budget {
                self.halt_trials().await;
            }
            self.store_setup(new).await?;
        }
        self.resume().await
    }

    async fn change_budget(&mut self, change: BudgetChange) -> Result<(), CampaignError> {
        let setup = self.setup()?;
        self.store_setup(with_budget(setup, change.applied_to(setup.settings.budget)))
            .await?;
        self.take_over().await
    }

    /// A larger budget may reopen an iteration that was complete, or a campaign that was.
    async fn store_setup(&mut self, setup: Setup) -> Result<(), CampaignError> {
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.set_setup(&setup).await?;
        writer.commit().await?;
        let ends = |Setup { settings, .. }: &Setup| {
            let budget = settings.budget;
            let counts = (budget.iterations, budget.trials_per_iteration);
            let times = (budget.total_time, budget.cpu_time, budget.plateau);
            (counts, times, settings.review, settings.schedule.clone())
        };
        let ends_as_before = self.campaign.setup.as_ref().map(ends) == Some(ends(&setup));
        self.campaign.setup = Some(setup);
        match &self.campaign.state {
            // Entering a review again would move its deadline and call the hooks.
            _ if ends_as_before => Ok(()),
            State::Finished { reason } if reason == Self::STOPPED => Ok(()),
            State::Finished { .. } | State::Review { .. } => self.enter(State::Running).await,
            State::Running | State::Paused { .. } => Ok(()),
        }
    }

    async fn next(&mut self, now: bool, revision: Option<u32>) -> Result<(), CampaignError> {
        self.draft().await?.seen_at(revision)?;
        self.recount().await?;
        if let Some((reason, flag)) = self.limit_reached()? {
            let name = &self.campaign.name;
            return Err(CampaignError::Conflict(format!(
                "{reason}; raise the limit with `kleetune budget {name} {flag}`"
            )));
        }
        if self.is_past_its_stop()? {
            let words = "its schedule has ended; move `stop` in its file, and submit that again";
            return Err(CampaignError::Conflict(words.to_owned()));
        }
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.cut_iteration_short(self.iteration.number).await?;
        writer.commit().await?;
        self.iteration.cut_short = true;
        if now {
            self.halt_trials().await;
        }
        if self.campaign.state != State::Running {
            self.enter(State::Running).await?;
        }
        self.take_over().await
    }

    async fn refine(&self, edits: &[Edit], reason: Option<&str>, revision: Option<u32>) -> Notices {
        if edits.is_empty() {
            return Err(CampaignError::Refused("the request has no edit".to_owned()));
        }
        let draft = self.draft().await?.seen_at(revision)?;
        let refined = draft.space_with(edits)?;
        if edits.iter().any(|edit| matches!(edit, Edit::Focus { .. })) {
            let branches = self.host.store.branches(self.campaign.id).await?;
            let mut places = refined.focus.iter();
            places
                .try_for_each(|place| branches.check_place(place))
                .map_err(|error| CampaignError::Refused(error.to_string()))?;
        }
        let names_something_new = |edit: &Edit| {
            matches!(
                edit,
                Edit::Add { .. }
                    | Edit::AddParameter { .. }
                    | Edit::Fix { .. }
                    | Edit::Include { .. }
            )
        };
        if edits.iter().any(names_something_new) {
            self.check_against_klee(&draft.space_with(&[])?, &refined)
                .await?;
        }
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        writer
            .add_edits(draft.iteration(), edits, reason, Author::User)
            .await?;
        writer.commit().await?;
        let mut notices = draft.overridden_by(edits);
        let tuner = self
            .campaign
            .setup
            .as_ref()
            .map(|setup| TunerKind::of(&setup.settings.tuner));
        if let Some(tuner) = tuner.filter(|tuner| !tuner.heeds_focus())
            && edits.iter().any(|edit| matches!(edit, Edit::Focus { .. }))
        {
            notices.push(format!(
                "the tuner {tuner} takes no notice of a focus, but `status` reports on it"
            ));
        }
        Ok(notices)
    }

    /// Refuses only what the edits bring in, so that a space can be mended step by step.
    async fn check_against_klee(&self, before: &Space, after: &Space) -> Result<(), CampaignError> {
        let Some(setup) = &self.campaign.setup else {
            return Ok(());
        };
        let engine = setup.settings.engine.clone();
        let klee = unblock(move || Klee::of(&engine))
            .await
            .map_err(RigError::from)?;
        let known = klee.mismatches(before);
        match klee
            .mismatches(after)
            .into_iter()
            .find(|mismatch| !known.contains(mismatch))
        {
            Some(mismatch) => Err(CampaignError::Refused(mismatch.message)),
            None => Ok(()),
        }
    }

    async fn undo(&self, edit: Option<EditId>, revision: Option<u32>) -> Notices {
        let draft = self.draft().await?.seen_at(revision)?;
        if let Some(id) = edit
            && let Some(reversal) = draft
                .reversal_of(&self.host.store, self.campaign.id, id)
                .await?
        {
            let reason = format!("undoes edit {id}");
            self.refine(&reversal, Some(&reason), Some(draft.revision))
                .await?;
            return Ok(vec![format!(
                "edit {id} has taken effect, so the draft now reverses it"
            )]);
        }
        let batch = draft.batch_to_undo(edit)?;
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        writer.undo_batch(batch[0].batch).await?;
        writer.commit().await?;
        Ok(batch
            .iter()
            .map(|undone| format!("undid edit {}: {}", undone.id, undone.edit))
            .collect())
    }

    pub(super) async fn draft(&self) -> Result<Draft, CampaignError> {
        Draft::load(&self.host.store, self.campaign.id).await
    }
}

fn with_budget(setup: &Setup, budget: Budget) -> Setup {
    let mut setup = setup.clone();
    setup.settings.budget = budget;
    setup
}
