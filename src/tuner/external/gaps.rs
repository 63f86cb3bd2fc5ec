//! The gaps that a tuner is told of.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use serde::Serialize;

use crate::coverage::{BranchId, BranchSet, BranchTable, FunctionFlow};
use crate::program::bitcode::BitcodeFile;
use crate::program::{GapMap, ProgramGraph, Requirement};

const MOST_GAPS: usize = 100;

#[derive(Clone, Serialize)]
pub struct ToldGap {
    pub id: BranchId,
    pub behind: usize,
    /// Covered branches, whose tests all arrive at it.
    pub beside: Vec<BranchId>,
    /// The names of the target's option that opens it, if the code shows one.
    pub option: Vec<String>,
}

/// Gives the largest gaps that these covered branches leave. It may block.
pub type GapSource = Arc<dyn Fn(&BranchSet) -> Vec<ToldGap> + Send + Sync>;

/// Reads the builds when it is first asked. Where their flow graphs cannot be read, there are no gaps.
pub fn gaps_of(binary: PathBuf, bitcode: PathBuf, table: Arc<BranchTable>) -> GapSource {
    let graph = OnceLock::new();
    Arc::new(move |covered| {
        let graph = graph.get_or_init(|| {
            let flows = FunctionFlow::all_in(&binary, &table).ok().flatten();
            let code = BitcodeFile::read(&bitcode).ok().and_then(|it| it.code());
            ProgramGraph::new(&flows.unwrap_or_default(), &code.unwrap_or_default())
        });
        let map = GapMap::new(graph, covered);
        let named = map
            .gaps
            .iter()
            .enumerate()
            .filter_map(|(position, gap)| Some((position, gap, gap.id()?)));
        let largest =
            named.k_smallest_by_key(MOST_GAPS, |(_, gap, id)| (Reverse(gap.behind.len()), *id));
        let told = largest.map(|(position, gap, id)| ToldGap {
            id,
            behind: gap.behind.len(),
            beside: gap.beside.clone(),
            option: match map.requirement(position) {
                Some(Requirement::Option { names, .. }) => names,
                _ => Vec::new(),
            },
        });
        told.collect()
    })
}
