//! The task that owns a campaign, and decides what it does next.

use std::future::pending;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{mpsc, watch};

use super::handle::{Clock, Message};
use super::notify::Notifier;
use super::runner::{Attempt, Offer, Runner, Step};
use super::{CampaignError, Claim, Hold, Host, Live, autopilot, limits};
use crate::analytics::Tally;
use crate::settings::{Budget, Fallback, Occasion, ReviewMode};
use crate::store::{Author, CampaignId, Event, Iteration, Setup, State, StateName, StoredCampaign};
use crate::trial::BugReport;

type Result<T = ()> = std::result::Result<T, CampaignError>;

pub(super) struct Orchestrator {
    pub host: Host,
    pub campaign: StoredCampaign,
    /// The latest.
    pub iteration: Iteration,
    hosted: bool,
    clock: Clock,
    hold: Option<Hold>,
    unstored_pause: Option<String>,
    /// The last runner's. Until there has been one, it is empty.
    tally: Tally,
    notifier: Notifier,
    /// Present only while the campaign is running, and never across iterations.
    runner: Option<Runner>,
    live: watch::Sender<Live>,
}

impl Orchestrator {
    const ENDED: &str = "its schedule has ended";
    pub const PAUSED: &str = "paused by the user";
    pub const STOPPED: &str = "stopped by the user";

    pub async fn load(host: Host, id: CampaignId, live: watch::Sender<Live>) -> Result<Self> {
        let campaign = host.store.campaign(id).await?;
        let iteration = host.store.latest_iteration(id).await?;
        let clock = Clock::stopped_at(campaign.elapsed);
        let orchestrator = Self {
            host,
            campaign,
            iteration,
            hosted: false,
            clock,
            hold: None,
            unstored_pause: None,
            tally: Tally::default(),
            notifier: Notifier::default(),
            runner: None,
            live,
        };
        orchestrator.publish();
        Ok(orchestrator)
    }

