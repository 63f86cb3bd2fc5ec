//! Taking one of a gap's actions.

use itertools::Either;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ExamplesReply, RefineRequest, Result, SearchRequest, Service, ServiceError};
use crate::campaign::Command;
use crate::coverage::BranchId;
use crate::interchange::examples::ExampleUpload;
use crate::model::reach::SearchNumber;
use crate::query::GapActionKind;
use crate::store::{StoredCampaign, StoredGapAction};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GapActionRequest {
    pub kind: GapActionKind,
    /// The gap's, as the sender saw it. If the scope has changed since, nothing is done.
    pub numbering: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GapActionReply {
    /// What was done, and what the sender should know.
    pub messages: Vec<String>,
    /// The search that the action `reach` has started.
    #[schema(required)]
    pub search: Option<SearchNumber>,
}

impl Service {
    pub async fn act_on_gap(
        &self,
        name: &str,
        id: BranchId,
        GapActionRequest { kind, numbering }: GapActionRequest,
    ) -> Result<GapActionReply> {
        let _same_branches = match kind {
            GapActionKind::Exclude => Either::Left(self.renumbering.write().await),
            _ => Either::Right(self.renumbering.read().await),
        };
        let campaign = self.queries.campaign(name).await?;
        let (gap, action, record) = self
            .queries
            .gap_action(&campaign, id, numbering, kind)
            .await?;
        let mut search = None;
        let messages = match action.kind {
            GapActionKind::Example => return Err(ServiceError::ExampleNeeded(action.command)),
            // The gap goes with its file, so there is nothing to follow up.
            GapActionKind::Exclude => self.send(name, Command::ExcludeFile(gap.file)).await?,
            GapActionKind::Reach => {
                let lines = gap
                    .destination
                    .iter()
                    .map(|it| format!("{}:{}", it.file, it.line));
                let request = SearchRequest {
                    lines: lines.collect(),
                    ..SearchRequest::default()
                };
                let number = self.start_search(name, request).await?.summary.number;
                self.record_gap_action(&campaign, &record).await?;
                search = Some(number);
                vec![format!("search {number} has begun")]
            }
            GapActionKind::Focus
            | GapActionKind::Enlarge
            | GapActionKind::Option
            | GapActionKind::Model => {
                let edits = itertools::join(&action.edits, ", ");
                let refinement = RefineRequest {
                    edits: action.edits,
                    typed: Vec::new(),
                    reason: Some(format!("for the gap at {}", gap.place)),
                    revision: None,
                };
                let mut messages = self.refine(name, refinement).await?.messages;
                self.record_gap_action(&campaign, &record).await?;
                messages.push(format!(
                    "added to the draft: {edits}; `kleetune next {name}` applies it"
                ));
                messages
            }
        };
        Ok(GapActionReply { messages, search })
    }

    /// Adds examples as a gap's action, and says what they gained there.
    pub async fn add_examples_for_gap(
        &self,
        name: &str,
        id: BranchId,
        numbering: Option<u32>,
        upload: ExampleUpload,
    ) -> Result<ExamplesReply> {
        let _same_branches = self.renumbering.read().await;
        let campaign = self.queries.campaign(name).await?;
        let (gap, _, record) = self
            .queries
            .gap_action(&campaign, id, numbering, GapActionKind::Example)
            .await?;
        let mut reply = self.add_upload(name, upload).await?;
        if !reply.examples.is_empty() {
            self.record_gap_action(&campaign, &record).await?;
            let history = self.host.histories.of(campaign.id).await?;
            reply
                .messages
                .push(match (&record.branches & &history.tally.covered).len() {
                    0 => format!("the gap at {} is still open", gap.place),
                    gained => format!(
                        "the gap at {} is closed, and {gained} of its {} branches are covered",
                        gap.place,
                        record.branches.len()
                    ),
                });
        }
        Ok(reply)
    }

    async fn record_gap_action(
        &self,
        campaign: &StoredCampaign,
        record: &StoredGapAction,
    ) -> Result<()> {
        let mut writer = self.store().write(campaign.id).await?;
        writer.add_gap_action(record).await?;
        writer.commit().await?;
        Ok(())
    }
}
