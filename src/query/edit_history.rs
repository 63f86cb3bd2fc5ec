//! What each iteration's edits changed, beside what came of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Queries, Result};
use crate::analytics::Figures;
use crate::model::IterationNumber;
use crate::store::StoredEdit;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IterationRecord {
    pub number: IterationNumber,
    /// Of this iteration's trials alone.
    #[serde(flatten)]
    pub figures: Figures,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    /// The edits that made its space, in their order.
    pub edits: Vec<AppliedEdit>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AppliedEdit {
    #[serde(flatten)]
    pub edit: StoredEdit,
    /// What the edit sets, such as a default or a list of values, just before it.
    pub before: String,
    pub after: String,
}

impl Queries {
    pub async fn edit_history(&self, name: &str) -> Result<Vec<IterationRecord>> {
        let campaign = self.campaign(name).await?;
        let history = self.history(&campaign).await?;
        let iterations = self.store().iterations(campaign.id).await?;
        let mut edits = self.store().edits(campaign.id).await?;
        let before_first = self.store().space_before(campaign.id, IterationNumber(1));
        let mut space = before_first.await?.unwrap_or_default();
        let mut records = Vec::new();
        for iteration in iterations {
            let mut applied = Vec::new();
            for edit in edits.extract_if(.., |edit| edit.iteration == iteration.number) {
                let before = space.value_set_by(&edit.edit);
                // A fresh clone has all edits in one iteration, without what an import gained between them.
                space.refine_unchecked(&edit.edit).ok();
                applied.push(AppliedEdit {
                    before,
                    after: space.value_set_by(&edit.edit),
                    edit,
                });
            }
            records.push(IterationRecord {
                number: iteration.number,
                figures: history.figures_of(iteration.number),
                started_at: iteration.started_at,
                edits: applied,
            });
            space.clone_from(&iteration.space);
        }
        Ok(records)
    }
}