    pub async fn run(mut self, mut inbox: mpsc::Receiver<Message>) {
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
                    Step::Ended(attempt) => self.collect(attempt).await,
                    Step::Offered(offer) => self.accept(offer).await,
                },
                () = when(review_time_left.map(tokio::time::sleep)) => self.end_review().await,
                () = when(next_look.map(tokio::time::sleep)) => Ok(()),
            };
            let done = match done {
                Ok(()) => self.advance().await,
                failed => failed,
            };
            if let Err(error) = done {
                self.pause_over(&error).await;
            }
            self.publish();
        }
        self.halt_trials().await;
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
    async fn answer(&mut self, (command, reply): Message) {
        let answer = self.obey(command).await;
        self.publish();
        // A sender that has stopped waiting needs no answer.
        let _ = reply.send(answer);
    }

    /// Begins to run the campaign, if this process is a daemon. What stops it is the caller's error.
    pub async fn take_over(&mut self) -> Result {
        self.hosted = self.host.workers.is_some();
        let advanced = self.advance().await;
        if let Err(error) = &advanced {
            self.pause_over(error).await;
        }
        advanced
    }

    /// Takes every step that is due, until the campaign waits for a worker, a trial or the user.
    async fn advance(&mut self) -> Result {
        if self.campaign.state.name() == StateName::Review && self.is_past_its_stop()? {
            return self.finish(Self::ENDED.to_owned()).await;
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
                return self.finish(Self::ENDED.to_owned()).await;
            }
            let (running, finished) = match &self.runner {
                Some(runner) => (runner.running_count(), runner.finished_count()),
                None => (
                    0,
                    self.host
                        .store
                        .finished_count(self.campaign.id, self.iteration.number)
                        .await?,
                ),
            };
            let budget = self.budget()?;
            let has_work = !self.iteration.cut_short
                && self.limit_reached()?.is_none()
                && finished + running < budget.trials_per_iteration;
            if !has_work && running == 0 {
                self.end_iteration(&budget).await?;
            } else if !self.hosted || self.is_held().await? {
                break;
            } else if self.runner.is_none() {
                self.start_runner().await?;
            } else {
                self.seek_trial(has_work, &budget)?;
                break;
            }
        }
        Ok(())
    }

    fn seek_trial(&mut self, has_work: bool, budget: &Budget) -> Result {
        let claim = Claim {
            campaign: Some(self.campaign.id),
            priority: self.setup()?.settings.schedule.priority,
            memory_bytes: budget.memory.0,
        };
        if let (Some(runner), Some(workers)) = (&mut self.runner, &self.host.workers) {
            if has_work {
                runner.check_space()?;
            }
            let has_room = has_work && runner.running_count() < workers.allowed(budget);
            runner.seek_trial(has_room.then_some((workers, claim)));
            // Waiting in the queue behind other campaigns takes nothing from the budget.
            self.clock.run_if(runner.has_worker());
        }
        Ok(())
    }

    /// Looks whether the schedule or the disk holds the campaign back, and cancels its trials if so.
    async fn is_held(&mut self) -> Result<bool> {
        let settings = &self.setup()?.settings;
        let hold = Hold::now(settings, &self.host.data_dir, Timestamp::now());
        if hold == self.hold {
            return Ok(hold.is_some());
        }
        let reason = hold.as_ref().map(|hold| hold.reason(settings));
        let state = hold.as_ref().map_or(StateName::Running, Hold::state);
        self.hold = hold;
        if self.hold.is_some() {
            self.halt_trials().await;
        }
        self.publish();
        self.report(state, reason.as_deref());
        if let Err(error) = self.store_clock(Some(Event::State { state, reason })).await {
            tracing::debug!("cannot announce a hold: {error}");
        }
        Ok(self.hold.is_some())
    }

    /// Logs a change of state, and passes on those that the user did not bring about.
    fn report(&mut self, state: StateName, reason: Option<&str>) {
        tracing::info!(campaign = self.campaign.name, %state, reason, "state changed");
        let reason = reason.unwrap_or_default();
        let (occasion, what) = match state {
            _ if [Self::PAUSED, Self::STOPPED].contains(&reason) => return,
            StateName::Running | StateName::Waiting => return,
            StateName::Review => (
                Occasion::Review,
                format!(
                    "awaits your review after iteration {}",
                    self.iteration.number
                ),
            ),
            StateName::Paused => (Occasion::Paused, format!("has paused: {reason}")),
            StateName::Finished => (Occasion::Finished, format!("has finished: {reason}")),
        };
        self.notify(occasion, &what);
    }

    fn notify(&mut self, occasion: Occasion, what: &str) {
        if let Some(setup) = &self.campaign.setup {
            self.notifier
                .tell(&setup.settings.notify, &self.campaign.name, occasion, what);
        }
    }

    async fn start_runner(&mut self) -> Result {
        let setup = self.setup()?;
        let (runner, left_over) =
            Runner::start(&self.host, &self.campaign, setup, &self.iteration).await?;
        let protection = runner.protection();
        if protection != setup.fingerprint.protection {
            let mut setup = setup.clone();
            setup.fingerprint.protection = protection;
            let mut writer = self.host.store.write(self.campaign.id).await?;
            writer.set_setup(&setup).await?;
            writer.commit().await?;
            self.campaign.setup = Some(setup);
        }
        self.runner = Some(runner);
        for attempt in left_over {
            self.collect(attempt).await?;
        }
        Ok(())
    }

    async fn accept(&mut self, offer: Offer) -> Result {
        if self.limit_reached()?.is_some() {
            return Ok(());
        }
        let time_left = self.time_left()?;
        if let (Some(runner), Some(setup)) = (&mut self.runner, &self.campaign.setup)
            && let Some(started) = runner.accept(offer, &setup.settings, time_left).await?
        {
            // Whoever hears of the trial must find it among the running ones.
            self.publish();
            started.commit().await?;
        }
        Ok(())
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
        collected
    }

    fn notify_of(&mut self, bugs: Vec<BugReport>) {
        for BugReport {
            message,
            file,
            line,
            ..
        } in bugs
        {
            self.notify(
                Occasion::Bug,
                &format!("has found a bug: {message} at {file}:{line}"),
            );
        }
    }

    async fn end_iteration(&mut self, budget: &Budget) -> Result {
        if let Some((reason, _)) = self.limit_reached()? {
            self.finish(reason).await
        } else if self.iteration.cut_short {
            self.start_next_iteration(Fallback::Continue).await
        } else if self.iteration.number.0 >= budget.iterations {
            self.finish("all iterations are done".to_owned()).await
        } else {
            match self.setup()?.settings.review.mode {
                ReviewMode::Continue => self.start_next_iteration(Fallback::Continue).await,
                ReviewMode::Autopilot => self.start_next_iteration(Fallback::Autopilot).await,
                ReviewMode::Wait => {
                    self.enter(State::Review {
                        since: Timestamp::now(),
                    })
                    .await
                }
            }
        }
    }

    async fn finish(&mut self, reason: String) -> Result {
        self.enter(State::Finished { reason }).await
    }

    async fn end_review(&mut self) -> Result {
        self.start_next_iteration(self.setup()?.settings.review.on_timeout)
            .await
    }

    /// Applies the draft. Asking for an iteration beyond the budget extends the campaign.
    async fn start_next_iteration(&mut self, how: Fallback) -> Result {
        self.halt_trials().await;
        let draft = self.draft().await?;
        let advice = match how {
            Fallback::Continue => Vec::new(),
            Fallback::Autopilot => {
                autopilot::advise(&self.host.store, &self.campaign, &draft).await?
            }
        };
        let mut setup = self.setup()?.clone();
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        let mut edits = Vec::new();
        for suggestion in advice {
            let reason = Some(suggestion.reason.as_str());
            writer
                .add_edits(
                    draft.iteration(),
                    &suggestion.edits,
                    reason,
                    Author::Autopilot,
                )
                .await?;
            edits.extend(suggestion.edits);
        }
        let space = draft.space_with(&edits)?;
        writer
            .add_iteration(draft.iteration(), &space, self.clock.seconds())
            .await?;
        if setup.settings.budget.iterations < draft.iteration().0 {
            setup.settings.budget.iterations = draft.iteration().0;
            writer.set_setup(&setup).await?;
        }
        if self.campaign.state != State::Running {
            writer.set_state(&State::Running).await?;
        }
        writer.commit().await?;
        self.campaign = self.host.store.campaign(self.campaign.id).await?;
        self.iteration = self.host.store.latest_iteration(self.campaign.id).await?;
        Ok(())
    }

    pub async fn enter(&mut self, state: State) -> Result {
        if state != State::Running {
            self.halt_trials().await;
        }
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.set_state(&state).await?;
        writer.set_elapsed(self.clock.seconds()).await?;
        writer.commit().await?;
        (self.hold, self.unstored_pause) = (None, None);
        self.report(state.name(), state.reason());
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
            reason: reason.clone(),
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
    pub async fn halt_trials(&mut self) {
        if let Some(runner) = self.runner.take() {
            let (tally, bugs) = runner.halt(self.clock.seconds()).await;
            self.tally = tally;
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

    fn publish(&self) {
        let running = self
            .runner
            .as_ref()
            .map(Runner::running_trials)
            .unwrap_or_default();
        self.live.send_replace(Live {
            hosted: self.hosted,
            clock: self.clock,
            hold: self.hold.clone(),
            unstored_pause: self.unstored_pause.clone(),
            running,
        });
    }

    pub fn setup(&self) -> Result<&Setup> {
        self.campaign.setup.as_ref().ok_or_else(|| {
            CampaignError::Conflict(format!(
                "{} was imported and has no target; to continue it, `run` a campaign file with its name",
                self.campaign.name
            ))
        })
    }

    fn budget(&self) -> Result<Budget> {
        Ok(self.setup()?.settings.budget)
    }

    fn time_left(&self) -> Result<Option<Duration>> {
        let elapsed = Duration::from_secs_f64(self.clock.seconds());
        Ok(self
            .budget()?
            .total_time
            .map(|total| total.0.saturating_sub(elapsed)))
    }

    /// The limit of the budget that it has reached, and the flag that lifts it.
    pub fn limit_reached(&self) -> Result<Option<(String, &'static str)>> {
        let mut budget = self.budget()?;
        let tally = self.runner.as_ref().map_or(&self.tally, Runner::tally);
        // Before the first runner has read the trials, nothing is known of when Acc last rose.
        budget.plateau = budget.plateau.filter(|_| tally.seconds > 0.0);
        Ok(limits::reached(&budget, tally, self.clock.seconds()))
    }

    /// Reads the trials if no runner has, so that every limit can be judged.
    pub async fn recount(&mut self) -> Result {
        if self.runner.is_none() && self.tally.seconds == 0.0 {
            let trials = self.host.store.finished_trials(self.campaign.id, 0).await?;
            self.tally = Tally::default();
            trials.iter().for_each(|trial| self.tally.add(trial));
        }
        Ok(())
    }

    fn is_past_its_stop(&self) -> Result<bool> {
        Ok(self
            .setup()?
            .settings
            .schedule
            .openings(Timestamp::now())
            .next()
            .is_none())
    }

    fn next_look(&self) -> Option<Duration> {
        let setup = self.campaign.setup.as_ref()?;
        let (settings, now) = (&setup.settings, Timestamp::now());
        match self.campaign.state {
            _ if !self.hosted => None,
            State::Running => Some(limits::next_look(self.hold.as_ref(), settings, now)),
            State::Review { .. } => Some(limits::sleep_until(settings.schedule.stop?, now)),
            State::Paused { .. } | State::Finished { .. } => None,
        }
    }

    fn review_time_left(&self) -> Option<Duration> {
        let deadline = self.campaign.review_deadline().filter(|_| self.hosted)?;
        Some(
            Timestamp::now()
                .duration_until(deadline)
                .try_into()
                .unwrap_or_default(),
        )
    }
}

/// The future's output, or never if there is none.
async fn when<F: Future>(future: Option<F>) -> F::Output {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}
