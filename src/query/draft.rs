//! The draft, and the versions of the space.

use super::{Queries, Result};
use crate::campaign::Draft;
use crate::model::IterationNumber;
use crate::space::{Space, SpaceChange};
use crate::store::StoredEdit;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use utoipa::ToSchema;

/// The edits that wait for the next iteration, and what they come to.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DraftView {
    /// Send it back with a change, to be refused if someone else got there first.
    pub revision: u32,
    /// The iteration that the draft is for.
    pub iteration: IterationNumber,
    pub edits: Vec<StoredEdit>,
    /// From the current iteration's space to `space`.
    pub diff: Vec<SpaceChange>,
    pub space: Space,
    /// What the sender of a change should know.
    pub messages: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IterationSpace {
    pub iteration: IterationNumber,
    #[schema(value_type = Space)]
    pub space: Arc<Space>,
}

impl Queries {
    pub async fn spaces(&self, name: &str) -> Result<Vec<IterationSpace>> {
        let iterations = self
            .store()
            .iterations(self.campaign(name).await?.id)
            .await?;
        Ok(iterations
            .into_iter()
            .map(|it| IterationSpace {
                iteration: it.number,
                space: it.space,
            })
            .collect())
    }

    pub async fn draft(&self, name: &str) -> Result<DraftView> {
        let draft = Draft::load(self.store(), self.campaign(name).await?.id).await?;
        let space = draft.space_with(&[])?;
        Ok(DraftView {
            revision: draft.revision,
            iteration: draft.iteration(),
            diff: draft.base.space.diff(&space),
            edits: draft.edits,
            space,
            messages: Vec::new(),
        })
    }
}
