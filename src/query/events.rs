//! Streams of events. Each reads the store at its own pace, so a slow client costs no memory.

use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use super::{Queries, QueryError, Result};
use crate::store::{EventId, StoredEvent};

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
        let start = (self.store().clone(), self.store().commits(), after);
        let pages = stream::try_unfold(start, move |(store, mut commits, after)| async move {
            loop {
                commits.mark_unchanged();
                let page = store.events_after(after, campaign).await?;
                if let Some(last) = page.last().map(|event| event.id) {
                    let page = stream::iter(page).map(Ok);
                    return Ok::<_, QueryError>(Some((page, (store, commits, last))));
                }
                let _ = tokio::time::timeout(RECHECK_INTERVAL, commits.changed()).await;
                tokio::time::sleep(GATHERING_TIME).await;
            }
        });
        Ok(pages
            .try_flatten()
            .take_until(self.host.shutdown.clone().cancelled_owned()))
    }
}
