//! Taking one of a gap's actions.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{RefineRequest, Result, Service};
use crate::coverage::BranchId;
use crate::query::GapActionKind;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GapActionRequest {
    pub kind: GapActionKind,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GapActionReply {
    /// What was done, and what the sender should know.
    pub messages: Vec<String>,
}

impl Service {
    pub async fn act_on_gap(
        &self,
        name: &str,
        id: BranchId,
        request: GapActionRequest,
    ) -> Result<GapActionReply> {
        let campaign = self.queries.campaign(name).await?;
        let (gap, action, record) = self.queries.gap_action(&campaign, id, request.kind).await?;
        let edits = itertools::join(&action.edits, ", ");
        let refinement = RefineRequest {
            edits: action.edits,
            typed: Vec::new(),
            reason: Some(format!("for the gap at {}", gap.place)),
            revision: None,
        };
        let mut messages = self.refine(name, refinement).await?.messages;
        messages.push(format!(
            "added to the draft: {edits}; `kleetune next {name}` applies it"
        ));
        let mut writer = self.store().write(campaign.id).await?;
        writer.add_gap_action(&record).await?;
        writer.commit().await?;
        Ok(GapActionReply { messages })
    }
}
