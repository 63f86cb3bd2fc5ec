//! Carrying out the commands of users.

use jiff::Timestamp;

use super::Orchestrator;
use crate::campaign::error::Result;
use crate::campaign::{BudgetChange, CampaignError, Command, fingerprint};
use crate::model::reach::SearchEnd;
use crate::sandbox::remove_folder;
use crate::settings::{Budget, ScheduleChange};
use crate::store::{FinishCause, Setup, State};
use crate::threads::unblock;
use crate::tuner::can_continue;

impl Orchestrator {
    pub(super) async fn obey(&mut self, command: Command) -> Result<Vec<String>> {
        match command {
            Command::Refine { batches, revision } => return self.refine(&batches, revision).await,
            Command::Undo {
                edit,
                reason,
                revision,
            } => return self.undo(edit, reason, revision).await,
            Command::GiveReason {
                edit,
                reason,
                revision,
            } => self.give_reason(edit, reason.as_deref(), revision).await?,
            Command::ChangeSchedule(change) => self.change_schedule(change).await?,
            Command::AddExamples(examples) => self.add_examples(&examples).await?,
            Command::RemoveExamples(tests) => self.remove_examples(&tests).await?,
            Command::ExcludeFile(file) => return self.exclude_file(&file).await,
            Command::Search => self.may_have_search = true,
            Command::StopSearch(number) => self.end_search(number, SearchEnd::Stopped).await?,
            Command::Host => self.take_over().await?,
            Command::Resubmit {
                setup,
                accept_new_klee,
            } => self.resubmit(*setup, accept_new_klee).await?,
            Command::Pause => self.pause().await?,
            Command::Resume => self.resume().await?,
            Command::Stop => self.stop().await?,
            Command::Delete => self.delete().await?,
            Command::Next { now, revision } => self.next(now, revision).await?,
            Command::ChangeBudget(change) => self.change_budget(change).await?,
        }
        Ok(Vec::new())
    }

    async fn pause(&mut self) -> Result {
        match self.campaign.state {
            State::Paused { .. } => Ok(()),
            State::Finished { .. } => Err(CampaignError::Finished(self.campaign.name.clone())),
            State::Running | State::Review { .. } => self.enter(State::PAUSED_BY_USER).await,
        }
    }

    async fn stop(&mut self) -> Result {
        match self.campaign.state {
            State::Finished { .. } => Ok(()),
            _ => self.enter(State::STOPPED).await,
        }
    }

    /// Refuses a campaign that is still to run, since that is more likely a slip than a wish.
    async fn delete(&mut self) -> Result {
        if self.campaign.state.is_active() {
            return Err(CampaignError::NotEnded(self.campaign.name.clone()));
        }
        self.discard_reach_runs().await?;
        let folder = self.host.workspace(&self.campaign).folder;
        unblock(move || remove_folder(&folder).map_err(CampaignError::disk(&folder))).await?;
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.delete_campaign().await?;
        writer.commit().await?;
        (self.hosted, self.may_have_search) = (false, false);
        self.host.shutdown.cancel();
        Ok(())
    }

    /// A campaign with nothing left to do finishes again, or goes back to its review.
    async fn resume(&mut self) -> Result {
        self.setup()?;
        // A clone with tests has an iteration to end first, and that applies its draft.
        if self.campaign.state == State::UNSTARTED_CLONE && !self.iteration.cut_short {
            self.amend_iteration().await?;
        }
        if matches!(
            self.campaign.state,
            State::Paused { .. } | State::Finished { .. }
        ) {
            self.enter(State::Running).await?;
        }
        self.take_over().await
    }

