//! Reads the counters where a running target holds them, without its files.

use std::fs;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use object::{Object, ObjectSymbol};

use super::Meter;
use super::folder::{AfterReading, CounterFolder};
use crate::coverage::BranchId;
use crate::coverage::format::{FlowBuffers, Solver};

/// GCC's and clang's names for a function's counters.
const COUNTER_PREFIXES: [&str; 2] = ["__gcov0.", "__llvm_gcov_ctr"];
const COUNTER_BYTES: u64 = 8;
/// A numbered counter starts at its number from 1, shifted so far, and the run adds its own count.
const NUMBER_SHIFT: u32 = 40;

/// Where an executable has its counters. They are numbered in the order of `spans`.
pub struct CounterLayout {
    pub entry: u64,
    /// The state of GCC's runtime.
    pub root: Option<u64>,
    /// The address of a run of counters, and how many it has.
    pub spans: Vec<(u64, u64)>,
}

/// Why a target's counters cannot be read in its memory.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum HiddenCounters {
    #[error("the binary is statically linked")]
    Static,
    #[error("the binary is stripped")]
    Stripped,
    #[error("only gcov can read the binary's counters")]
    Format,
}

impl CounterLayout {
    pub fn of(binary: &Path) -> Result<Self, HiddenCounters> {
        let image = fs::read(binary).map_err(|_| HiddenCounters::Format)?;
        let file = object::File::parse(&*image).map_err(|_| HiddenCounters::Format)?;
        file.section_by_name(".interp")
            .ok_or(HiddenCounters::Static)?;
        let is_counter = |name: &str| COUNTER_PREFIXES.iter().any(|it| name.starts_with(it));
        let spans = file
            .symbols()
            .filter(|symbol| symbol.name().is_ok_and(is_counter))
            .map(|symbol| (symbol.address(), symbol.size() / COUNTER_BYTES))
            .sorted()
            .dedup()
            .collect_vec();
        if spans.is_empty() {
            return Err(HiddenCounters::Stripped);
        }
        Ok(Self {
            entry: file.entry(),
            root: file.symbol_by_name("__gcov_root").map(|it| it.address()),
            spans,
        })
    }

    pub fn counters(&self) -> usize {
        self.spans.iter().map(|(_, count)| *count as usize).sum()
    }
}

/// Turns the counts of numbered counters into those of branches.
pub struct CounterReader<'a> {
    functions: Vec<CountedFunction<'a>>,
    /// By counter, its function's position.
    owners: Vec<Option<u32>>,
    /// By counter. They are zero between two readings.
    values: Vec<[u8; COUNTER_BYTES as usize]>,
    buffers: FlowBuffers,
}

struct CountedFunction<'a> {
    solver: &'a Solver<BranchId>,
    position: usize,
    counters: Range<usize>,
}

impl Meter {
    /// The reader, from the files of a run whose counters began at their numbers. `None` if that
    /// run did not write them all.
    pub fn reader(&self, layout: &CounterLayout, counters_dir: &Path) -> Option<CounterReader<'_>> {
        let folder = CounterFolder::open(counters_dir).ok()??;
        let (mut functions, mut bytes) = (Vec::new(), Vec::new());
        for object in &self.objects {
            let (path, solver) = (&object.counters, object.solver.as_ref()?);
            let read = folder.read(path, object.size_limit, AfterReading::Empty, &mut bytes);
            read.ok().filter(|is_there| *is_there)?;
            for (position, first, count) in solver.first_counters(&bytes).ok()? {
                let start = ((first >> NUMBER_SHIFT) as usize).checked_sub(1)?;
                functions.push(CountedFunction {
                    solver,
                    position,
                    counters: start..start + count,
                });
            }
        }
        let mut owners = vec![None; layout.counters()];
        for (index, function) in (0..).zip(&functions) {
            owners.get_mut(function.counters.clone())?.fill(Some(index));
        }
        Some(CounterReader {
            functions,
            values: vec![Default::default(); owners.len()],
            owners,
            buffers: FlowBuffers::default(),
        })
    }
}

impl CounterReader<'_> {
    /// Shows each branch that was taken, and how often. `counts` has counters' numbers and values.
    pub fn read(
        &mut self,
        counts: impl IntoIterator<Item = (u32, u32)>,
        mut visit: impl FnMut(BranchId, u64),
    ) {
        let mut entered = Vec::new();
        for (counter, count) in counts {
            // The target can write anything into its memory.
            if let Some(&Some(owner)) = self.owners.get(counter as usize) {
                let value = &mut self.values[counter as usize];
                *value = (u64::from_le_bytes(*value) + u64::from(count)).to_le_bytes();
                if entered.last() != Some(&owner) {
                    entered.push(owner);
                }
            }
        }
        for owner in entered {
            let function = &self.functions[owner as usize];
            let values = self.values[function.counters.clone()].as_flattened_mut();
            let solver = function.solver;
            // No sum of these counts is too large to solve.
            let _ = solver.count_taken(function.position, values, &mut self.buffers, &mut visit);
            values.fill(0);
        }
    }
}
