//! What each run of a study had found at the last moment that was asked for.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;

use crate::analytics::study::RunYield;
use crate::store::CampaignId;

pub(super) type YieldCache = Mutex<HashMap<CampaignId, (YieldVersion, Arc<RunYield>)>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct YieldVersion {
    pub generation: u32,
    pub elapsed: f64,
    pub until: f64,
    pub last_step: Option<f64>,
}
