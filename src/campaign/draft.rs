//! The edits that wait for the next iteration.

use super::CampaignError;
use super::error::DraftError;
use crate::model::IterationNumber;
use crate::space::{Edit, Space};
use crate::store::{CampaignId, EditId, Iteration, Store, StoredEdit, Writer};

/// The draft as it was at one revision.
#[derive(Clone, Debug)]
pub struct Draft {
    pub revision: u32,
    /// The latest iteration, whose space the edits change.
    pub base: Iteration,
    pub edits: Vec<StoredEdit>,
}

impl Draft {
    pub async fn load(store: &Store, campaign: CampaignId) -> Result<Self, CampaignError> {
        // The revision is read first, so that a change between these reads makes it stale.
        let revision = store.campaign(campaign).await?.draft_revision;
        let base = store.latest_iteration(campaign).await?;
        let mut edits = store.edits(campaign).await?;
        edits.retain(|edit| edit.iteration > base.number);
        Ok(Self {
            revision,
            base,
            edits,
        })
    }

    /// The iteration that the draft is for.
    pub fn iteration(&self) -> IterationNumber {
        IterationNumber(self.base.number.0 + 1)
    }

    /// The space with the draft applied, and then `more`.
    pub fn space_with(&self, more: &[Edit]) -> Result<Space, CampaignError> {
        Ok(self
            .base
            .space
            .refined(self.edits.iter().map(|stored| &stored.edit).chain(more))?)
    }

    /// The edits that were made together, in their order.
    pub fn batches(&self) -> Vec<Vec<Edit>> {
        let batches = self.edits.chunk_by(|a, b| a.batch == b.batch);
        batches
            .map(|batch| batch.iter().map(|stored| stored.edit.clone()).collect())
            .collect()
    }

    /// Refuses if the sender saw an earlier draft than this.
    pub(super) fn seen_at(self, revision: Option<u32>) -> Result<Self, CampaignError> {
        if revision.is_none_or(|revision| revision == self.revision) {
            Ok(self)
        } else {
            Err(CampaignError::DraftChanged)
        }
    }

    /// Begins the transaction that changes the draft.
    pub(super) async fn write(
        &self,
        store: &Store,
        campaign: CampaignId,
    ) -> Result<Writer, CampaignError> {
        let mut writer = store.write(campaign).await?;
        if writer.advance_draft(self.revision).await? {
            Ok(writer)
        } else {
            Err(CampaignError::DraftChanged)
        }
    }

    /// A notice for each edit of the draft that one of `edits` would replace.
    pub(super) fn overridden_by(&self, edits: &[Edit]) -> Vec<String> {
        self.edits
            .iter()
            .filter(|earlier| edits.iter().any(|edit| edit.overrides(&earlier.edit)))
            .map(|earlier| {
                format!(
                    "this overrides edit {} of {:.0}: {}",
                    earlier.id, earlier.made_at, earlier.edit
                )
            })
            .collect()
    }

    /// What takes back an edit and those made together with it, if it has taken effect.
    pub(super) async fn reversal_of(
        &self,
        store: &Store,
        campaign: CampaignId,
        edit: EditId,
    ) -> Result<Option<Vec<Edit>>, CampaignError> {
        let edits = store.edits(campaign).await?;

        let Some(chosen) = edits
            .iter()
            .find(|stored| stored.id == edit && stored.iteration <= self.base.number)
        else {
            return Ok(None);
        };
        let Some(before) = store.space_before(campaign, chosen.iteration).await? else {
            return Ok(None);
        };
        let is_overridden_by = |later: &&StoredEdit| {
            let mut batch = edits.iter().filter(|stored| stored.batch == chosen.batch);
            later.batch > chosen.batch && batch.any(|stored| later.edit.overrides(&stored.edit))
        };
        if let Some(later) = edits.iter().find(is_overridden_by) {
            return Err(DraftError::Replaced {
                edit,
                later: later.id,
                later_edit: Box::new(later.edit.clone()),
            }
            .into());
        }
        let of_batches = |batches: std::ops::Range<u32>| {
            edits
                .iter()
                .filter(move |stored| {
                    stored.iteration == chosen.iteration && batches.contains(&stored.batch)
                })
                .map(|stored| &stored.edit)
        };
        before
            .reversal(
                of_batches(0..chosen.batch),
                of_batches(chosen.batch..chosen.batch + 1),
            )
            .map(Some)
            .map_err(|cause| DraftError::Irreversible(cause).into())
    }

    /// The edits that were made together with this one, or with the last. The draft must be sound
    /// without them.
    pub(super) fn batch_to_undo(
        &self,
        edit: Option<EditId>,
    ) -> Result<Vec<&StoredEdit>, CampaignError> {
        let chosen = self
            .edits
            .iter()
            .rfind(|stored| edit.is_none_or(|id| stored.id == id))
            .ok_or(edit.map_or(DraftError::Empty, DraftError::NoSuchEdit))?;
        let (batch, rest): (Vec<_>, Vec<_>) = self
            .edits
            .iter()
            .partition(|stored| stored.batch == chosen.batch);
        self.base
            .space
            .refined(rest.iter().map(|stored| &stored.edit))
            .map_err(|cause| DraftError::StillNeeded {
                edit: chosen.id,
                cause,
            })?;
        Ok(batch)
    }
}
