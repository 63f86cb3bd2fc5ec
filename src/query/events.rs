//! Streams of events. Each reads the store at its own pace, so a slow client costs no memory.

use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::sync::watch;

use super::{Queries, QueryError, Result};
use crate::store::{CampaignId, EventId, Store, StoredEvent};

const PAGE_LENGTH: usize = 256;

/// How late a change that another process made may show.
const RECHECK_INTERVAL: Duration = Duration::from_secs(5);

/// Commits come in bursts, and each client reads them with one query.
const GATHERING_TIME: Duration = Duration::from_millis(50);

impl Queries {
    /// The events after `after`, or from now on, of one campaign or of all, until the shutdown.
    pub async fn events(
        &self,
        name: Option<&str>,
        after: Option<EventId>,
    ) -> Result<impl Stream<Item = Result<StoredEvent>> + use<>> {
        let campaign = match name {
            Some(name) => Some(self.campaign(name).await?.id),
            None => None,
        };
        let latest = self.store().latest_event().await?;
        // An id from the future is another data directory's, and would silence the stream.
        let after = after.filter(|after| after.0 <= latest.0).unwrap_or(latest);
        let cursor = EventCursor {
            store: self.store().clone(),
            commits: self.store().commits(),
            campaign,
            after,
            is_caught_up: false,
        };
        let pages = stream::try_unfold(cursor, |mut cursor| async {
            let page = cursor.next_page().await?;
            Ok::<_, QueryError>(Some((stream::iter(page).map(Ok), cursor)))
        });
        Ok(pages
            .try_flatten()
            .take_until(self.host.shutdown.clone().cancelled_owned()))
    }
}

/// How far one stream has read.
struct EventCursor {
    store: Store,
    commits: watch::Receiver<()>,
    campaign: Option<CampaignId>,
    after: EventId,
    is_caught_up: bool,
}

impl EventCursor {
    /// The page may be empty.
    async fn next_page(&mut self) -> Result<Vec<StoredEvent>> {
        if self.is_caught_up {
            let _ = tokio::time::timeout(RECHECK_INTERVAL, self.commits.changed()).await;
            tokio::time::sleep(GATHERING_TIME).await;
        }
        self.commits.mark_unchanged();
        let page = self
            .store
            .events_after(self.after, self.campaign, PAGE_LENGTH)
            .await?;
        self.is_caught_up = page.len() < PAGE_LENGTH;
        self.after = page.last().map_or(self.after, |event| event.id);
        Ok(page)
    }
}
