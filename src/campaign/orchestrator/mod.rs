//! The task that owns a campaign, and decides what it does next.

mod commands;
mod examples;
mod holds;
mod iterations;
mod reaching;
mod refining;
mod reports;
mod scope;

use std::future::pending;
use std::sync::Arc;

use tokio::sync::{mpsc, watch};

use super::command::CommandMessage;
use super::error::Result;
use super::live::{CampaignClock, Live};
use super::notify::Notifier;
use super::reacher::Reacher;
use super::runner::{Attempt, Offer, Runner, RunnerStep};
use super::{CampaignError, Claim, Hold, Host};
use crate::executor::{Halt, executor};
use crate::history::History;
use crate::model::TrialId;
use crate::settings::Budget;
use crate::store::{
    CampaignId, Event, FinishCause, Iteration, PauseCause, Setup, State, StateName, StoredCampaign,
};

pub(super) struct Orchestrator {
    host: Host,
    campaign: StoredCampaign,
    /// The latest.
    iteration: Iteration,
    hosted: bool,
    clock: CampaignClock,
    hold: Option<Hold>,
    unstored_pause: Option<String>,
    notifier: Notifier,
    /// Present only while the campaign is running, and never across iterations.
    runner: Option<Runner>,
    /// Present while a search for lines runs.
    reacher: Option<Reacher>,
    /// Whether it has been told to go on with its searches, and has not yet found that none is left.
    may_have_search: bool,
    live: watch::Sender<Live>,
}

impl Orchestrator {
    pub async fn load(host: Host, id: CampaignId, live: watch::Sender<Live>) -> Result<Self> {
        let campaign = host.store.campaign(id).await?;
        let iteration = host.store.latest_iteration(id).await?;
        let clock = CampaignClock::stopped_at(campaign.elapsed);
        let orchestrator = Self {
            host,
            campaign,
            iteration,
            hosted: false,
            clock,
            hold: None,
            unstored_pause: None,
            notifier: Notifier::default(),
            runner: None,
            reacher: None,
            may_have_search: false,
            live,
        };
        orchestrator.publish();
        Ok(orchestrator)
    }

    pub async fn run(mut self, mut inbox: mpsc::Receiver<CommandMessage>) {
        loop {
            let review_time_left = self.review_time_left();
            let next_look = self.next_look();
            let done = tokio::select! {
                biased;
                () = self.host.shutdown.cancelled() => break,
                message = inbox.recv() => {
                    let Some(message) = message else { break };
                    self.answer(message).await;
                    Ok(())
                }
                step = when(self.runner.as_mut().map(Runner::next_step)) => match step {
                    RunnerStep::Ended(attempt) => self.collect(attempt).await,
                    RunnerStep::Moved => self.announce_jobs().await,
                    RunnerStep::Offered(offer) => self.accept(offer).await,
                },
                step = when(self.reacher.as_mut().map(Reacher::next_step)) => self.take_reach_step(step).await,
                () = when(review_time_left.map(tokio::time::sleep)) => self.end_review().await,
                () = when(next_look.map(tokio::time::sleep)) => Ok(()),
            };
            self.advance_searches().await;
            let done = match done {
                Ok(()) => self.advance().await,
                failed => failed,
            };
            if let Err(error) = done {
                self.pause_over(&error).await;
            }
            self.publish();
        }
        self.halt_search(Halt::Detach).await;
        self.halt_runner(Halt::Detach).await;
        if self.hosted
            && let Err(error) = self.store_clock(None).await
        {
            tracing::error!(
                campaign = self.campaign.name,
                "cannot store the campaign's clock: {error}"
            );
        }
        self.notifier.close().await;
    }

    /// A refused command leaves the campaign as it was.
    async fn answer(&mut self, (command, reply): CommandMessage) {
        let answer = self.obey(command).await;
        self.publish();
        // A sender that has stopped waiting needs no answer.
        let _ = reply.send(answer);
    }

    /// Begins to run the campaign, if this process is a daemon. What stops it is the caller's error.
    async fn take_over(&mut self) -> Result {
        self.hosted = self.host.workers.is_some();
        self.may_have_search = true;
        let advanced = self.advance().await;
        if let Err(error) = &advanced {
            self.pause_over(error).await;
        }
        advanced
    }

