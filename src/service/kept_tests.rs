//! Kept tests: which one reaches a branch, which bugs they show, and running one again.

use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::history::History;
use super::{Result, Service, ServiceError};
use crate::campaign::{Toolchain, unblock};
use crate::coverage::{BranchId, Meter, SourceLocation};
use crate::model::{BugReport, TestId, TrialId};
use crate::replay::{Replay, replay_one};
use crate::sandbox::{self, SandboxSpec};
use crate::settings::Settings;
use crate::store::{BugId, StoredCampaign, StoredTest};
use crate::toolchain::{Klee, shell_word};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TestSummary {
    pub id: TestId,
    pub trial: TrialId,
    /// Its file name in KLEE's output folder.
    pub name: String,
    /// How many branches it covers.
    pub coverage: u32,
    #[schema(required)]
    pub bug: Option<BugId>,
}

impl From<&StoredTest> for TestSummary {
    fn from(test: &StoredTest) -> Self {
        Self {
            id: test.id,
            trial: test.trial,
            name: test.name.clone(),
            coverage: test.branches.len(),
            bug: test.bug,
        }
    }
}

/// A branch, and a kept test that takes it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BranchTest {
    pub branch: BranchId,
    pub file: String,
    pub line: u32,
    pub function: String,
    /// Its number on the line, as `gcov -b` counts.
    pub index: u32,
    /// Null if no kept test does, which does not mean that none can.
    #[schema(required)]
    pub test: Option<TestSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BugSummary {
    pub id: BugId,
    #[serde(flatten)]
    pub report: BugReport,
    pub first_trial: TrialId,
    /// The first test that reproduces it natively, or else the first that showed it.
    pub test: TestId,
    /// How many trials showed it.
    pub trials: u32,
    /// A shell command that replays the test in the sandbox.
    pub command: String,
}

impl Service {
    pub async fn tests(&self, name: &str) -> Result<Vec<TestSummary>> {
        let campaign = self.campaign(name).await?;
        let mut tests = Vec::new();
        for trial in &self.history(&campaign).await?.trials {
            tests.extend(
                self.store()
                    .tests_of(campaign.id, trial.id)
                    .await?
                    .iter()
                    .map(TestSummary::from),
            );
        }
        Ok(tests)
    }

    /// The bytes of the test's `.ktest` file.
    pub async fn ktest(&self, name: &str, id: TestId) -> Result<Vec<u8>> {
        let test = self.store().test(self.campaign(name).await?.id, id).await?;
        test.map(|test| test.ktest)
            .ok_or_else(|| ServiceError::NotFound(format!("{name} has no test {id}")))
    }

    /// The branches at a location, each with a test that takes it.
    pub async fn reach(&self, name: &str, location: &SourceLocation) -> Result<Vec<BranchTest>> {
        let campaign = self.campaign(name).await?;
        let history = self.history(&campaign).await?;
        let mut found = Vec::new();
        for (id, branch) in history.branches.on_line(location) {
            found.push(BranchTest {
                branch: id,
                file: branch.file.to_string(),
                line: branch.line,
                function: branch.function.to_string(),
                index: branch.index,
                test: self.test_taking(&campaign, &history, id).await?,
            });
        }
        if found.is_empty() {
            return Err(ServiceError::NotFound(format!(
                "{name} has no branch at {location}"
            )));
        }
        Ok(found)
    }

    pub(super) async fn test_taking(
        &self,
        campaign: &StoredCampaign,
        history: &History,
        branch: BranchId,
    ) -> Result<Option<TestSummary>> {
        // Trials imported from a table have no tests and come first, so try the last next.
        let mut covering = history.trials.iter().filter(|trial| {
            trial
                .branches
                .as_ref()
                .is_some_and(|set| set.contains(branch))
        });
        for trial in [covering.next(), covering.next_back()]
            .into_iter()
            .flatten()
        {
            let tests = self.store().tests_of(campaign.id, trial.id).await?;
            if let Some(test) = tests.iter().find(|test| test.branches.contains(branch)) {
                return Ok(Some(test.into()));
            }
        }
        Ok(None)
    }

    pub async fn bugs(&self, name: &str) -> Result<Vec<BugSummary>> {
        let bugs = self.store().bugs(self.campaign(name).await?.id).await?;
        let data_dir = self.host.data_dir.to_string_lossy();
        let data_dir = shell_word(&data_dir);
        Ok(bugs
            .into_iter()
            .map(|bug| BugSummary {
                id: bug.id,
                report: bug.report,
                first_trial: bug.first_trial,
                test: bug.test,
                trials: bug.trials,
                command: format!("kleetune --data-dir {data_dir} replay {name} {}", bug.test),
            })
            .collect())
    }

    /// Runs a kept test on the campaign's binary as it is now, so that a fix can be tried.
    pub async fn replay(&self, name: &str, id: TestId) -> Result<Replay> {
        let ktest = self.ktest(name, id).await?;
        let Some(setup) = self.campaign(name).await?.setup else {
            return Err(ServiceError::Conflict(format!(
                "{name} was imported and has no target to replay on"
            )));
        };
        let hidden = self.host.data_dir.clone();
        let replay = unblock(move || replay_bytes(&setup.settings, &ktest, &hidden)).await;
        replay.map_err(|error| ServiceError::Failed(format!("{error:#}")))
    }
}

fn replay_bytes(settings: &Settings, ktest: &[u8], hidden: &Path) -> anyhow::Result<Replay> {
    let scratch = tempfile::tempdir()?;
    let (meter, test) = (
        scratch.path().join("meter"),
        scratch.path().join("test.ktest"),
    );
    Meter::for_binary(&settings.target.binary, settings.engine.gcov.as_deref())?.save(&meter)?;
    std::fs::write(&test, ktest)?;
    let spec = Toolchain::replay_spec(settings, Klee::of(&settings.engine).ok().as_ref(), &meter);
    let sandbox = SandboxSpec {
        protection: sandbox::choose(settings.engine.sandbox)?,
        hidden: vec![hidden.to_owned()],
    };
    Ok(replay_one(&spec, &sandbox, &test, scratch.path())?)
}
