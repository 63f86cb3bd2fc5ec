//! The latest result of each analysis.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::model::IterationNumber;
use crate::store::CampaignId;

/// The results kept; the one unused for longest goes first.
const CACHED_RESULTS: usize = 128;

/// Which of a campaign's trials to look at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Scope {
    /// One iteration. Without it, the whole campaign.
    #[param(value_type = Option<u32>)]
    pub iteration: Option<IterationNumber>,
}

/// Finished runs only ever grow in number, within one generation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct DataVersion {
    pub generation: u32,
    pub trials: usize,
    pub contributions: usize,
    pub space: IterationNumber,
}

impl DataVersion {
    /// Of a result that new runs leave valid.
    pub fn of_generation(generation: u32) -> Self {
        Self {
            generation,
            trials: 0,
            contributions: 0,
            space: IterationNumber(0),
        }
    }
}

/// Whoever computes the result holds the lock, so that others wait for it and do not repeat it.
type CachedResult = tokio::sync::Mutex<Option<(DataVersion, Arc<dyn Any + Send + Sync>)>>;

type CachedResults = IndexMap<(CampaignId, Scope, TypeId, String), Arc<CachedResult>>;

#[derive(Default)]
pub(super) struct AnalysisCache(Mutex<CachedResults>);

impl AnalysisCache {
    /// The place for the result of type `T` that has this key.
    pub fn slot<T: Any>(
        &self,
        campaign: CampaignId,
        scope: Scope,
        key: String,
    ) -> Arc<CachedResult> {
        let key = (campaign, scope, TypeId::of::<T>(), key);
        let mut results = self.results();
        let slot = results.shift_remove(&key).unwrap_or_default();
        results.insert(key, Arc::clone(&slot));
        if results.len() > CACHED_RESULTS {
            results.shift_remove_index(0);
        }
        slot
    }

    pub fn forget(&self, campaign: CampaignId) {
        self.results().retain(|(id, ..), _| *id != campaign);
    }

    fn results(&self) -> MutexGuard<'_, CachedResults> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
