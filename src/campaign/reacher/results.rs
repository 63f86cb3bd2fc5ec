//! Storing what a search's run came to.

use itertools::Itertools;

use super::Reacher;
use crate::campaign::error::{Obstacle, Result};
use crate::campaign::gains::{known_crashes, make_whole, new_tests};
use crate::coverage::BranchSet;
use crate::executor::AttemptEnd;
use crate::model::reach::{ArrivingTest, ReachAim, ReachAttempt};
use crate::model::{BugReport, FinishedOther, IterationNumber, RunKind, RunResult, TestRecord};
use crate::reach::learn;
use crate::threads::unblock;

/// This often in a row, the machine needs a look.
const MOST_INTERRUPTIONS: u32 = 10;

/// What a run has added to its campaign.
#[derive(Default)]
pub struct ReachGain {
    pub tests: Vec<TestRecord>,
    pub bugs: Vec<BugReport>,
}

impl Reacher {
    /// An error ends the search. `elapsed` is the campaign's clock.
    pub async fn collect(
        &mut self,
        number: u32,
        end: AttemptEnd,
        iteration: IterationNumber,
        elapsed: f64,
    ) -> Result<ReachGain> {
        let under_way = &mut self.search.progress.under_way;
        let Some(attempt) = under_way.extract_if(.., |it| it.number == number).next() else {
            return Ok(ReachGain::default());
        };
        let gain = match end {
            AttemptEnd::Finished(result) => {
                self.store(&attempt, *result, iteration, elapsed).await?
            }
            AttemptEnd::Blocked(reason) => return Err(Obstacle::JobBlocked { reason }.into()),
            AttemptEnd::Failed(reason) => {
                self.interruptions += 1;
                if self.interruptions >= MOST_INTERRUPTIONS {
                    let times = self.interruptions;
                    return Err(Obstacle::ReachInterrupted { times, reason }.into());
                }
                tracing::warn!("a reach run was interrupted: {reason}");
                ReachGain::default()
            }
            AttemptEnd::Displaced(_) | AttemptEnd::Cancelled | AttemptEnd::Detached => {
                ReachGain::default()
            }
        };
        let folder = self.kit.folder_of(&self.search, number);
        if let Err(error) = unblock(move || folder.remove()).await {
            tracing::warn!("cannot remove the folder of a reach run: {error}");
        }
        Ok(gain)
    }

    async fn store(
        &mut self,
        attempt: &ReachAttempt,
        result: RunResult,
        iteration: IterationNumber,
        elapsed: f64,
    ) -> Result<ReachGain> {
        let (store, campaign) = (self.host.store.clone(), self.campaign);
        if let Some(file) = self.kit.target.touched_file() {
            return Err(Obstacle::FileChanged(file.to_owned()).into());
        }
        let (finding, mut tests) = (result.reach.unwrap_or_default(), result.measurement.kept);
        if let ReachAim::Window { seed, .. } = attempt.aim {
            match store.test(campaign, seed).await? {
                Some(seed) => make_whole(&mut tests, &seed),
                // Its trial has been retracted, and the tests may be patches on it.
                None => tests.clear(),
            }
        }
        let covered = self.covered().await?;
        let witnesses = finding.witnesses();
        let is_witness = |name: &str| witnesses.iter().any(|it| it == name);
        let tests = new_tests(
            tests,
            covered.clone(),
            &known_crashes(&store, campaign).await?,
            is_witness,
        );
        let finished = FinishedOther {
            kind: RunKind::Reach,
            iteration,
            branches: BranchSet::union_of(tests.iter().map(|test| &test.branches)),
            finished_after: elapsed,
            seconds: result.times.total(),
            mutation: None,
        };

        let mut writer = store.write(campaign).await?;
        let records = writer.add_reach_run(&finished, &tests).await?;
        let arrivals = finding.arrivals.iter().filter_map(|arrival| {
            let test = match &arrival.test {
                ArrivingTest::Stored(id) => *id,
                ArrivingTest::Written(name) => {
                    records[tests.iter().position(|it| it.name == *name)?].id
                }
            };
            Some((arrival.goal, arrival.steps, test))
        });
        // If the commit fails, the search must not name tests that were never stored.
        let mut search = self.search.clone();
        let yielded = (finished.seconds, tests.len());
        let changed = learn(
            &mut search,
            &attempt.aim,
            &arrivals.collect_vec(),
            finding.exploration,
            yielded,
        );
        search.progress.leads.extend(finding.leads);
        if self.jobs.is_some() {
            self.least_elapsed += finished.seconds / (self.attempts.len() + 1) as f64;
        }
        search.progress.elapsed = self.clock.seconds().max(self.least_elapsed);
        writer.update_search(&search, &changed).await?;
        writer.commit().await?;

        (self.search, self.interruptions) = (search, 0);
        self.known_acc += finished.branches.count_beyond(&covered);
        records
            .iter()
            .for_each(|test| self.corpus.add(test.clone()));
        let firsts = tests
            .into_iter()
            .zip(&records)
            .filter(|(_, record)| record.found_bug);
        Ok(ReachGain {
            bugs: firsts.filter_map(|(test, _)| test.bug).collect(),
            tests: records,
        })
    }
}
