//! Where a campaign's coverage is stuck.

mod actions;
mod excerpts;
mod graph;
mod listing;
mod test_sizes;
mod view;

use std::collections::hash_map::{Entry, HashMap};

use jiff::Timestamp;
pub use view::{ExcerptLine, Gap, GapAction, GapActionKind, GapList, GapResult};

use self::listing::{GapChoice, GapSources};
use self::view::numbering_of;
use super::analysis::compute;
use super::kept_tests::typed_input;
use super::{Queries, QueryError, Result, Scope};
use crate::analytics::NoBranchSets;
use crate::campaign::Draft;
use crate::coverage::{BranchId, BranchSet, SourceLocation};
use crate::store::{StoredCampaign, StoredGapAction};

impl Queries {
    /// The `most` largest gaps, or all.
    pub async fn gaps(&self, name: &str, most: Option<usize>) -> Result<GapList> {
        let campaign = self.campaign(name).await?;
        let sources = self.gap_sources(&campaign).await?;
        let choice = GapChoice::Largest(most.unwrap_or(usize::MAX));
        let (mut list, _) = compute(move || sources.list(choice)).await?;
        self.add_commands(&campaign, &mut list.gaps).await?;
        self.add_commands(&campaign, &mut list.shared).await?;
        Ok(list)
    }

    pub async fn gap(&self, name: &str, id: BranchId) -> Result<Gap> {
        let campaign = self.campaign(name).await?;
        let (gap, _) = self.gap_with_branches(&campaign, id).await?;
        let mut gaps = [gap];
        self.add_commands(&campaign, &mut gaps).await?;
        let [gap] = gaps;
        Ok(gap)
    }

    /// One of a gap's actions, and the record that taking it leaves. `numbering` is the gap's, as
    /// the sender saw it.
    pub async fn gap_action(
        &self,
        campaign: &StoredCampaign,
        id: BranchId,
        numbering: Option<u32>,
        kind: GapActionKind,
    ) -> Result<(Gap, GapAction, StoredGapAction)> {
        let current = numbering_of(&self.history(campaign).await?.branches);
        if numbering.is_some_and(|seen| seen != current) {
            return Err(QueryError::GapsRenumbered(campaign.name.clone()));
        }
        let (gap, branches) = self.gap_with_branches(campaign, id).await?;
        let Some(action) = gap.actions.iter().find(|it| it.kind == kind).cloned() else {
            let offered = gap.actions.iter().map(|it| it.kind.to_string()).collect();
            return Err(QueryError::NoGapAction {
                id,
                kind: kind.to_string(),
                offered,
            });
        };
        let record = StoredGapAction {
            what: action.label.clone(),
            made_at: Timestamp::now(),
            place: SourceLocation {
                file: gap.file.clone(),
                line: gap.line,
            },
            function: gap.function.clone(),
            branches,
        };
        Ok((gap, action, record))
    }

    async fn gap_with_branches(
        &self,
        campaign: &StoredCampaign,
        id: BranchId,
    ) -> Result<(Gap, BranchSet)> {
        let sources = self.gap_sources(campaign).await?;
        let (list, branches) = compute(move || sources.list(GapChoice::One(id))).await?;
        let found = list.gaps.into_iter().zip(branches).next();
        found.ok_or_else(|| QueryError::NoGap {
            campaign: campaign.name.clone(),
            id,
        })
    }

    async fn gap_sources(&self, campaign: &StoredCampaign) -> Result<GapSources> {
        let history = self.history(campaign).await?;
        let graph = self.program_graph(campaign, &history).await?;
        if history.tally.covered.is_empty() && history.trials.iter().any(|it| it.branches.is_none())
        {
            return Err(NoBranchSets.into());
        }
        let costs = self.cost_ranking(campaign, Scope::default()).await?;
        // Only an incident is a cause that a remedy removes, and the offers need LLVM's tools run.
        let remedies = match costs.total.has_incident() {
            true => {
                self.remedies(&campaign.name, Scope::default())
                    .await?
                    .offers
            }
            false => Vec::new(),
        };
        let nearest = self.nearest_tests(campaign, &history).await?;
        Ok(GapSources {
            graph,
            test_sizes: self.test_sizes(campaign, &history, &nearest).await?,
            nearest,
            costs,
            remedies,
            space: Draft::load(self.store(), campaign.id)
                .await?
                .space_with(&[])?,
            taken: self.store().gap_actions(campaign.id).await?,
            data_dir: self.host.data_dir.clone(),
            campaign: campaign.clone(),
            history,
        })
    }

    async fn add_commands(&self, campaign: &StoredCampaign, gaps: &mut [Gap]) -> Result<()> {
        let mut commands = HashMap::new();
        for gap in gaps {
            let Some(id) = gap.test else { continue };
            if let Entry::Vacant(entry) = commands.entry(id) {
                let test = self.store().test(campaign.id, id).await?;
                entry.insert(test.and_then(|it| Some(typed_input(campaign, &it).ok()?.script)));
            }
            gap.command.clone_from(&commands[&id]);
        }
        Ok(())
    }
}