    async fn resubmit(&mut self, mut new: Setup, accept_new_klee: bool) -> Result {
        let old = self.setup()?.clone();
        fingerprint::check_target(&old.fingerprint, &new.fingerprint, &new.settings)?;
        new.fingerprint
            .machines
            .clone_from(&old.fingerprint.machines);
        if accept_new_klee {
            fingerprint::accept_klees(&old.fingerprint, &mut new.fingerprint);
        } else if let Some((_, change)) =
            fingerprint::check_klees(&old.fingerprint, &mut new.fingerprint)?.pop()
        {
            return Err(change.into());
        }
        if old.file_coverage.as_ref() == Some(&new.settings.coverage) {
            new.settings.coverage = old.settings.coverage.clone();
            new.file_coverage.clone_from(&old.file_coverage);
        }
        let (was, is) = (&old.settings, &new.settings);
        let changed = [
            ("[coverage]", was.coverage != is.coverage),
            ("[single_run]", was.single_run != is.single_run),
            ("[tuner]", !can_continue(&was.tuner, &is.tuner)),
            (
                "the target's args or env",
                (&was.target.args, &was.target.world.variables)
                    != (&is.target.args, &is.target.world.variables),
            ),
            (
                "the target's name",
                was.target.world.name != is.target.world.name,
            ),
        ];
        if let Some(&(place, _)) = changed.iter().find(|(_, changed)| *changed) {
            let campaign = self.campaign.name.clone();
            return Err(CampaignError::SettingsChanged { campaign, place });
        }
        new.settings.budget = was.budget.following(&old.file_budget, &new.file_budget);
        if let Some(old_file) = &old.file_schedule {
            let new_file = new.settings.schedule;
            new.settings.schedule = was.schedule.following(old_file, &new_file);
            new.file_schedule = Some(new_file);
        }
        // The user may have mended an engine, and a new runner tries each again.
        if !old.fingerprint.engines_out.is_empty() {
            self.halt_trials().await;
        }
        if new != old {
            let only_budget = Setup {
                file_budget: old.file_budget,
                ..with_budget(&new, was.budget)
            } == old;
            if !only_budget {
                self.discard_reach_runs().await?;
                self.halt_trials().await;
            }
            self.store_setup(new).await?;
        }
        self.resume().await
    }

    async fn change_budget(&mut self, change: BudgetChange) -> Result {
        let setup = self.setup()?;
        self.store_setup(with_budget(setup, change.applied_to(setup.settings.budget)))
            .await?;
        self.take_over().await
    }

    async fn change_schedule(&mut self, change: ScheduleChange) -> Result {
        let mut setup = self.setup()?.clone();
        let changed = change.applied_to(&setup.settings.schedule, Timestamp::now())?;
        let before = std::mem::replace(&mut setup.settings.schedule, changed);
        setup.file_schedule.get_or_insert(before);
        self.store_setup(setup).await?;
        self.take_over().await
    }

    /// A larger budget may reopen an iteration that was complete, or a campaign that was.
    async fn store_setup(&mut self, setup: Setup) -> Result {
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.set_setup(&setup).await?;
        writer.commit().await?;
        let ends = |Setup { settings, .. }: &Setup| {
            let budget = settings.budget;
            let counts = (budget.iterations, budget.trials_per_iteration);
            let times = (budget.total_time, budget.cpu_time, budget.plateau);
            (counts, times, settings.review)
        };
        let ends_as_before = self.campaign.setup.as_ref().map(ends) == Some(ends(&setup));
        self.campaign.setup = Some(setup);
        match &self.campaign.state {
            State::Finished {
                cause: FinishCause::ScheduleEnded,
            } if !self.is_past_its_stop()? => self.enter(State::Running).await,
            // Entering a review again would move its deadline and call the hooks.
            _ if ends_as_before => Ok(()),
            &State::STOPPED => Ok(()),
            State::Finished { .. } | State::Review { .. } => self.enter(State::Running).await,
            State::Running | State::Paused { .. } => Ok(()),
        }
    }

    async fn next(&mut self, now: bool, revision: Option<u32>) -> Result {
        self.draft().await?.seen_at(revision)?;
        if self.campaign.state == State::UNSTARTED_CLONE {
            return self.resume().await;
        }
        if let Some(limit) = self.limit_reached().await? {
            let campaign = self.campaign.name.clone();
            return Err(CampaignError::LimitReached { campaign, limit });
        }
        if self.is_past_its_stop()? {
            return Err(CampaignError::ScheduleEnded);
        }
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.cut_iteration_short(self.iteration.number).await?;
        writer.commit().await?;
        self.iteration.cut_short = true;
        if now {
            self.halt_trials().await;
            // Nor does it wait for a check of the last failures.
            let finished = self.history().await?.trials.len();
            let mut writer = self.host.store.write(self.campaign.id).await?;
            writer.set_cleared_trials(finished).await?;
            writer.commit().await?;
        }
        if self.campaign.state != State::Running {
            self.enter(State::Running).await?;
        }
        self.take_over().await
    }
}

fn with_budget(setup: &Setup, budget: Budget) -> Setup {
    let mut setup = setup.clone();
    setup.settings.budget = budget;
    setup
}
