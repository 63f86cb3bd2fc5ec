//! A campaign's program graph and its nearest tests, each worked out once.

use std::path::Path;
use std::sync::Arc;

use crate::analytics::gaps::NearestTests;
use crate::coverage::{BranchTable, FunctionFlow};
use crate::history::History;
use crate::program::ProgramGraph;
use crate::program::bitcode::code::ModuleCode;
use crate::program::bitcode::{BitcodeError, BitcodeFile};
use crate::query::analysis::compute;
use crate::query::cache::DataVersion;
use crate::query::error::NoGaps;
use crate::query::{Queries, Result, Scope};
use crate::store::{Setup, StoredCampaign};
use crate::toolchain::file_hash;

pub(super) struct CampaignGraph {
    pub graph: ProgramGraph,
    pub lack: Option<NoCalls>,
}

/// Why the graph has no calls.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoCalls {
    #[error("the campaign was imported without its bitcode")]
    Imported,
    #[error(transparent)]
    Unreadable(#[from] BitcodeError),
    #[error("the bitcode is not the one that the campaign began with")]
    Rebuilt,
    #[error("the bitcode is from before LLVM 5, or was built without -g")]
    NoLines,
}

impl Queries {
    pub(super) async fn program_graph(
        &self,
        campaign: &StoredCampaign,
        history: &History,
    ) -> Result<Arc<CampaignGraph>> {
        let version = DataVersion::of_generation(history.generation);
        let slot =
            self.analyses
                .slot::<CampaignGraph>(campaign.id, Scope::default(), String::new());
        let mut slot = slot.lock_owned().await;
        // A file that was missing may have been put back.
        if let Some((cached, graph)) = &*slot
            && let Ok(graph) = Arc::clone(graph).downcast::<CampaignGraph>()
            && *cached == version
            && !matches!(graph.lack, Some(NoCalls::Unreadable(_) | NoCalls::Rebuilt))
        {
            return Ok(graph);
        }
        let imported = || NoGaps::Imported(campaign.name.clone());
        let binary = campaign.replayed_target().ok_or_else(imported)?.binary;
        let (setup, table) = (campaign.setup.clone(), Arc::clone(&history.branches));
        compute(move || {
            let graph = Arc::new(CampaignGraph::read(&binary, setup.as_ref(), &table)?);
            *slot = Some((version, graph.clone()));
            Ok(graph)
        })
        .await?
    }

    pub(super) async fn nearest_tests(
        &self,
        campaign: &StoredCampaign,
        history: &History,
    ) -> Result<Arc<NearestTests>> {
        let version = DataVersion::of_generation(history.generation);
        let slot = self
            .analyses
            .slot::<NearestTests>(campaign.id, Scope::default(), String::new());
        let mut slot = slot.lock_owned().await;
        let known = slot.clone().filter(|(cached, _)| *cached == version);
        let known = known.and_then(|(_, nearest)| nearest.downcast().ok());
        let mut nearest = known.unwrap_or_else(|| Arc::new(NearestTests::new(&history.branches)));
        loop {
            *slot = Some((version, nearest.clone()));
            let tests = self
                .store()
                .branches_of_tests_after(campaign.id, nearest.latest)
                .await?;
            if tests.is_empty() {
                return Ok(nearest);
            }
            nearest = compute(move || {
                let mut grown = Arc::unwrap_or_clone(nearest);
                tests
                    .iter()
                    .for_each(|(test, branches)| grown.add(*test, branches));
                Arc::new(grown)
            })
            .await?;
        }
    }
}

impl CampaignGraph {
    fn read(
        binary: &Path,
        setup: Option<&Setup>,
        table: &BranchTable,
    ) -> std::result::Result<Self, NoGaps> {
        let flows = FunctionFlow::all_in(binary, table)?;
        let flows = flows.ok_or_else(|| NoGaps::OtherBuild(binary.to_owned()))?;
        let (code, lack) = match code_of(setup) {
            Ok(code) => (code, None),
            Err(lack) => (ModuleCode::default(), Some(lack)),
        };
        let graph = ProgramGraph::new(&flows, &code);
        Ok(Self { graph, lack })
    }
}

fn code_of(setup: Option<&Setup>) -> std::result::Result<ModuleCode, NoCalls> {
    let Setup {
        settings,
        fingerprint,
        ..
    } = setup.ok_or(NoCalls::Imported)?;
    let file = BitcodeFile::read(&settings.target.bitcode)?;
    if !file_hash(&settings.target.bitcode).is_ok_and(|it| it == fingerprint.bitcode_hash) {
        return Err(NoCalls::Rebuilt);
    }
    file.code()
        .filter(ModuleCode::has_lines)
        .ok_or(NoCalls::NoLines)
}
