//! When the budget, the schedule or the disk keeps the campaign from running trials.

use std::time::Duration;

use jiff::Timestamp;

use super::{Orchestrator, Result};
use crate::campaign::{Hold, limits};
use crate::store::{BudgetLimit, Event, State, StateName};

impl Orchestrator {
    /// Looks whether the schedule or the disk holds the campaign back, and cancels its trials if so.
    pub(super) async fn is_held(&mut self) -> Result<bool> {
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

    pub(super) fn time_left(&self) -> Result<Option<Duration>> {
        let elapsed = Duration::from_secs_f64(self.clock.seconds());
        Ok(self
            .budget()?
            .total_time
            .map(|total| total.0.saturating_sub(elapsed)))
    }

    pub(super) async fn limit_reached(&self) -> Result<Option<BudgetLimit>> {
        let history = self.history().await?;
        Ok(limits::reached(
            &self.budget()?,
            &history.tally,
            self.clock.seconds(),
            &self.campaign,
        ))
    }

    pub(super) fn is_past_its_stop(&self) -> Result<bool> {
        Ok(self
            .setup()?
            .settings
            .schedule
            .openings(Timestamp::now())
            .next()
            .is_none())
    }

    pub(super) fn next_look(&self) -> Option<Duration> {
        let setup = self.campaign.setup.as_ref()?;
        let (settings, now) = (&setup.settings, Timestamp::now());
        match self.campaign.state {
            _ if !self.hosted => None,
            State::Running => Some(limits::next_look(self.hold.as_ref(), settings, now)),
            State::Review { .. } => Some(limits::sleep_until(settings.schedule.stop?, now)),
            State::Paused { .. } | State::Finished { .. } => None,
        }
    }
}
