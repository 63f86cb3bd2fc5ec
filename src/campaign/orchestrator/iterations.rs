//! What follows an iteration: a review, the next one, or the end.

use std::time::Duration;

use jiff::Timestamp;

use super::{Orchestrator, Result};
use crate::campaign::autopilot;
use crate::settings::{Budget, Fallback, ReviewMode};
use crate::store::{Author, FinishCause, State};

impl Orchestrator {
    pub(super) async fn end_iteration(&mut self, budget: &Budget) -> Result {
        if let Some(limit) = self.limit_reached().await? {
            self.finish(FinishCause::Limit(limit)).await
        } else if self.iteration.cut_short {
            self.start_next_iteration(Fallback::Continue).await
        } else if self.iteration.number.0 >= budget.iterations {
            self.finish(FinishCause::IterationsDone).await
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

    pub(super) fn review_time_left(&self) -> Option<Duration> {
        let deadline = self.campaign.review_deadline().filter(|_| self.hosted)?;
        Some(
            Timestamp::now()
                .duration_until(deadline)
                .try_into()
                .unwrap_or_default(),
        )
    }

    pub(super) async fn end_review(&mut self) -> Result {
        self.start_next_iteration(self.setup()?.settings.review.on_timeout)
            .await
    }

    /// Applies the draft to the current iteration, which has had no trial.
    pub(super) async fn amend_iteration(&mut self) -> Result {
        let draft = self.draft().await?;
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        writer
            .amend_iteration(self.iteration.number, &draft.space_with(&[])?)
            .await?;
        writer.commit().await?;
        self.iteration = self.host.store.latest_iteration(self.campaign.id).await?;
        Ok(())
    }

    /// Applies the draft. Asking for an iteration beyond the budget extends the campaign.
    async fn start_next_iteration(&mut self, how: Fallback) -> Result {
        self.halt_trials().await;
        let draft = self.draft().await?;
        let advice = match how {
            Fallback::Continue => Vec::new(),
            Fallback::Autopilot => autopilot::advise(&self.host, &self.campaign, &draft).await?,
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
}
