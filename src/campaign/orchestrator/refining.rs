//! Changing the draft.

use itertools::Itertools;

use super::Orchestrator;
use crate::campaign::error::{DraftError, Result};
use crate::campaign::{Draft, EditBatch, ToolchainError};
use crate::space::{Edit, EditError, Parameter, Space, Value};
use crate::store::{Author, EditId};
use crate::threads::unblock;
use crate::toolchain::{BitcodeEditor, Engines, RemedyError, WorkingEngine};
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
        let draft = self.draft().await?.seen_at(revision)?;
        let before = draft.space_with(&[])?;
        let mut batches = spread(batches, &before)?;
        let edits: &[Edit] = &batches.iter().flat_map(|it| it.edits.clone()).collect_vec();
        let refined = draft.space_with(edits)?;
        if edits.iter().any(|edit| matches!(edit, Edit::Focus { .. })) {
            let branches = self.host.store.branches(self.campaign.id).await?;
            // An earlier focus may lie in a file that has left the scope since.
            let mut places = refined.focus.iter().filter(|it| !before.focus.contains(it));
            places
                .try_for_each(|place| branches.check_place(place))
                .map_err(DraftError::Focus)?;
        }
        let fitting = self.fit_to_engines(edits, before, refined).await?;
        draft.space_with(&[edits, &fitting].concat())?;
        let mut notices = draft.overridden_by(edits);
        notices.extend(
            fitting.iter().map(|edit| {
                format!("not every engine can have that, so the draft also has: {edit}")
            }),
        );
        if let Some(last) = batches.last_mut() {
            last.edits.extend(fitting);
        }
        let mut writer = draft.write(&self.host.store, self.campaign.id).await?;
        for EditBatch { edits, reason } in &batches {
            writer
                .add_edits(draft.iteration(), edits, reason.as_deref(), Author::User)
                .await?;
        }
        writer.commit().await?;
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

    /// The further edits that keep from each engine what it cannot have. It refuses only what the
    /// edits bring in, so that a space can be mended step by step.
    async fn fit_to_engines(
        &self,
        edits: &[Edit],
        before: Space,
        after: Space,
    ) -> Result<Vec<Edit>> {
        let widens = edits.iter().any(Edit::may_widen);
        if widens {
            let unusable = before.unusable_paths();
            let mut faults = after.unusable_paths().into_iter();
            if let Some(fault) = faults.find(|fault| !unusable.contains(fault)) {
                return Err(EditError::from(fault).into());
            }
        }
        let has_new_remedy = usable_remedies(&after)
            .any(|it| !usable_remedies(&before).any(|known| known.remedy == it.remedy));
        let Some(setup) = self
            .campaign
            .setup
            .as_ref()
            .filter(|_| widens || has_new_remedy)
        else {
            return Ok(Vec::new());
        };
        let settings = setup.settings.clone();
        unblock(move || {
            let engines = Engines::of(&settings).map_err(ToolchainError::from)?;
            let out = engines.out_of(&before);
            if let Some((engine, cause)) = engines
                .out_of(&after)
                .into_iter()
                .find(|(it, _)| !out.contains_key(it))
            {
                return Err(DraftError::BrokenEngine { engine, cause }.into());
            }
            let mut fitting = engines.fitting_edits(&after);
            let (known, after) = (engines.mismatches(&before), after.refined(&fitting)?);
            if let Some(mismatch) = engines
                .mismatches(&after)
                .into_iter()
                .find(|it| !known.contains(it))
            {
                return Err(DraftError::UnknownToKlee(mismatch).into());
            }
            let has_new_engine = after
                .engines()
                .iter()
                .any(|it| !before.engines().contains(it));
            for parameter in usable_remedies(&after) {
                if has_new_engine
                    || !usable_remedies(&before)
                        .any(|it| it.remedy == parameter.remedy && it.when == parameter.when)
                {
                    fitting.extend(
                        engines
                            .edits_for_takers(&after, &parameter.name, apply_remedies)
                            .map_err(DraftError::Remedy)?,
                    );
                }
            }
            Ok(fitting)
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

/// The batches with each edit of a whole vector as edits of its elements.
fn spread(batches: &[EditBatch], space: &Space) -> Result<Vec<EditBatch>> {
    let spread = |EditBatch { edits, reason }: &EditBatch| {
        let edits = edits
            .iter()
            .map(|edit| space.spread(edit))
            .flatten_ok()
            .try_collect();
        Ok(EditBatch {
            edits: edits.map_err(EditError::from)?,
            reason: reason.clone(),
        })
    };
    batches.iter().map(spread).collect()
}

fn usable_remedies(space: &Space) -> impl Iterator<Item = &Parameter> {
    let parameters = space.parameters.iter();
    parameters.filter(|it| it.remedy.is_some() && it.admits(&Value::Bool(true)))
}

/// Applies the remedies that a trial of the engine could have together.
fn apply_remedies(engine: &WorkingEngine, space: &Space) -> std::result::Result<(), RemedyError> {
    let remedies = usable_remedies(space)
        .filter_map(|it| it.remedy.as_deref())
        .collect_vec();
    BitcodeEditor::for_klee(&engine.klee)?
        .remedied(&engine.bitcode, &remedies)
        .map(drop)
}
