//! Adding edits to the draft, and undoing them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Service};
use crate::campaign::Command;
use crate::query::DraftView;
use crate::space::Edit;
use crate::store::EditId;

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

impl Service {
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
        let messages = self.send(name, command).await?;
        Ok(DraftView {
            messages,
            ..self.queries.draft(name).await?
        })
    }
}
