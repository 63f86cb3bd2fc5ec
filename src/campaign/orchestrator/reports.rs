//! What the log, the user's hooks and the campaign's handles are told.

use super::Orchestrator;
use crate::campaign::live::Live;
use crate::campaign::runner::Runner;
use crate::model::BugReport;
use crate::settings::Occasion;
use crate::store::StateName;

impl Orchestrator {
    pub(super) fn publish(&self) {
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
            mutating: self
                .runner
                .as_ref()
                .map(Runner::running_mutations)
                .unwrap_or_default(),
        });
    }

    pub(super) fn log(&self, state: StateName, reason: Option<&str>) {
        tracing::info!(campaign = self.campaign.name, %state, reason, "state changed");
    }

    /// Logs a change of state, and passes it on to the user's hooks.
    pub(super) fn report(&mut self, state: StateName, reason: Option<&str>) {
        self.log(state, reason);
        let reason = reason.unwrap_or_default();
        let (occasion, what) = match state {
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

    pub(super) fn notify_of(&mut self, bugs: Vec<BugReport>) {
        for bug in bugs {
            let what = format!("has found a bug: {} at {}", bug.message, bug.place());
            self.notify(Occasion::Bug, &what);
        }
    }

    fn notify(&mut self, occasion: Occasion, what: &str) {
        if let Some(setup) = &self.campaign.setup {
            self.notifier
                .tell(&setup.settings.notify, &self.campaign.name, occasion, what);
        }
    }
}