    /// Takes every step that is due, until the campaign waits for a worker, a trial or the user.
    async fn advance(&mut self) -> Result {
        if self.campaign.state.name() == StateName::Review && self.is_past_its_stop()? {
            return self.finish(FinishCause::ScheduleEnded).await;
        }
        while self.campaign.state == State::Running {
            // Before any step that would discard them.
            if self.runner.is_none() && Runner::has_left_over(&self.host, &self.campaign).await? {
                let is_short_of_room = matches!(self.hold, Some(Hold::LowDisk { .. }));
                if !self.hosted || (is_short_of_room && self.is_held().await?) {
                    break;
                }
                self.start_runner().await?;
            }
            if self.is_past_its_stop()? {
                return self.finish(FinishCause::ScheduleEnded).await;
            }
            if let Some(trials) = self.runner.as_ref().and_then(Runner::failures_to_retry) {
                self.retry(&trials).await?;
            }
            let running = self.runner.as_ref().map_or(0, Runner::running_count);
            let finished = self
                .history()
                .await?
                .of_iteration(self.iteration.number)
                .len() as u32;
            let budget = self.budget()?;
            let is_ending = self.iteration.cut_short || self.limit_reached().await?.is_some();
            let runner = self.runner.as_ref();
            let trials = finished + runner.map_or(0, Runner::running_trial_count);
            let only_mutates = self.iteration.space.mutation.is_all();
            let quota = if only_mutates {
                1
            } else {
                budget.trials_per_iteration
            };
            let may_mutate = runner.map_or(only_mutates, |it| it.has_time_to_mutate(&budget));
            let has_work = !is_ending && (trials < quota || may_mutate);
            let is_at_end = !has_work && running == 0;
            if let Some(runner) = &mut self.runner {
                if is_ending {
                    runner.withdraw_queued();
                }
                runner.has_trials_left = trials < quota;
                runner.review_failures(is_at_end).await?;
            }
            if is_at_end && !self.awaits_check().await? {
                self.end_iteration(&budget).await?;
            } else if !self.hosted || self.is_held().await? {
                break;
            } else if self.runner.is_none() {
                self.start_runner().await?;
            } else {
                self.seek_trial(has_work)?;
                break;
            }
        }
        Ok(())
    }

    /// The runner goes first, since its tuner has learned from the trials.
    async fn retry(&mut self, trials: &[TrialId]) -> Result {
        self.halt_search(Halt::Cancel).await;
        self.halt_trials().await;
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.retract_trials(trials).await?;
        writer.set_cleared_trials(0).await?;
        writer.commit().await?;
        Ok(())
    }

    /// Whether the iteration's last failures have yet to be checked, even after a restart.
    async fn awaits_check(&self) -> Result<bool> {
        match &self.runner {
            Some(runner) => Ok(runner.is_checking()),
            None => {
                Runner::has_failures_to_check(&self.host, self.campaign.id, self.iteration.number)
                    .await
            }
        }
    }

    fn seek_trial(&mut self, has_work: bool) -> Result {
        if let (Some(runner), Some(workers), Some(Setup { settings, .. })) =
            (&mut self.runner, &self.host.workers, &self.campaign.setup)
        {
            let claim = Claim::of(self.campaign.id, settings);
            if has_work {
                runner.check_space()?;
            }
            let is_wanted = if runner.is_checking() {
                runner.is_repeat_due()
            } else {
                has_work
            };
            let reaching = self.reacher.as_ref().map_or(0, Reacher::worker_count);
            let has_room =
                is_wanted && runner.running_count() + reaching < workers.allowed(settings);
            runner.seek_trial(has_room.then_some((workers, claim)));
            // Waiting behind other campaigns or in a cluster's queue takes nothing from the budget.
            self.clock.run_if(runner.has_worker());
        }
        Ok(())
    }

    async fn start_runner(&mut self) -> Result {
        let setup = self.setup()?;
        let (runner, left_over) =
            Runner::start(&self.host, &self.campaign, setup, &self.iteration).await?;
        self.runner = Some(runner);
        self.store_fingerprint().await?;
        for attempt in left_over {
            self.collect(attempt).await?;
        }
        Ok(())
    }

    async fn accept(&mut self, offer: Offer) -> Result {
        let is_for_repeat = matches!(offer, Offer::Worker(_))
            && self.runner.as_ref().is_some_and(Runner::is_repeat_due);
        if !is_for_repeat && self.limit_reached().await?.is_some() {
            return Ok(());
        }
        let time_left = self.time_left()?;
        if let (Some(runner), Some(setup)) = (&mut self.runner, &self.campaign.setup)
            && let Some(ready) = runner.accept(offer, &setup.settings, time_left).await?
        {
            // Whoever hears of the trial must find it among the running ones.
            self.live
                .send_modify(|live| live.running = runner.running_trials());
            runner.launch(ready).await?;
        }
        self.store_fingerprint().await
    }

    async fn announce_jobs(&self) -> Result {
        self.publish();
        self.store_clock(Some(Event::Jobs)).await
    }

