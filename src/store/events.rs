//! The log of what happened, which event streams read.

use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::columns::RowExt;
use super::{CampaignId, Result, State, StateName, Store, Writer};
use crate::analytics::Figures;
use crate::model::reach::SearchNumber;
use crate::model::{IterationNumber, OutcomeKind, TrialId};

/// Rises across all campaigns of a data directory.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
pub struct EventId(pub i64);

/// Something that changed in a campaign. Clients ignore kinds that they do not know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// A trial began to run, or set out for a cluster's queue.
    Started {
        trial: TrialId,
    },
    /// A cluster's jobs were submitted, started, or wait for another reason.
    Jobs,
    /// A trial finished. The figures are the whole campaign's.
    Trial {
        trial: TrialId,
        iteration: IterationNumber,
        coverage: u32,
        outcome: OutcomeKind,
        #[serde(flatten)]
        figures: Figures,
    },
    /// These failed trials ran on a broken machine. They no longer count, and will run again.
    Retracted {
        trials: Vec<TrialId>,
    },
    /// An engine does not work, and the others go on without it.
    EngineOut {
        engine: String,
        reason: String,
    },
    /// Examples were added or removed, and Acc may have changed with them.
    Examples,
    /// A mutation run finished, and so many of its tests were kept.
    Mutation {
        tests: u32,
    },
    /// A search for lines began, finished a run, or ended.
    Reach {
        search: SearchNumber,
    },
    State {
        state: StateName,
        reason: Option<String>,
    },
    /// An iteration began.
    Iteration {
        iteration: IterationNumber,
    },
    Draft {
        revision: u32,
    },
    /// The budget or another setting changed.
    Settings,
    /// A group was made, renamed or deleted.
    Groups,
    /// A file left the scope, and every figure was counted again.
    Scope,
    /// An action was taken on a gap.
    GapAction,
    /// A map was fitted anew, at someone's request.
    Map,
    /// The campaign is gone, and its earlier events with it.
    Deleted,
}

impl Event {
    pub(super) fn state(state: &State) -> Self {
        Self::State {
            state: state.name(),
            reason: state.reason(),
        }
    }
}

/// One message of the event stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = CampaignEvent)]
pub struct StoredEvent {
    pub id: EventId,
    pub campaign: String,
    #[serde(flatten)]
    pub event: Event,
}

impl Store {
    pub async fn latest_event(&self) -> Result<EventId> {
        let id = sqlx::query_scalar(
            "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'",
        )
        .fetch_one(&self.readers)
        .await?;
        Ok(EventId(id))
    }

    /// The next events, of one campaign or of all.
    pub async fn events_after(
        &self,
        after: EventId,
        campaign: Option<CampaignId>,
        limit: usize,
    ) -> Result<Vec<StoredEvent>> {
        // As one query it would use no index, and read the other campaigns' events each time.
        // Without the `+`, SQLite compiles the query again whenever the limit is bound.
        let query = match campaign {
            Some(campaign) => sqlx::query(
                "SELECT id, name, event FROM named_events
                 WHERE campaign = ? AND id > ? ORDER BY id LIMIT +?",
            )
            .bind(campaign.0),
            None => sqlx::query(
                "SELECT id, name, event FROM named_events
                 WHERE id > ? ORDER BY id LIMIT +?",
            ),
        };
        let rows = query
            .bind(after.0)
            .bind(limit as i64)
            .fetch_all(&self.readers)
            .await?;
        rows.iter()
            .map(|row| {
                Ok(StoredEvent {
                    id: EventId(row.try_get("id")?),
                    campaign: row.try_get("name")?,
                    event: row.json("event")?,
                })
            })
            .collect()
    }
}

impl Writer {
    /// Announces the campaign's deletion in a place that outlasts it.
    pub(super) async fn announce_deletion(&mut self) -> Result<()> {
        self.announce(&Event::Deleted).await?;
        sqlx::query(
            "INSERT INTO deletions SELECT * FROM named_events WHERE id = last_insert_rowid()",
        )
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    pub async fn announce(&mut self, event: &Event) -> Result<()> {
        sqlx::query("INSERT INTO events (campaign, event) VALUES (?, ?)")
            .bind(self.campaign.0)
            .bind(Json(event))
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
