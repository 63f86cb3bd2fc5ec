//! The user's examples, and what each added.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Queries, Result};
use crate::coverage::BranchSet;
use crate::model::{BranchOrigin, BugId, ExampleFacts, TestId};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExampleSummary {
    /// An example is a test, and has a test's number.
    pub id: TestId,
    /// The file that it came from, or else its arguments.
    pub name: String,
    #[serde(flatten)]
    pub facts: ExampleFacts,
    /// How its run ended, in words, with what the target printed last if that was not in order.
    pub result: String,
    /// How many branches it covers.
    pub coverage: u32,
    /// Those of them that nothing had covered before it.
    pub added: u32,
    /// How many finished trials started from it.
    pub trials: u32,
    #[schema(required)]
    pub bug: Option<BugId>,
    /// The SHA-256 of its `.ktest` file.
    pub hash: String,
    #[schema(value_type = String, format = DateTime)]
    pub added_at: Timestamp,
}

impl Queries {
    /// In the order they were added, without the removed ones.
    pub async fn examples(&self, name: &str) -> Result<Vec<ExampleSummary>> {
        let campaign = self.campaign(name).await?;
        let stored = self.store().examples(campaign.id).await?;
        let history = self.history(&campaign).await?;
        let runs = history.contributions.iter();
        let runs = runs.filter(|run| run.origin == BranchOrigin::Examples);
        let mut unclaimed = BranchSet::union_of(runs.map(|run| &run.added));
        let seeds = history.trials.iter().filter_map(|trial| trial.seed);
        let uses = seeds.counts_by(|seed| seed.test);
        let mut examples = Vec::new();
        for example in stored {
            let before = unclaimed.len();
            unclaimed = &unclaimed - &example.branches;
            if !example.is_removed {
                examples.push(ExampleSummary {
                    id: example.test,
                    name: example.name,
                    result: example.facts.result(),
                    facts: example.facts,
                    coverage: example.branches.len(),
                    added: before - unclaimed.len(),
                    trials: uses.get(&example.test).map_or(0, |count| *count as u32),
                    bug: example.bug,
                    hash: example.hash,
                    added_at: example.added_at,
                });
            }
        }
        Ok(examples)
    }
}
