//! The draft, and the versions of the space.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Service};
use crate::campaign::{Command, Draft};
use crate::model::IterationNumber;
use crate::space::{Edit, Space, SpaceChange};
use crate::store::{EditId, StoredEdit};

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

/// Edits that are accepted or refused together.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RefineRequest {
    pub edits: Vec<Edit>,
    pub reason: Option<String>,
    /// The draft's revision as the sender saw it.
    pub revision: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoRequest {
    /// Without it, the last.
    pub edit: Option<EditId>,
    /// The draft's revision as the sender saw it.
    pub revision: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IterationSpace {
    pub iteration: IterationNumber,
    #[schema(value_type = Space)]
    pub space: Arc<Space>,
}

impl Service {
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

    pub async fn refine(
        &self,
        name: &str,
        RefineRequest {
            edits,
            reason,
            revision,
        }: RefineRequest,
    ) -> Result<DraftView> {
        self.change_draft(
            name,
            Command::Refine {
                edits,
                reason,
                revision,
            },
        )
        .await
    }

    pub async fn undo(
        &self,
        name: &str,
        UndoRequest { edit, revision }: UndoRequest,
    ) -> Result<DraftView> {
        self.change_draft(name, Command::Undo { edit, revision })
            .await
    }

    async fn change_draft(&self, name: &str, command: Command) -> Result<DraftView> {
        let messages = self.send(&self.campaign(name).await?, command).await?;
        Ok(DraftView {
            messages,
            ..self.draft(name).await?
        })
    }
}
