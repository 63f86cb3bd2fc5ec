//! Solves a function's flow graph, in an order that is worked out once.
//!
//! Only the edges outside a spanning tree have counters. What enters a block also leaves it, so
//! the tree's edges follow one by one, from its leaves to its root.

use serde::{Deserialize, Serialize};

use super::FormatError;
use super::notes::{Compiler, ENTRY_BLOCK, EXIT_BLOCK, FlowEdge, Function};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flow {
    blocks: u32,
    /// The two ends of each counter's edge.
    counted: Vec<(u32, u32)>,
    steps: Vec<FlowStep>,
}

/// Derives the count of the tree edge between a block and its parent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct FlowStep {
    block: u32,
    parent: u32,
    leaves_block: bool,
}

/// Buffers that one function after another is solved in.
#[derive(Default)]
pub struct FlowBuffers {
    /// For each block, what is known to enter it less what is known to leave it.
    surplus: Vec<i64>,
    counts: Vec<i64>,
}

impl Flow {
    /// Also says, for each edge, where [`Self::solve`] puts its count. An edge that closes a cycle
    /// without counters has none: clang leaves such edges at a computed `goto`.
    pub fn plan(function: &Function) -> (Self, Vec<Option<u32>>) {
        let mut slots = vec![None; function.edges.len()];
        let mut counted = Vec::new();
        for (slot, edge) in slots.iter_mut().zip(&function.edges) {
            if edge.counted {
                *slot = Some(counted.len() as u32);
                counted.push((edge.from, edge.to));
            }
        }
        let mut steps = Vec::new();
        for (edge, step) in tree_from_leaves(function) {
            if let Some(slot) = slots.get_mut(edge) {
                *slot = Some((counted.len() + steps.len()) as u32);
                steps.push(step);
            }
        }
        let flow = Self {
            blocks: function.blocks,
            counted,
            steps,
        };
        (flow, slots)
    }

    pub fn counters(&self) -> usize {
        self.counted.len()
    }

    /// The count of every edge, given [`Self::counters`] counters of eight bytes each.
    pub fn solve<'a>(
        &self,
        counters: &[u8],
        compiler: Compiler,
        workspace: &'a mut FlowBuffers,
    ) -> Result<&'a [i64], FormatError> {
        let FlowBuffers { surplus, counts } = workspace;
        surplus.clear();
        surplus.resize(self.blocks as usize, 0);
        counts.clear();

        let mut total = 0u64;
        for (&(from, to), halves) in self.counted.iter().zip(counters.as_chunks().0) {
            let count = counter(*halves);
            total = total.saturating_add(count);
            // No run counts this far, and below it no sum of flows can overflow.
            if total >= 1 << 60 {
                return Err(FormatError::Corrupt("a count is impossibly large"));
            }
            surplus[from as usize] -= count as i64;
            surplus[to as usize] += count as i64;
            counts.push(count as i64);
        }
        for step in &self.steps {
            let direction = if step.leaves_block { 1 } else { -1 };
            let mut count = direction * surplus[step.block as usize];
            // Clang has no edge for a call that never returns, so `exit` unbalances its callers.
            if compiler == Compiler::Clang {
                count = count.abs();
            }
            surplus[step.parent as usize] += direction * count;
            counts.push(count);
        }
        Ok(counts)
    }
}

/// A counter is two words, the low one first.
pub fn counter([a, b, c, d, e, f, g, h]: [u8; 8]) -> u64 {
    u64::from(u32::from_ne_bytes([a, b, c, d])) | u64::from(u32::from_ne_bytes([e, f, g, h])) << 32
}

/// The edges without counters, by position, each after all those further from the entry.
/// One more, positioned past the function's own, joins the exit to the entry.
fn tree_from_leaves(function: &Function) -> Vec<(usize, FlowStep)> {
    let closing = FlowEdge {
        from: EXIT_BLOCK,
        to: ENTRY_BLOCK,
        counted: false,
        fake: true,
    };
    let edges = function.edges.iter().chain([&closing]).enumerate();
    let tree = edges.filter(|(_, edge)| !edge.counted);
    // Entering edges first: where there is a cycle, llvm-cov then gives up on the same edge.
    let entering = tree
        .clone()
        .map(|(at, edge)| (at, edge.from, edge.to, true));
    let leaving = tree.map(|(at, edge)| (at, edge.to, edge.from, false));
    let mut children = vec![Vec::new(); function.blocks as usize];
    for (edge, block, parent, leaves_block) in entering.chain(leaving) {
        let step = FlowStep {
            block,
            parent,
            leaves_block,
        };
        children[parent as usize].push((edge, step));
    }

    let mut order = Vec::new();
    let mut visited = vec![false; children.len()];
    let mut pending: Vec<(usize, FlowStep)> = Vec::new();
    for root in 0..children.len() {
        if !std::mem::replace(&mut visited[root], true) {
            pending.extend(children[root].iter().rev());
        }
        while let Some((edge, step)) = pending.pop() {
            if !std::mem::replace(&mut visited[step.block as usize], true) {
                order.push((edge, step));
                pending.extend(children[step.block as usize].iter().rev());
            }
        }
    }
    order.reverse();
    order
}
