//! Ranks a campaign's gaps, and describes those that are asked for.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::actions::ActionOffers;
use super::excerpts::Excerpts;
use super::graph::CampaignGraph;
use super::test_sizes::TestSizes;
use super::view::{Gap, GapDestination, GapList, GapResult, numbering_of};
use crate::analytics::costs::CostRanking;
use crate::analytics::gaps::{CauseEvidence, GapCause, InputSizes, NearestTests};
use crate::coverage::{BranchId, BranchSet, SourceLine, SourceTree};
use crate::history::History;
use crate::program::{FlowGap, GapEntrance, GapMap, Requirement};
use crate::query::remedies::RemedyOffer;
use crate::space::Space;
use crate::store::{StoredCampaign, StoredGapAction};

/// How many gaps are listed for the code that they share, and how much that has to be.
const MOST_SHARING: usize = 3;
const FEWEST_SHARED: usize = 10;

/// All that a list of gaps is made from.
pub(super) struct GapSources {
    pub campaign: StoredCampaign,
    pub data_dir: PathBuf,
    pub history: Arc<History>,
    pub graph: Arc<CampaignGraph>,
    pub nearest: Arc<NearestTests>,
    pub test_sizes: Arc<TestSizes>,
    pub costs: CostRanking,
    pub remedies: Vec<RemedyOffer>,
    /// As the draft leaves it.
    pub space: Space,
    pub taken: Vec<StoredGapAction>,
}

#[derive(Clone, Copy)]
pub(super) enum GapChoice {
    Largest(usize),
    One(BranchId),
}

impl GapSources {
    /// With each listed gap's own branches and those behind it.
    pub fn list(&self, choice: GapChoice) -> (GapList, Vec<BranchSet>) {
        let (table, covered) = (&*self.history.branches, &self.history.tally.covered);
        let map = GapMap::new(&self.graph.graph, covered);
        let numbered = map.gaps.iter().enumerate();
        let mut ranked = numbered
            .filter_map(|(at, gap)| Some((at, gap.id()?)))
            .collect_vec();
        ranked.sort_by_key(|&(at, id)| (Reverse(map.gaps[at].behind.len()), id));
        let total = ranked.len() as u32;
        let counts_shared = map.counts_shared();
        let mut sharing = Vec::new();
        match choice {
            GapChoice::Largest(most) => {
                sharing = ranked.split_off(most.min(ranked.len()));
                let smallest = ranked
                    .last()
                    .map_or(usize::MAX, |it| map.gaps[it.0].behind.len());
                sharing.retain(|it| counts_shared[it.0] as usize / 2 > smallest.max(FEWEST_SHARED));
                let waits =
                    |at| matches!(map.requirement(at), Some(Requirement::Assignment { .. }));
                sharing.sort_by_cached_key(|it| (waits(it.0), Reverse(counts_shared[it.0])));
                sharing.truncate(MOST_SHARING);
            }
            GapChoice::One(wanted) => {
                ranked.retain(|&(at, id)| id == wanted || map.gaps[at].branches.contains(&wanted));
            }
        }

        let tree = SourceTree::of(table.iter().map(|(_, it)| &*it.file).dedup());
        let symbolic = self.symbolic_sizes();
        let evidence = CauseEvidence {
            map: &map,
            costs: &self.costs,
            tree: &tree,
        };
        let offers = ActionOffers {
            campaign: &self.campaign.name,
            data_dir: &self.data_dir,
            space: &self.space,
            remedies: &self.remedies,
            table,
            covered,
            tree: &tree,
            symbolic,
        };
        let mut excerpts = Excerpts::new(&self.campaign);
        let mut describe = |&(at, id): &(usize, BranchId)| {
            let mut gap = self.describe(&map, &map.gaps[at], id, &tree, &mut excerpts)?;
            let requirement = map.requirement(at);
            gap.shared = counts_shared[at];
            let real = self.test_sizes.of(gap.test).with(self.test_sizes.examples);
            gap.cause = evidence.cause(at, requirement.as_ref(), symbolic.with(real));
            if let Some(GapCause {
                text,
                after: Some(after),
                ..
            }) = &mut gap.cause
            {
                *text += &pointer_to(*after, &map, &mut excerpts);
            }
            if self.campaign.setup.is_some() {
                let branches = map.gaps[at].all_branches().collect();
                let trouble = evidence.troubled_line(at);
                gap.actions = offers.for_gap(&gap, &branches, requirement.as_ref(), trouble);
            }
            Some(gap)
        };
        let branches = ranked
            .iter()
            .map(|it| map.gaps[it.0].all_branches().collect())
            .collect();
        let attributed: BranchSet = map.gaps.iter().flat_map(FlowGap::all_branches).collect();
        let list = GapList {
            gaps: ranked.iter().filter_map(&mut describe).collect(),
            shared: sharing.iter().filter_map(&mut describe).collect(),
            total,
            uncovered: (table.len() as u32).saturating_sub(covered.len()),
            attributed: attributed.len(),
            scope: self.campaign.coverage_scope().summary(),
            notice: self.graph.lack.as_ref().map(|lack| {
                format!("only the branches in a gap's own function are counted, because {lack}")
            }),
            results: self
                .taken
                .iter()
                .rev()
                .map(|it| self.result(it, &tree))
                .collect(),
        };
        (list, branches)
    }

