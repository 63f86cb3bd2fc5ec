//! Changing the draft.

use super::Orchestrator;
use crate::campaign::error::{DraftError, Result};
use crate::campaign::{Draft, ToolchainError};
use crate::space::{Edit, EditError, Space};
use crate::store::{Author, EditId};
use crate::threads::unblock;
use crate::toolchain::Klee;
use crate::tuner::TunerKind;

impl Orchestrator {
    pub(super) async fn refine(
        &self,
        edits: &[Edit],
        reason: Option<&str>,
        revision: Option<u32>,
    ) -> Result<Vec<String>> {
        if edits.is_empty() {
            return Err(DraftError::NoEdits.into());
        }
        let draft = self.draft().await?.seen_at(revision)?;
        let refined = draft.space_with(edits)?;
        if edits.iter().any(|edit| matches!(edit, Edit::Focus { .. })) {
            let branches = self.host.store.branches(self.campaign.id).await?;
            let mut places = refined.focus.iter();
            places
                .try_for_each(|place| branches.check_place(place))
                .map_err(DraftError::Focus)?;
        }
        let names_something_new = |edit: &Edit| {
            matches!(
                edit,
                Edit::Add { .. }
                    | Edit::AddParameter { .. }
                    | Edit::Fix { .. }
                    | Edit::Include { .. }
            )
        };
        if edits.iter().any(names_something_new) {
            self.check_against_klee(&draft.space_with(&[])?, &refined)
                .await?;
        }
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        writer
            .add_edits(draft.iteration(), edits, reason, Author::User)
            .await?;
        writer.commit().await?;
        let mut notices = draft.overridden_by(edits);
        let tuner = self
            .campaign
            .setup
            .as_ref()
            .map(|setup| TunerKind::of(&setup.settings.tuner));
        if let Some(tuner) = tuner.filter(|tuner| !tuner.heeds_focus())
            && edits.iter().any(|edit| matches!(edit, Edit::Focus { .. }))
        {
            notices.push(format!(
                "the tuner {tuner} takes no notice of a focus, but `status` reports on it"
            ));
        }
        Ok(notices)
    }

    /// Refuses only what the edits bring in, so that a space can be mended step by step.
    async fn check_against_klee(&self, before: &Space, after: &Space) -> Result {
        let unusable = before.unusable_paths();
        let mut faults = after.unusable_paths().into_iter();
        if let Some(fault) = faults.find(|fault| !unusable.contains(fault)) {
            return Err(EditError::from(fault).into());
        }
        let Some(setup) = &self.campaign.setup else {
            return Ok(());
        };
        let engine = setup.settings.engine.clone();
        let klee = unblock(move || Klee::of(&engine))
            .await
            .map_err(ToolchainError::from)?;
        let known = klee.mismatches(before);
        match klee
            .mismatches(after)
            .into_iter()
            .find(|mismatch| !known.contains(mismatch))
        {
            Some(mismatch) => Err(DraftError::UnknownToKlee(mismatch).into()),
            None => Ok(()),
        }
    }

    pub(super) async fn undo(
        &self,
        edit: Option<EditId>,
        revision: Option<u32>,
    ) -> Result<Vec<String>> {
        let draft = self.draft().await?.seen_at(revision)?;
        if let Some(id) = edit
            && let Some(reversal) = draft
                .reversal_of(&self.host.store, self.campaign.id, id)
                .await?
        {
            let reason = format!("undoes edit {id}");
            self.refine(&reversal, Some(&reason), Some(draft.revision))
                .await?;
            return Ok(vec![format!(
                "edit {id} has taken effect, so the draft now reverses it"
            )]);
        }
        let batch = draft.batch_to_undo(edit)?;
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        writer.undo_batch(batch[0].batch).await?;
        writer.commit().await?;
        Ok(batch
            .iter()
            .map(|undone| format!("undid edit {}: {}", undone.id, undone.edit))
            .collect())
    }

    pub(super) async fn draft(&self) -> Result<Draft> {
        Draft::load(&self.host.store, self.campaign.id).await
    }
}
