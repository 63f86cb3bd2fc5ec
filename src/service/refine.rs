//! Adding edits to the draft, giving their reasons, and undoing them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Service};
use crate::campaign::{Command, EditBatch};
use crate::query::DraftView;
use crate::space::{Edit, TypedEdit};
use crate::store::EditId;

/// Edits that are accepted or refused together.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RefineRequest {
    #[serde(default)]
    pub edits: Vec<Edit>,
    /// Further edits, which are read as the command line reads them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typed: Vec<TypedEdit>,
    pub reason: Option<String>,
    /// The draft's revision as the sender saw it.
    pub revision: Option<u32>,
}

/// Batches that are accepted or refused together, and can be undone one by one.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BatchesRequest {
    pub batches: Vec<EditBatch>,
    /// It goes before each batch's own.
    pub reason: Option<String>,
    /// The draft's revision as the sender saw it.
    pub revision: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoRequest {
    /// Without it, the last.
    pub edit: Option<EditId>,
    /// For the edits that reverse one which has taken effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The draft's revision as the sender saw it.
    pub revision: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReasonRequest {
    pub edit: EditId,
    /// Without it, the edit has none.
    pub reason: Option<String>,
    /// The draft's revision as the sender saw it.
    pub revision: Option<u32>,
}

impl Service {
    pub async fn refine(&self, name: &str, request: RefineRequest) -> Result<DraftView> {
        let mut edits = request.edits;
        for typed in request.typed {
            edits.extend(typed.into_edits()?);
        }
        let command = Command::Refine {
            batches: vec![EditBatch {
                edits,
                reason: request.reason,
            }],
            revision: request.revision,
        };
        self.change_draft(name, command).await
    }

    pub async fn add_batches(&self, name: &str, request: BatchesRequest) -> Result<DraftView> {
        let mut batches = request.batches;
        if let Some(shared) = &request.reason {
            batches.iter_mut().for_each(|it| it.put_first(shared));
        }
        let revision = request.revision;
        self.change_draft(name, Command::Refine { batches, revision })
            .await
    }

    pub async fn undo(&self, name: &str, request: UndoRequest) -> Result<DraftView> {
        let command = Command::Undo {
            edit: request.edit,
            reason: request.reason,
            revision: request.revision,
        };
        self.change_draft(name, command).await
    }

    pub async fn give_reason(&self, name: &str, request: ReasonRequest) -> Result<DraftView> {
        let command = Command::GiveReason {
            edit: request.edit,
            reason: request.reason,
            revision: request.revision,
        };
        self.change_draft(name, command).await
    }

    async fn change_draft(&self, name: &str, command: Command) -> Result<DraftView> {
        let messages = self.send(name, command).await?;
        Ok(DraftView {
            messages,
            ..self.queries.draft(name).await?
        })
    }
}