    fn symbolic_sizes(&self) -> InputSizes {
        let fixed = self
            .space
            .fixed
            .iter()
            .map(|(name, value)| (name.as_str(), value));
        let given = self
            .campaign
            .setup
            .iter()
            .map(|it| it.settings.target.args.len());
        InputSizes::of_trials(&self.history.trials, fixed, given.sum())
    }

    /// Without what it shares, its command, its cause and its actions.
    fn describe(
        &self,
        map: &GapMap,
        gap: &FlowGap,
        id: BranchId,
        tree: &SourceTree,
        excerpts: &mut Excerpts,
    ) -> Option<Gap> {
        let function_of = |block: usize| {
            map.graph.functions[map.graph.blocks[block].function]
                .name
                .to_string()
        };
        let (at, callee) = match &gap.entrance {
            GapEntrance::Pointer { call, .. } => (call.line.clone(), Some(function_of(gap.target))),
            GapEntrance::Ways(_) => {
                let branch = self.history.branches.get(id)?;
                (
                    SourceLine {
                        file: Arc::clone(&branch.file),
                        line: branch.line,
                    },
                    None,
                )
            }
        };
        let is_this_gap = |action: &&StoredGapAction| {
            action.branches.contains(id)
                && *action.place.file == *at.file
                && action.place.line == at.line
        };
        let own_line = excerpts.around(&at, 0..=0).pop();
        Some(Gap {
            id,
            numbering: numbering_of(&self.history.branches),
            file: at.file.to_string(),
            line: at.line,
            function: function_of(gap.block()),
            place: place(tree, &at.file, at.line),
            behind: gap.behind.len() as u32,
            shared: 0,
            beyond: map.count_beyond(gap),
            condition: own_line.map(|it| it.text.trim().to_owned()),
            source: excerpts.around(&at, -3..=2),
            destination: map.destination(gap).map(|to| GapDestination {
                file: to.file.to_string(),
                line: to.line,
                place: place(tree, &to.file, to.line),
                callee,
                source: excerpts.around(to, -2..=3),
            }),
            test: self.nearest.among(&gap.beside),
            command: None,
            cause: None,
            actions: Vec::new(),
            results: self
                .taken
                .iter()
                .filter(is_this_gap)
                .map(|it| self.result(it, tree))
                .collect(),
        })
    }

    fn result(&self, action: &StoredGapAction, tree: &SourceTree) -> GapResult {
        GapResult {
            place: place(tree, &action.place.file, action.place.line),
            function: action.function.clone(),
            action: action.what.clone(),
            made_at: action.made_at,
            branches: action.branches.len(),
            gained: (&action.branches & &self.history.tally.covered).len(),
        }
    }
}

fn place(tree: &SourceTree, file: &str, line: u32) -> String {
    format!("{}:{line}", tree.short_name(file))
}

/// A sentence that names another gap, with the line that it leads to: often an option's `case`.
fn pointer_to(id: BranchId, map: &GapMap, excerpts: &mut Excerpts) -> String {
    let gap = map.gaps.iter().find(|gap| gap.id() == Some(id));
    let line = gap.and_then(|gap| excerpts.around(map.destination(gap)?, 0..=0).pop());
    let quoted = line.map(|it| format!(", which leads to `{}`", it.text.trim()));
    format!(
        " That lies behind gap {}{}.",
        id.0,
        quoted.unwrap_or_default()
    )
}
