//! Reads a `.gcda` file against its notes, and finds the branches that were taken.

use serde::{Deserialize, Serialize};

use super::flow::{Flow, FlowBuffers, counter};
use super::notes::FunctionIdentity;
use super::words::{FUNCTION_TAG, WordReader};
use super::{Compiler, FormatError, Header, ListedBranch, Notes};

const EDGE_COUNTERS_TAG: u32 = 0x01a1_0000;
/// Value profiles, conditions and paths have the tags from here to the last.
const FIRST_OTHER_COUNTERS_TAG: u32 = 0x01a3_0000;
const LAST_OTHER_COUNTERS_TAG: u32 = 0x01bf_0000;
const OBJECT_SUMMARY_TAG: u32 = 0xa100_0000;
const PROGRAM_SUMMARY_TAG: u32 = 0xa300_0000;

/// All that must be kept of an object's notes to read its counters. It calls each branch a `B`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Solver<B> {
    header: Header,
    compiler: Compiler,
    functions: Vec<FunctionPlan<B>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct FunctionPlan<B> {
    identity: FunctionIdentity,
    flow: Flow,
    /// Each branch, after the position of its count in the solved flow.
    branches: Vec<(u32, B)>,
}

impl<B: Copy> Solver<B> {
    /// `branches` must come from the listing of the same notes.
    pub fn new(notes: &Notes, branches: impl IntoIterator<Item = (ListedBranch, B)>) -> Self {
        let (mut functions, slots): (Vec<_>, Vec<_>) = notes
            .functions
            .iter()
            .map(|function| {
                let (flow, slots) = Flow::plan(function);
                let plan = FunctionPlan {
                    identity: function.identity,
                    flow,
                    branches: Vec::new(),
                };
                (plan, slots)
            })
            .unzip();
        for (listed, branch) in branches {
            if let Some(slot) = slots[listed.function][listed.edge] {
                functions[listed.function].branches.push((slot, branch));
            }
        }
        Self {
            header: notes.header,
            compiler: notes.compiler,
            functions,
        }
    }

    /// Calls each branch what `rename` answers, and forgets those for which it has no name.
    pub fn rename_branches(&mut self, rename: impl Fn(B) -> Option<B>) {
        for FunctionPlan { branches, .. } in &mut self.functions {
            let renamed = |&(slot, branch): &(u32, B)| Some((slot, rename(branch)?));
            *branches = branches.iter().filter_map(renamed).collect();
        }
    }

    /// Adds the branches with a count above zero to `taken`, which means nothing after an error.
    pub fn add_taken(&self, bytes: &[u8], taken: &mut Vec<B>) -> Result<(), FormatError> {
        let mut workspace = FlowBuffers::default();
        self.for_each_function(bytes, |position, counters| {
            if counters.iter().all(|&byte| byte == 0) {
                return Ok(());
            }
            self.count_taken(position, counters, &mut workspace, |branch, _| {
                taken.push(branch);
            })
        })
    }

    /// Shows the branches of one function that have a count above zero, with that count.
    pub fn count_taken(
        &self,
        position: usize,
        counters: &[u8],
        workspace: &mut FlowBuffers,
        mut visit: impl FnMut(B, u64),
    ) -> Result<(), FormatError> {
        let FunctionPlan { flow, branches, .. } = &self.functions[position];
        let counts = flow.solve(counters, self.compiler, workspace)?;
        for &(slot, branch) in branches {
            if let Ok(count @ 1..) = u64::try_from(counts[slot as usize]) {
                visit(branch, count);
            }
        }
        Ok(())
    }

    /// For each function with counters: its position, the first counter's value, and how many it has.
    pub fn first_counters(&self, bytes: &[u8]) -> Result<Vec<(usize, u64, usize)>, FormatError> {
        let mut firsts = Vec::new();
        self.for_each_function(bytes, |position, counters| {
            let counters = counters.as_chunks().0;
            firsts.extend(
                counters
                    .first()
                    .map(|it| (position, counter(*it), counters.len())),
            );
            Ok(())
        })?;
        Ok(firsts)
    }

    /// The positions of the functions that have counters here, in order. The others were
    /// optimised away, or the linker kept another object's copy.
    pub fn linked_functions(&self, bytes: &[u8]) -> Result<Vec<usize>, FormatError> {
        let mut linked = Vec::new();
        self.for_each_function(bytes, |position, _| {
            linked.push(position);
            Ok(())
        })?;
        Ok(linked)
    }

    fn for_each_function(
        &self,
        bytes: &[u8],
        mut visit: impl FnMut(usize, &[u8]) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        let mut words = self.header.open_counters(bytes)?;
        // Counters come in the order of the notes, so a function cannot be counted twice.
        let mut remaining = self.functions.iter().enumerate();
        loop {
            match words.word()? {
                0 => return words.end(),
                FUNCTION_TAG => {
                    let mut record = words.record()?;
                    if record.rest().is_empty() {
                        continue;
                    }
                    let identity = FunctionIdentity::read(&mut record)?;
                    if !record.rest().is_empty() || words.word()? != EDGE_COUNTERS_TAG {
                        return Err(FormatError::Corrupt("a function has no counters"));
                    }
                    let (position, plan) = remaining
                        .find(|(_, plan)| plan.identity == identity)
                        .ok_or(FormatError::OtherBuild("a function's checksum differs"))?;
                    let (size, counters) = self.read_counters(&mut words)?;
                    if size != plan.flow.counters() * 8 {
                        return Err(FormatError::OtherBuild("a function's size differs"));
                    }
                    visit(position, counters)?;
                }
                FIRST_OTHER_COUNTERS_TAG..=LAST_OTHER_COUNTERS_TAG => {
                    self.read_counters(&mut words)?;
                }
                OBJECT_SUMMARY_TAG | PROGRAM_SUMMARY_TAG => {
                    // A summary with a corrupt length could hide the functions after it.
                    let summary = words.record()?.rest().as_chunks().0;
                    if summary.contains(&EDGE_COUNTERS_TAG.to_ne_bytes())
                        && summary.contains(&FUNCTION_TAG.to_ne_bytes())
                    {
                        return Err(FormatError::Corrupt("its summary is too long"));
                    }
                }
                _ => return Err(FormatError::Corrupt("a record is of no known kind")),
            }
        }
    }

    /// The size of a record of counters, and its bytes. Since GCC 11 a negative length stands for
    /// that many zeros, which are left out.
    fn read_counters<'a>(
        &self,
        words: &mut WordReader<'a>,
    ) -> Result<(usize, &'a [u8]), FormatError> {
        let length = words.word()?.cast_signed();
        let version = self.header.version;
        let counters = if length < 0 && version.major() >= 11 {
            &[]
        } else {
            words.take(length.cast_unsigned())?.rest()
        };
        Ok((version.bytes_in(length.unsigned_abs()), counters))
    }
}
