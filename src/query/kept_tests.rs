//! Kept tests: which one reaches a branch, and which bugs they show.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Queries, QueryError, Result};
use crate::coverage::{BranchId, SourceLocation};
use crate::history::History;
use crate::interchange::TypedInput;
use crate::model::{BranchOrigin, BugId, BugReport, TestId, TrialId};
use crate::replay::{TestFileError, input_of};
use crate::store::{StoredCampaign, StoredExample, StoredTest};
use crate::toolchain::shell_word;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TestSummary {
    pub id: TestId,
    /// Null for an example, a mutant or the test of a search.
    #[schema(required)]
    pub trial: Option<TrialId>,
    pub origin: BranchOrigin,
    /// Its file name in KLEE's output folder, or where an example came from.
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
            origin: test.origin,
            name: test.name.clone(),
            coverage: test.branches.len(),
            bug: test.bug,
        }
    }
}

impl From<StoredExample> for TestSummary {
    fn from(example: StoredExample) -> Self {
        Self {
            id: example.test,
            trial: None,
            origin: BranchOrigin::Examples,
            name: example.name,
            coverage: example.branches.len(),
            bug: example.bug,
        }
    }
}

/// A kept test with its input.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TestView {
    #[serde(flatten)]
    pub summary: TestSummary,
    #[serde(flatten)]
    pub input: TypedInput,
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
    /// What showed it first.
    pub origin: BranchOrigin,
    /// Null if that was no trial.
    #[schema(required)]
    pub first_trial: Option<TrialId>,
    /// The first test that reproduces it natively, or else the first that showed it.
    pub test: TestId,
    /// That test's input. Null if it is in a format that only a fork's klee-replay reads.
    #[schema(required)]
    pub input: Option<TypedInput>,
    /// How many trials showed it.
    pub trials: u32,
    /// A shell command that replays the test in the sandbox.
    pub command: String,
}

impl Queries {
    pub async fn tests(&self, name: &str) -> Result<Vec<TestSummary>> {
        let campaign = self.campaign(name).await?;
        let examples = self.store().examples(campaign.id).await?;
        let mut tests = Vec::from_iter(examples.into_iter().map(TestSummary::from));
        for trial in &self.history(&campaign).await?.trials {
            tests.extend(
                self.store()
                    .tests_of(campaign.id, trial.id)
                    .await?
                    .iter()
                    .map(TestSummary::from),
            );
        }
        tests.extend(
            self.store()
                .tests_beside_trials(campaign.id, None)
                .await?
                .iter()
                .map(TestSummary::from),
        );
        Ok(tests)
    }

    /// The bytes of the test's `.ktest` file.
    pub async fn ktest(&self, name: &str, id: TestId) -> Result<Vec<u8>> {
        let campaign = self.campaign(name).await?;
        Ok(self.stored_test(&campaign, id).await?.ktest)
    }

    pub async fn test(&self, name: &str, id: TestId) -> Result<TestView> {
        let campaign = self.campaign(name).await?;
        let test = self.stored_test(&campaign, id).await?;
        let input = typed_input(&campaign, &test);
        Ok(TestView {
            summary: TestSummary::from(&test),
            input: input.map_err(|cause| QueryError::UnreadableTest { id, cause })?,
        })
    }

    pub(super) async fn stored_test(
        &self,
        campaign: &StoredCampaign,
        id: TestId,
    ) -> Result<StoredTest> {
        let test = self.store().test(campaign.id, id).await?;
        test.ok_or_else(|| QueryError::NoTest {
            campaign: campaign.name.clone(),
            id,
        })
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
            return Err(QueryError::NoBranchAt {
                campaign: name.to_owned(),
                location: location.clone(),
            });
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
        if !history.tally.covered.contains(branch) {
            return Ok(None);
        }
        let finder = history
            .contributions
            .iter()
            .enumerate()
            .find(|(_, it)| it.added.contains(branch));
        if let Some((before, run)) = finder.filter(|(_, it)| it.origin != BranchOrigin::Examples) {
            let sequence = (run.after_trials + before + 1) as u32;
            let tests = self
                .store()
                .tests_beside_trials(campaign.id, Some(sequence))
                .await?;
            return Ok(tests
                .iter()
                .find(|test| test.branches.contains(branch))
                .map(Into::into));
        }
        let mut examples = self.store().examples(campaign.id).await?.into_iter();
        let example = examples.find(|example| example.branches.contains(branch));
        Ok(example.map(TestSummary::from))
    }

    pub async fn bugs(&self, name: &str) -> Result<Vec<BugSummary>> {
        let campaign = self.campaign(name).await?;
        let data_dir = self.host.data_dir.to_string_lossy();
        let data_dir = shell_word(&data_dir);
        let mut bugs = Vec::new();
        for bug in self.store().bugs(campaign.id).await? {
            let test = self.stored_test(&campaign, bug.test).await?;
            bugs.push(BugSummary {
                id: bug.id,
                report: bug.report,
                origin: bug.origin,
                first_trial: bug.first_trial,
                test: bug.test,
                input: typed_input(&campaign, &test).ok(),
                trials: bug.trials,
                command: format!("kleetune --data-dir {data_dir} replay {name} {}", bug.test),
            });
        }
        Ok(bugs)
    }
}

pub(super) fn typed_input(
    campaign: &StoredCampaign,
    test: &StoredTest,
) -> std::result::Result<TypedInput, TestFileError> {
    let input = input_of(&test.ktest)?;
    let target = campaign.replayed_target_or_default();
    Ok(TypedInput::of(&input, &target, &test.id.file_name()))
}
