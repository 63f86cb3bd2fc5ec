//! Changing the draft.

use itertools::Itertools;

use super::Orchestrator;
use crate::campaign::error::{DraftError, Result};
use crate::campaign::{Draft, EditBatch, ToolchainError};
use crate::space::{Edit, EditError, Remedy, Space, Value};
use crate::store::{Author, EditId};
use crate::threads::unblock;
use crate::toolchain::{BitcodeEditor, Klee};
use crate::tuner::TunerKind;

impl Orchestrator {
    pub(super) async fn refine(
        &self,
        batches: &[EditBatch],
        revision: Option<u32>,
    ) -> Result<Vec<String>> {
        if batches.is_empty() || batches.iter().any(|batch| batch.edits.is_empty()) {
            return Err(DraftError::NoEdits.into());
        }
        let edits: &[Edit] = &batches.iter().flat_map(|it| it.edits.clone()).collect_vec();
        let draft = self.draft().await?.seen_at(revision)?;
        let refined = draft.space_with(edits)?;
        if edits.iter().any(|edit| matches!(edit, Edit::Focus { .. })) {
            let branches = self.host.store.branches(self.campaign.id).await?;
            // An earlier focus may lie in a file that has left the scope since.
            let earlier = draft.space_with(&[])?.focus;
            let mut places = refined.focus.iter().filter(|it| !earlier.contains(it));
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
        self.check_remedies(&draft.space_with(&[])?, &refined)
            .await?;
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        for EditBatch { edits, reason } in batches {
            writer
                .add_edits(draft.iteration(), edits, reason.as_deref(), Author::User)
                .await?;
        }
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

    /// Applies the remedies that a trial could have together, if the edits add to them.
    async fn check_remedies(&self, before: &Space, after: &Space) -> Result {
        let usable = |space: &Space| -> Vec<Remedy> {
            let usable = space
                .parameters
                .iter()
                .filter(|it| it.admits(&Value::Bool(true)));
            usable
                .filter_map(|it| it.remedy.as_deref().cloned())
                .collect()
        };
        let (known, remedies) = (usable(before), usable(after));
        let has_new = remedies.iter().any(|remedy| !known.contains(remedy));
        let Some(setup) = self.campaign.setup.as_ref().filter(|_| has_new) else {
            return Ok(());
        };
        let settings = setup.settings.clone();
        unblock(move || {
            let klee = Klee::of(&settings.engine).map_err(ToolchainError::from)?;
            let remedies = remedies.iter().collect_vec();
            BitcodeEditor::for_klee(&klee)
                .and_then(|editor| editor.remedied(&settings.target.bitcode, &remedies))
                .map_err(DraftError::Remedy)?;
            Ok(())
        })
        .await
    }

    pub(super) async fn undo(
        &self,
        edit: Option<EditId>,
        reason: Option<String>,
        revision: Option<u32>,
    ) -> Result<Vec<String>> {
        let draft = self.draft().await?.seen_at(revision)?;
        if let Some(id) = edit
            && let Some(reversal) = draft
                .reversal_of(&self.host.store, self.campaign.id, id)
                .await?
        {
            let mut batch = EditBatch {
                edits: reversal,
                reason: Some(format!("undoes edit {id}")),
            };
            if let Some(reason) = &reason {
                batch.put_first(reason);
            }
            self.refine(&[batch], Some(draft.revision)).await?;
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

    pub(super) async fn give_reason(
        &self,
        edit: EditId,
        reason: Option<&str>,
        revision: Option<u32>,
    ) -> Result {
        let draft = self.draft().await?.seen_at(revision)?;
        let chosen = draft.edits.iter().find(|stored| stored.id == edit);
        let batch = chosen.ok_or(DraftError::NotInDraft(edit))?.batch;
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        writer.set_reason(batch, reason).await?;
        writer.commit().await?;
        Ok(())
    }

    pub(super) async fn draft(&self) -> Result<Draft> {
        Draft::load(&self.host.store, self.campaign.id).await
    }
}