    async fn collect(&mut self, attempt: Attempt) -> Result {
        let elapsed = self.clock.seconds();
        let Some(runner) = &mut self.runner else {
            return Ok(());
        };
        self.live
            .send_modify(|live| live.running = runner.running_trials());
        let collected = runner.collect(attempt, elapsed).await;
        let bugs = runner.take_new_bugs();
        self.notify_of(bugs);
        self.store_fingerprint().await?;
        collected
    }

    /// Keeps what the runner has learned of the sandbox, the target's files and KLEE.
    async fn store_fingerprint(&mut self) -> Result {
        if let (Some(runner), Some(setup)) = (&self.runner, &self.campaign.setup)
            && *runner.fingerprint() != setup.fingerprint
        {
            let known = &setup.fingerprint.engines_out;
            let newly_out = runner
                .fingerprint()
                .engines_out
                .iter()
                .filter(|(name, _)| !known.contains_key(*name));
            let setup = Setup {
                fingerprint: runner.fingerprint().clone(),
                ..setup.clone()
            };
            let mut writer = self.host.store.write(self.campaign.id).await?;
            writer.set_setup(&setup).await?;
            for (engine, reason) in newly_out {
                tracing::warn!(
                    campaign = self.campaign.name,
                    engine,
                    reason,
                    "an engine is out"
                );
                let (engine, reason) = (engine.clone(), reason.clone());
                writer
                    .announce(&Event::EngineOut { engine, reason })
                    .await?;
            }
            writer.commit().await?;
            self.campaign.setup = Some(setup);
        }
        Ok(())
    }

    async fn finish(&mut self, cause: FinishCause) -> Result {
        self.enter(State::Finished { cause }).await
    }

    async fn enter(&mut self, state: State) -> Result {
        if state != State::Running {
            self.halt_trials().await;
        }
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.set_state(&state).await?;
        writer.set_elapsed(self.clock.seconds()).await?;
        writer.commit().await?;
        (self.hold, self.unstored_pause) = (None, None);
        match state {
            // The user needs no news of their own command.
            State::PAUSED_BY_USER | State::STOPPED => {
                self.log(state.name(), state.reason().as_deref());
            }
            _ => self.report(state.name(), state.reason().as_deref()),
        }
        self.campaign.state = state;
        Ok(())
    }

    async fn pause_over(&mut self, error: &CampaignError) {
        // A full disk is the likely cause of any error that comes with it, and the hold will pass.
        let is_running = self.hosted && self.campaign.state == State::Running;
        if is_running
            && self.is_held().await.is_ok()
            && matches!(self.hold, Some(Hold::LowDisk { .. }))
        {
            return self.halt_trials().await;
        }
        let reason = error.to_string();
        let paused = State::Paused {
            cause: PauseCause::Error(reason.clone()),
        };
        if let Err(second) = self.enter(paused.clone()).await {
            tracing::error!(
                campaign = self.campaign.name,
                "paused, since {error}; and cannot store that: {second}"
            );
            self.campaign.state = paused;
            self.report(StateName::Paused, Some(&reason));
            self.unstored_pause = Some(reason);
        }
    }

    /// Cancels the running trials, which run again if their iteration goes on. One that finishes
    /// first is stored, or failing that found in its folder later.
    async fn halt_trials(&mut self) {
        let workspace = self.host.workspace(&self.campaign);
        if let (None, Some(setup)) = (&self.runner, &self.campaign.setup)
            && workspace.may_have_jobs()
        {
            executor(&setup.settings.executor, workspace)
                .halt(Halt::Cancel)
                .await;
        }
        self.halt_runner(Halt::Cancel).await;
    }

    async fn halt_runner(&mut self, how: Halt) {
        if let Some(runner) = self.runner.take() {
            let bugs = runner.halt(how, self.clock.seconds()).await;
            self.notify_of(bugs);
        }
        self.clock.run_if(false);
        self.publish();
    }

    async fn store_clock(&self, event: Option<Event>) -> Result {
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.set_elapsed(self.clock.seconds()).await?;
        if let Some(event) = event {
            writer.announce(&event).await?;
        }
        writer.commit().await?;
        Ok(())
    }

    fn setup(&self) -> Result<&Setup> {
        self.campaign
            .setup
            .as_ref()
            .ok_or_else(|| CampaignError::NoTarget(self.campaign.name.clone()))
    }

    async fn history(&self) -> Result<Arc<History>> {
        match &self.runner {
            Some(runner) => Ok(runner.history()),
            None => Ok(self.host.histories.of(self.campaign.id).await?),
        }
    }

    fn budget(&self) -> Result<Budget> {
        Ok(self.setup()?.settings.budget)
    }
}

/// The future's output, or never if there is none.
async fn when<F: Future>(future: Option<F>) -> F::Output {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}
