//! Gives an imported campaign the target of a campaign file, and starts its next iteration.

use std::sync::Arc;
use std::time::Duration;

use super::{Result, Service, ServiceError};
use crate::campaign::{CampaignError, Draft};
use crate::coverage::BranchTable;
use crate::doctor::CheckedCampaign;
use crate::history::History;
use crate::interchange::{BranchMatching, BranchMismatch};
use crate::settings::{CampaignFile, Origin, WorldOptions};
use crate::space::{EditError, Space, SpaceError, Value};
use crate::store::{State, StoredCampaign};
use crate::threads::unblock;

impl Service {
    /// Gives the target the variables and the folder that an import of the file's name ran with.
    pub(super) async fn add_imported_world(&self, file: &mut CampaignFile) -> Result<()> {
        let name = &file.name;
        let known = self.store().campaign_named(name).await?;
        let Some(campaign) = known.filter(|_| file.repeats.is_none()) else {
            return Ok(());
        };
        let target = &mut file.settings.target;
        target.imported = match campaign.setup {
            Some(setup) => setup.settings.target.imported,
            None => {
                let draft = Draft::load(self.store(), campaign.id).await?;
                WorldOptions::take_from(&mut draft.space_with(&[])?)
            }
        };
        target.imported.add_to(&mut target.world).map_err(|error| {
            let message = format!("{name} was imported with {}, and {error}", error.option);
            file.places.file.error(message).into()
        })
    }

    /// One transaction, so a refusal leaves the import as it was. Returns what the user should know.
    pub(super) async fn adopt(
        &self,
        campaign: &StoredCampaign,
        checked: &CheckedCampaign,
    ) -> Result<Vec<String>> {
        let name = &campaign.name;
        let (imported, wanted) = (campaign.coverage_scope(), &checked.file.settings.coverage);
        // Other tools' files state no scope, so there only the branches can tell.
        if !imported.is_whole() && imported != wanted {
            let refusal = checked.file.places.file.error(format!(
                "the import {name} counts {imported}, and this file counts {wanted}; \
                 give it the import's patterns under [coverage]"
            ));
            return Err(refusal.into());
        }
        let history = self.host.histories.of(campaign.id).await?;
        let draft = Draft::load(self.store(), campaign.id).await?;
        let table = checked.toolchain.meter.table();
        let matching = {
            let (history, table) = (Arc::clone(&history), table.clone());
            unblock(move || match_branches(&history, &table)).await
        };
        let matching = matching.map_err(|mismatch| {
            checked.file.places.binary.error(format!(
                "the import {name} cannot be counted together with this build: {mismatch}; \
                 use the build and the scope that it was measured on, import it without --coverage, \
                 or start a new campaign from `kleetune export {name} --format space`"
            ))
        })?;

        let next = draft.iteration();
        let mut notices = vec![format!(
            "{name} was imported, and goes on with iteration {next} on its own space"
        )];
        let mut space = complete_space(draft.space_with(&[])?, &checked.file, &mut notices);
        notices.extend(checked.toolchain.engines.fit_imported(&mut space));
        space
            .validate()
            .map_err(|error| CampaignError::from(EditError::from(error)))?;
        notices.extend(checked.toolchain.meter.notice());
        if history.trials.iter().any(|trial| trial.branches.is_none()) {
            notices.push(
                "the imported trials have no branch sets, so from here on each iteration has its own Acc, \
                 and that of the whole campaign is unknown"
                    .to_owned(),
            );
        }
        let mut setup = checked.setup();
        let budget = &mut setup.settings.budget;
        budget.iterations = budget.iterations.max(next.0);
        // The clocks go on from the import's, and the file's times are for the trials to come.
        for (limit, used) in [
            (&mut budget.total_time, campaign.elapsed),
            (&mut budget.cpu_time, history.tally.seconds),
        ] {
            if let Some(limit) = limit {
                limit.0 = limit.0.saturating_add(Duration::from_secs(used as u64));
            }
        }

        let mut writer = self.store().write(campaign.id).await?;
        if !writer.advance_draft(campaign.draft_revision).await? {
            return Err(ServiceError::ChangedMeanwhile(name.clone()));
        }
        if let Some(matching) = matching {
            writer
                .replace_branches(table, |set| matching.translate(set))
                .await?;
        }
        writer
            .end_import(&[&campaign.notices[..], &notices[1..]].concat())
            .await?;
        writer.set_setup(&setup).await?;
        writer.add_iteration(next, &space, campaign.elapsed).await?;
        writer.set_state(&State::Running).await?;
        writer.commit().await?;
        // A task that took edits still sees a campaign without a target. The next command starts a new one.
        self.tasks.forget(campaign.id).await;
        Ok(notices)
    }
}

/// Nothing if the import was measured on this very build.
fn match_branches(
    history: &History,
    table: &BranchTable,
) -> std::result::Result<Option<BranchMatching>, BranchMismatch> {
    if *history.branches == *table {
        return Ok(None);
    }
    BranchMatching::new(&history.branches, &history.tally.covered, table).map(Some)
}

/// Adds the file's fixed options. A preset's serve only where the import, like Symetra's, names none.
fn complete_space(imported: Space, file: &CampaignFile, notices: &mut Vec<String>) -> Space {
    let is_users = |name: &str| matches!(file.space.origins.get(name), Some(Origin::User(_)));
    let mut space = imported.clone();
    for (name, value) in &file.space.space.fixed {
        if imported.parameter(name).is_none() && (is_users(name) || imported.fixed.is_empty()) {
            space.fixed.insert(name.clone(), value.clone());
        }
    }
    if !file.space.space.mutation.is_off() {
        space.mutation = file.space.space.mutation;
    }
    // KLEE's output folders name the target's arguments, which the file gives again.
    let imported_args = space.fixed.get("arg").map_or(&[][..], Value::items);
    if imported_args
        .iter()
        .map(Value::to_string)
        .eq(file.settings.target.args.iter().cloned())
    {
        space.fixed.remove("arg");
    }
    space.add_runtime();
    // The target has them by now.
    WorldOptions::take_from(&mut space);
    for fault in space.unusable_paths() {
        if let SpaceError::PartOfWorld(name)
        | SpaceError::SeedFolder(name)
        | SpaceError::RelativePath { name, .. } = &fault
        {
            notices.push(format!("new trials run without {name}: {fault}"));
            space.drop_option(name);
        }
    }

    let added = space
        .fixed
        .iter()
        .filter(|(name, value)| imported.fixed.get(*name) != Some(value));
    let added: Vec<String> = added
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    if !added.is_empty() {
        notices.push(format!("every new trial also gets {}", added.join(", ")));
    }
    let tuned_in_file = file
        .space
        .space
        .parameters
        .iter()
        .map(|parameter| parameter.name.as_str());
    let tuned_in_import = file
        .space
        .space
        .fixed
        .keys()
        .map(String::as_str)
        .filter(|name| imported.parameter(name).is_some());
    let unused: Vec<&str> = tuned_in_file
        .chain(tuned_in_import)
        .filter(|name| is_users(name))
        .collect();
    if !unused.is_empty() {
        notices.push(format!(
            "the file's entries for {} are not used; `kleetune refine {}` changes the space",
            unused.join(", "),
            file.name
        ));
    }
    space
}
