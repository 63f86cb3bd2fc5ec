//! What would add to a group, and how few trials or tests reach all that it does.

use super::analysis::compute;
use super::groups::GroupId;
use super::population::Scoped;
use super::{Queries, Result, Scope};
use crate::analytics::groups::{Complement, TestPick, TrialPick, fewest_tests};

const COMPLEMENTS: usize = 20;
/// A large campaign's tests do not fit in memory together.
const TRIALS_PER_BATCH: usize = 1000;

impl Queries {
    pub async fn complements(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
    ) -> Result<Vec<Complement>> {
        let (campaign, rule) = self.rule_of(name, group).await?;
        let complements = move |trials: &Scoped| {
            let group = trials.select(&rule);
            trials
                .population
                .complements(&group, &trials.scope, COMPLEMENTS)
        };
        Ok(self.ask(&campaign, scope, complements).await??)
    }

    pub async fn fewest_trials(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
    ) -> Result<Vec<TrialPick>> {
        let (campaign, rule) = self.rule_of(name, group).await?;
        let fewest = move |trials: &Scoped| trials.population.fewest_trials(&trials.select(&rule));
        let picks = self.ask_cached(&campaign, scope, &group.0, fewest).await?;
        Ok((*picks).clone()?)
    }

    /// Each batch of trials offers its tests together with those picked so far, so no branch is lost.
    pub async fn fewest_tests(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
    ) -> Result<Vec<TestPick>> {
        let campaign = self.campaign(name).await?;
        let members = self.members(name, scope, group).await?.trials;
        let (mut picks, mut candidates) = (Vec::new(), Vec::new());
        for batch in members.chunks(TRIALS_PER_BATCH) {
            for &trial in batch {
                let tests = self.store().tests_of(campaign.id, trial).await?;
                candidates.extend(
                    tests
                        .into_iter()
                        .map(|test| (test.id, trial, test.branches)),
                );
            }
            (picks, candidates) = compute(move || {
                let picks = fewest_tests(&candidates);
                candidates.retain(|(test, ..)| picks.iter().any(|pick| pick.test == *test));
                (picks, candidates)
            })
            .await?;
        }
        Ok(picks)
    }
}
