//! Puts a function's flow graph in the shape of its source.

use crate::coverage::{ENTRY_BLOCK, EXIT_BLOCK, FlowExit, FunctionFlow, SourceLine};

/// Code that runs from its start to its end, unless a call in it does not return.
#[derive(Debug, Default)]
pub(super) struct StraightBlock {
    pub lines: Vec<SourceLine>,
    /// The line of each call that the notes show.
    pub calls: Vec<SourceLine>,
    pub exits: Vec<FlowExit>,
    pub is_exit: bool,
}

/// The blocks, with each joined to the next where nothing else leads there. The entry is first, and
/// the others follow as they are written: a loop's test before its body, though GCC puts it after.
pub(super) fn straightened(flow: &FunctionFlow) -> Vec<StraightBlock> {
    let mut entrances = vec![0; flow.blocks.len()];
    for exit in flow.blocks.iter().flat_map(|block| &block.exits) {
        entrances[exit.to] += 1;
    }
    let mut joined_to = vec![None; flow.blocks.len()];
    let mut blocks = Vec::new();
    for first in in_source_order(flow) {
        if joined_to[first].is_some() {
            continue;
        }
        let (mut straight, mut current) = (StraightBlock::default(), first);
        loop {
            joined_to[current] = Some(blocks.len());
            let block = &flow.blocks[current];
            straight.lines.extend_from_slice(&block.lines);
            let call = block.lines.last().filter(|_| block.ends_in_call);
            straight.calls.extend(call.cloned());
            match &block.exits[..] {
                [only] if entrances[only.to] == 1 && joined_to[only.to].is_none() => {
                    current = only.to;
                }
                exits => break straight.exits = exits.to_vec(),
            }
        }
        straight.lines.dedup();
        straight.is_exit = current == EXIT_BLOCK as usize;
        blocks.push(straight);
    }
    for exit in blocks.iter_mut().flat_map(|block| &mut block.exits) {
        exit.to = joined_to[exit.to].expect("every block is in the order");
    }
    blocks
}

/// Reverse postorder, with the lower of two successors first. Blocks that only `longjmp` or an
/// exception leads to come last.
fn in_source_order(flow: &FunctionFlow) -> Vec<usize> {
    let successors = |block: usize| {
        let mut next: Vec<_> = flow.blocks[block].exits.iter().map(|it| it.to).collect();
        next.sort_unstable();
        (block, next)
    };
    let (mut order, mut seen) = (Vec::new(), vec![false; flow.blocks.len()]);
    for root in ENTRY_BLOCK as usize..flow.blocks.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let (start, mut path) = (order.len(), vec![successors(root)]);
        while let Some((block, next)) = path.last_mut() {
            match next.pop() {
                Some(next) if !std::mem::replace(&mut seen[next], true) => {
                    path.push(successors(next));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order[start..].reverse();
    }
    order
}
