//! The flow graphs in a build's notes, with each branch on its own edge.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::MeterError;
use super::build::InstrumentedBuild;
use super::sources::SourcePlaces;
use super::survey::SurveyedObject;
use crate::coverage::format::EXIT_BLOCK;
use crate::coverage::{BranchId, BranchSet, BranchTable};

/// A line of a file that is named as in the branch table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub file: Arc<str>,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct FunctionFlow {
    pub name: Arc<str>,
    /// The entry, the exit, and then the others.
    pub blocks: Vec<FlowBlock>,
}

#[derive(Clone, Debug, Default)]
pub struct FlowBlock {
    pub lines: Vec<SourceLine>,
    /// GCC ends a block at each call, unless it knows that the call returns. Clang never does.
    pub ends_in_call: bool,
    pub exits: Vec<FlowExit>,
}

#[derive(Clone, Debug)]
pub struct FlowExit {
    pub to: usize,
    /// None if it is the block's only exit, or outside the scope. gcov shows some exits twice.
    pub branches: Vec<BranchId>,
}

impl FunctionFlow {
    /// The functions of `binary`. `None` if it lacks a branch of the table, or only gcov can read
    /// its notes.
    pub fn all_in(binary: &Path, table: &BranchTable) -> Result<Option<Vec<Self>>, MeterError> {
        let build = InstrumentedBuild::of(binary)?;
        if build.notes.iter().any(|it| !it.header.version.is_known()) {
            return Ok(None);
        }
        for places in [
            SourcePlaces::with_generated_sources,
            SourcePlaces::as_recorded,
        ] {
            let functions = Self::all_of(&build, &places(&build), table)?;
            let exits = functions
                .iter()
                .flat_map(|it| &it.blocks)
                .flat_map(|it| &it.exits);
            let found: BranchSet = exits.flat_map(|exit| &exit.branches).copied().collect();
            if found.len() as usize == table.len() {
                return Ok(Some(functions));
            }
        }
        Ok(None)
    }

    fn all_of(
        build: &InstrumentedBuild,
        places: &SourcePlaces,
        table: &BranchTable,
    ) -> Result<Vec<Self>, MeterError> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for file in &build.notes {
            let object = SurveyedObject::of(file, places)?;
            let functions = Self::of_object(&object, table).into_iter();
            // A header's function is one, however many objects have a copy of the same shape.
            let is_new = |(flow, source): &(Self, usize)| {
                let file = Arc::clone(&object.sources[*source]);
                seen.insert((file, Arc::clone(&flow.name), flow.blocks.len()))
            };
            let sources = object.notes.functions.iter().map(|it| it.source);
            all.extend(functions.zip(sources).filter(is_new).map(|it| it.0));
        }
        Ok(all)
    }

    fn of_object(object: &SurveyedObject, table: &BranchTable) -> Vec<Self> {
        let functions = &object.notes.functions;
        let per_edge = functions.iter().map(|it| vec![Vec::new(); it.edges.len()]);
        let mut branches: Vec<Vec<Vec<BranchId>>> = per_edge.collect();
        for (listed, branch) in &object.branches {
            branches[listed.function][listed.edge].extend(table.id_of(branch));
        }
        let mut flows = Vec::new();
        for (function, branches) in functions.iter().zip(branches) {
            let mut blocks = vec![FlowBlock::default(); function.blocks as usize];
            for (edge, branches) in function.edges.iter().zip(branches) {
                let (block, to) = (&mut blocks[edge.from as usize], edge.to as usize);
                if edge.fake {
                    block.ends_in_call |= edge.to == EXIT_BLOCK;
                } else {
                    block.exits.push(FlowExit { to, branches });
                }
            }
            for location in &function.locations {
                let lines = location.lines.iter().map(|&line| SourceLine {
                    file: Arc::clone(&object.sources[location.source]),
                    line,
                });
                blocks[location.block as usize].lines.extend(lines);
            }
            let name = String::from_utf8_lossy(function.name).into();
            flows.push(Self { name, blocks });
        }
        flows
    }
}
