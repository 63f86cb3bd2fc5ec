//! Searches for lines, and the runs that they make.

use sqlx::Row;
use sqlx::types::Json;

use super::columns::RowExt;
use super::{CampaignId, Event, Result, Store, Writer};
use crate::model::reach::{
    GoalStanding, ReachGoal, ReachOrder, ReachSearch, SearchNumber, SearchProgress,
};
use crate::model::{FinishedOther, KeptTest, RunKind, TestRecord};

impl Store {
    /// Oldest first.
    pub async fn search_numbers(&self, campaign: CampaignId) -> Result<Vec<SearchNumber>> {
        let query =
            sqlx::query_scalar("SELECT number FROM searches WHERE campaign = ? ORDER BY number");
        let numbers = query.bind(campaign.0).fetch_all(&self.readers).await?;
        Ok(numbers.into_iter().map(SearchNumber).collect())
    }

    /// The oldest that has not ended.
    pub async fn unfinished_search(&self, campaign: CampaignId) -> Result<Option<SearchNumber>> {
        let query = sqlx::query_scalar::<_, Option<u32>>(
            "SELECT min(number) FROM searches WHERE campaign = ? AND progress ->> 'end' IS NULL",
        );
        Ok(query
            .bind(campaign.0)
            .fetch_one(&self.readers)
            .await?
            .map(SearchNumber))
    }

    pub async fn search(
        &self,
        campaign: CampaignId,
        number: SearchNumber,
    ) -> Result<Option<ReachSearch>> {
        let query = sqlx::query(
            "SELECT request, progress, goals,
                 (SELECT json_group_array(json(standing) ORDER BY goal) FROM search_goals
                  WHERE campaign = ?1 AND search = ?2) AS standings
             FROM searches WHERE campaign = ?1 AND number = ?2",
        );
        let row = query
            .bind(campaign.0)
            .bind(number.0)
            .fetch_optional(&self.readers)
            .await?;
        row.map(|row| {
            Ok(ReachSearch {
                number,
                order: row.json("request")?,
                goals: row.json("goals")?,
                standings: row.json("standings")?,
                progress: row.json("progress")?,
            })
        })
        .transpose()
    }

    /// The file that the search was given, if any.
    pub async fn sarif_of(
        &self,
        campaign: CampaignId,
        number: SearchNumber,
    ) -> Result<Option<String>> {
        let query =
            sqlx::query_scalar("SELECT sarif FROM search_files WHERE campaign = ? AND search = ?");
        Ok(query
            .bind(campaign.0)
            .bind(number.0)
            .fetch_optional(&self.readers)
            .await?)
    }
}

impl Writer {
    pub async fn add_search(
        &mut self,
        order: &ReachOrder,
        goals: &[ReachGoal],
        sarif: Option<&str>,
    ) -> Result<SearchNumber> {
        let query = sqlx::query(
            "INSERT INTO searches (campaign, number, request, progress, goals)
             VALUES (?1, (SELECT coalesce(max(number), 0) + 1 FROM searches WHERE campaign = ?1), ?2, '{}', ?3)
             RETURNING number",
        );
        let query = query
            .bind(self.campaign.0)
            .bind(Json(order))
            .bind(Json(goals));
        let number = SearchNumber(
            query
                .fetch_one(&mut *self.transaction)
                .await?
                .try_get("number")?,
        );
        for goal in 0..goals.len() {
            self.set_standing(number, goal, &GoalStanding::default())
                .await?;
        }
        if let Some(sarif) = sarif {
            let query =
                sqlx::query("INSERT INTO search_files (campaign, search, sarif) VALUES (?, ?, ?)");
            let query = query.bind(self.campaign.0).bind(number.0).bind(sarif);
            query.execute(&mut *self.transaction).await?;
        }
        self.announce(&Event::Reach { search: number }).await?;
        Ok(number)
    }

    /// Stores its progress, and the standings of these goals.
    pub async fn update_search(&mut self, search: &ReachSearch, goals: &[usize]) -> Result<()> {
        self.set_search_progress(search.number, &search.progress)
            .await?;
        for &goal in goals {
            self.set_standing(search.number, goal, &search.standings[goal])
                .await?;
        }
        self.announce(&Event::Reach {
            search: search.number,
        })
        .await
    }

    pub async fn set_search_progress(
        &mut self,
        number: SearchNumber,
        progress: &SearchProgress,
    ) -> Result<()> {
        let query =
            sqlx::query("UPDATE searches SET progress = ? WHERE campaign = ? AND number = ?");
        let query = query
            .bind(Json(progress))
            .bind(self.campaign.0)
            .bind(number.0);
        query.execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// A reach run gets its row only now, so that a new iteration does not discard it.
    pub async fn add_reach_run(
        &mut self,
        finished: &FinishedOther,
        tests: &[KeptTest],
    ) -> Result<Vec<TestRecord>> {
        let run = self.add_run(RunKind::Reach, finished.iteration).await?;
        self.finish_other(run, finished, tests).await
    }

    /// After tests were deleted, whose numbers may be given out again.
    pub(super) async fn forget_lost_arrivals(&mut self) -> Result<()> {
        let query = sqlx::query(
            "UPDATE search_goals SET standing = json_remove(standing, '$.steps', '$.test')
             WHERE campaign = ?1 AND standing ->> 'test' NOT IN (SELECT id FROM tests WHERE campaign = ?1)",
        );
        query
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    async fn set_standing(
        &mut self,
        search: SearchNumber,
        goal: usize,
        standing: &GoalStanding,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR REPLACE INTO search_goals (campaign, search, goal, standing) VALUES (?, ?, ?, ?)",
        );
        let query = query.bind(self.campaign.0).bind(search.0).bind(goal as i64);
        query
            .bind(Json(standing))
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
