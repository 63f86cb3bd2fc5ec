//! What each of a campaign's engines covered, and which branches only it did.
//!
//! A trial covers its seed's branches for nothing, and the seed may be another engine's. So an engine
//! is credited only with what its trials covered beyond their seeds.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Snapshot;
use crate::coverage::{BranchId, BranchSet, SourceTree};
use crate::model::TestId;
use crate::space::ENGINE;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EngineShare {
    pub engine: String,
    pub trials: u32,
    /// Those of them that covered nothing.
    pub failed: u32,
    /// The sum of their times.
    pub seconds: f64,
    /// The branches that one of its trials covered beyond its seed.
    pub branches: u32,
    /// Those of them that no other engine has, in the order of the source.
    pub alone: Vec<PlacedBranch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PlacedBranch {
    pub id: BranchId,
    /// From the top of the source tree.
    pub file: String,
    pub line: u32,
    pub function: String,
}

/// In the order of the space. Empty unless `engine` is a parameter. `seeds` has the branches of the trials' seeds.
pub fn engine_shares(snapshot: &Snapshot, seeds: &HashMap<TestId, BranchSet>) -> Vec<EngineShare> {
    let Some(parameter) = snapshot.space.parameter(ENGINE) else {
        return Vec::new();
    };
    let offered = parameter
        .examples()
        .into_iter()
        .map(|it| (it.to_string(), Default::default()));
    let mut engines: IndexMap<String, (EngineShare, BranchSet)> = offered.collect();
    for trial in &snapshot.trials {
        let Some(engine) = trial.configuration.engine() else {
            continue;
        };
        let (share, covered) = engines.entry(engine).or_default();
        share.trials += 1;
        share.failed += u32::from(trial.failed());
        share.seconds += trial.seconds.unwrap_or(0.0);
        match (
            &trial.branches,
            trial.seed.and_then(|it| seeds.get(&it.test)),
        ) {
            (Some(branches), Some(seed)) => *covered |= &(branches - seed),
            (Some(branches), None) => *covered |= branches,
            (None, _) => {}
        }
    }
    let tree = SourceTree::of(snapshot.branches.iter().map(|(_, it)| &*it.file).dedup());
    let placed = |id| {
        let branch = snapshot.branches.get(id)?;
        Some(PlacedBranch {
            id,
            file: tree.short_name(&branch.file).to_owned(),
            line: branch.line,
            function: branch.function.to_string(),
        })
    };
    let shares = engines.iter().map(|(engine, (share, covered))| {
        let others = engines.iter().filter(|(other, _)| *other != engine);
        let alone = covered - &BranchSet::union_of(others.map(|(_, (_, covered))| covered));
        EngineShare {
            engine: engine.clone(),
            branches: covered.len(),
            alone: alone.iter().filter_map(placed).collect_vec(),
            ..share.clone()
        }
    });
    shares.collect()
}
