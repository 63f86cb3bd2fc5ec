//! Taking a file out of the scope of a campaign that has begun.

use super::Orchestrator;
use crate::campaign::error::Result;
use crate::campaign::runner::CampaignFolders;
use crate::campaign::{CampaignError, ToolchainError, checked_toolchain};
use crate::coverage::BranchSet;
use crate::threads::unblock;

impl Orchestrator {
    /// Rewrites every stored figure, so that the campaign reads as if the file had never counted.
    pub(super) async fn exclude_file(&mut self, file: &str) -> Result<Vec<String>> {
        let (history, mut setup) = (self.history().await?, self.setup()?.clone());
        if history.trials.iter().any(|trial| trial.branches.is_none()) {
            return Err(CampaignError::FixedScope(self.campaign.name.clone()));
        }
        let meter = checked_toolchain(&history, &setup, &self.iteration.space)
            .await?
            .meter;
        let scope = setup.settings.coverage.without(file, meter.sources());
        let meter = meter.within(&scope).map_err(ToolchainError::from)?;
        let (old, new) = (&history.branches, meter.table());
        let renumbered: Vec<_> = old.iter().map(|(_, branch)| new.id_of(branch)).collect();
        let covered = &history.tally.covered;
        let translate = |set: &BranchSet| -> BranchSet {
            set.iter()
                .filter_map(|it| *renumbered.get(it.0 as usize)?)
                .collect()
        };

        // Runs under way, and results that wait in their folders, number the branches the old way.
        self.discard_reach_runs().await?;
        self.halt_trials().await;
        let folders = CampaignFolders::new(&self.host.workspace(&self.campaign));
        let saved = meter.clone();
        unblock(move || folders.prepare(&saved, &[])).await?;

        let before = std::mem::replace(&mut setup.settings.coverage, scope);
        setup.file_coverage.get_or_insert(before);
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer.replace_branches(new, translate).await?;
        writer.recount_coverage().await?;
        writer.set_setup(&setup).await?;
        writer.commit().await?;
        let notice = format!(
            "{} now counts {}; every figure, past and future, leaves out {} branches, {} covered",
            self.campaign.name,
            setup.settings.coverage,
            old.len() - new.len(),
            covered.len() - translate(covered).len()
        );
        self.campaign.setup = Some(setup);
        Ok(vec![notice])
    }
}
