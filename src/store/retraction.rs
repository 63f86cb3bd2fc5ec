//! Taking back the results of trials that ran on a broken machine.

use sqlx::types::Json;

use super::{CampaignId, Event, Result, Store, Writer};
use crate::model::TrialId;

/// Each takes the campaign, and the runs as a JSON list.
const STEPS: [&str; 6] = [
    // No test has the number 0, so a seed that is gone is never taken for a later test.
    "UPDATE trials SET seed_test = 0 WHERE campaign = ?1 AND seed_test IN
         (SELECT id FROM tests WHERE campaign = ?1 AND run IN (SELECT value FROM json_each(?2)))",
    "DELETE FROM tests WHERE campaign = ?1 AND run IN (SELECT value FROM json_each(?2))",
    "DELETE FROM run_details WHERE campaign = ?1 AND run IN (SELECT value FROM json_each(?2))",
    "UPDATE runs SET sequence = NULL, outcome = NULL, coverage = NULL, branches = NULL, finished_after = NULL,
         seconds = NULL WHERE campaign = ?1 AND id IN (SELECT value FROM json_each(?2))",
    // The rest close up, by way of negative numbers since no two may ever share one.
    "UPDATE runs SET sequence = -place
     FROM (SELECT id AS moved, row_number() OVER (ORDER BY sequence) AS place
           FROM runs WHERE campaign = ?1 AND sequence > 0)
     WHERE campaign = ?1 AND id = moved AND sequence != place",
    "UPDATE runs SET sequence = -sequence WHERE campaign = ?1 AND sequence < 0",
];

impl Store {
    /// How many of the first trials to finish are known to have run on a working machine.
    pub async fn cleared_trials(&self, campaign: CampaignId) -> Result<usize> {
        let query = sqlx::query_scalar("SELECT cleared_trials FROM campaigns WHERE id = ?");
        let count: u32 = query.bind(campaign.0).fetch_one(&self.readers).await?;
        Ok(count as usize)
    }
}

impl Writer {
    pub async fn set_cleared_trials(&mut self, count: usize) -> Result<()> {
        let query = sqlx::query("UPDATE campaigns SET cleared_trials = ? WHERE id = ?");
        query
            .bind(count as i64)
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// Makes finished trials unfinished again, without their tests and the bugs that only those show.
    pub async fn retract_trials(&mut self, trials: &[TrialId]) -> Result<()> {
        let runs: String = sqlx::query_scalar(
            "SELECT json_group_array(run) FROM trials WHERE campaign = ? AND id IN (SELECT value FROM json_each(?))",
        )
        .bind(self.campaign.0)
        .bind(Json(trials))
        .fetch_one(&mut *self.transaction)
        .await?;
        for step in STEPS {
            let query = sqlx::query(step).bind(self.campaign.0).bind(&runs);
            query.execute(&mut *self.transaction).await?;
        }
        self.tidy_bugs().await?;
        self.forget_lost_arrivals().await?;
        self.note_rewritten_runs().await?;
        let trials = trials.to_vec();
        self.announce(&Event::Retracted { trials }).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{BugReport, FinishedRun, KeptTest, TestId};
    use crate::store::fixtures::{add_trial_with, campaign_in_new_store};

    fn crash_at(line: u32) -> KeptTest {
        let bug = BugReport {
            kind: "ptr".into(),
            file: "a.c".into(),
            line,
            function: "main".into(),
            message: String::new(),
            reproduces: true,
        };
        KeptTest {
            name: String::new(),
            ktest: Vec::new(),
            branches: Default::default(),
            bug: Some(bug),
        }
    }

    #[tokio::test]
    async fn a_retracted_trial_is_unfinished_and_leaves_no_test_bug_or_gap_behind() {
        let (_folder, store, campaign) = campaign_in_new_store().await;
        add_trial_with(&store, campaign, 2, vec![crash_at(10), crash_at(20)]).await;
        add_trial_with(&store, campaign, 3, vec![crash_at(20)]).await;
        add_trial_with(&store, campaign, 1, Vec::new()).await;

        let mut writer = store.write(campaign).await.unwrap();
        writer.retract_trials(&[TrialId(2)]).await.unwrap();
        writer.commit().await.unwrap();

        let unfinished = store.unfinished_trials(campaign).await.unwrap();
        assert_eq!(unfinished.iter().map(|it| it.id.0).collect::<Vec<_>>(), [2]);
        let bugs = store.bugs(campaign).await.unwrap();
        let bugs: Vec<_> = bugs
            .iter()
            .map(|it| (it.report.line, it.first_trial, it.test))
            .collect();
        assert_eq!(bugs, [(20, Some(TrialId(3)), TestId(3))]);
        add_trial_with(&store, campaign, 2, Vec::new()).await;
        let after_the_first = store.finished_runs(campaign, 1).await.unwrap();
        let ids: Vec<_> = after_the_first
            .iter()
            .map(|run| match run {
                FinishedRun::Trial(trial) => trial.id.0,
                FinishedRun::Other(_) => panic!("only trials were stored"),
            })
            .collect();
        assert_eq!(ids, [1, 2]);
    }
}
