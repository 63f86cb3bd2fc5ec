//! Which of a search's lines a path can still come to, from each point of the code.
//!
//! The answer errs only toward more: a path that is ended for it could never have come there.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::flow::{FunctionId, SegmentEnd, TextFlow};

/// Sets of lines, and which sets contain which.
struct Inclusions {
    sets: Vec<FixedBitSet>,
    supersets: Vec<Vec<usize>>,
}

impl Inclusions {
    fn solve(mut self) -> Vec<FixedBitSet> {
        let mut is_pending: Vec<_> = self.sets.iter().map(|it| !it.is_clear()).collect();
        let mut pending: VecDeque<_> = (0..self.sets.len()).filter(|&it| is_pending[it]).collect();
        while let Some(part) = pending.pop_front() {
            is_pending[part] = false;
            let lines = self.sets[part].clone();
            for &whole in &self.supersets[part] {
                if !lines.is_subset(&self.sets[whole]) {
                    self.sets[whole].union_with(&lines);
                    if !std::mem::replace(&mut is_pending[whole], true) {
                        pending.push_back(whole);
                    }
                }
            }
        }
        self.sets
    }
}

/// For each segment, the lines that can be passed from its start on.
///
/// `lines` has the segments of each line. Runs begin at `roots`, and end when that returns, but for
/// the exit handlers if it `is_main`.
pub(super) fn lines_ahead(
    flow: &TextFlow,
    lines: &[Vec<usize>],
    roots: &[FunctionId],
    is_main: bool,
) -> Vec<FixedBitSet> {
    // A set for each segment, of what it passes before its function returns. Then one for what
    // follows each function's return, and one for what the escaping functions pass.
    let after = |function| flow.segments.len() + function;
    let escaping = after(flow.bodies.len());
    let mut all = Inclusions {
        sets: vec![FixedBitSet::with_capacity(lines.len()); escaping + 1],
        supersets: vec![Vec::new(); escaping + 1],
    };
    for (line, segments) in lines.iter().enumerate() {
        segments.iter().for_each(|&it| all.sets[it].insert(line));
    }
    let (returning, live) = (returning(flow), flow.called_from(roots, true));
    for (position, segment) in flow.segments.iter().enumerate() {
        segment
            .next
            .iter()
            .for_each(|&next| all.supersets[next].push(position));
        match segment.end {
            SegmentEnd::Call(callee) => {
                all.supersets[flow.bodies[callee].start].push(position);
                if live.contains(&segment.function) {
                    let caller = returning[position].then(|| after(segment.function));
                    for part in segment.next.iter().copied().chain(caller) {
                        all.supersets[part].push(after(callee));
                    }
                }
            }
            SegmentEnd::UnknownCall => all.supersets[escaping].push(position),
            SegmentEnd::LongJump => all.sets[position].insert_range(..),
            SegmentEnd::Jump | SegmentEnd::Return => {}
        }
    }
    for &function in &flow.escaping {
        all.supersets[flow.bodies[function].start].push(escaping);
        all.sets[after(function)].insert_range(..);
    }
    all.supersets[escaping].extend(roots.iter().filter(|_| is_main).map(|&it| after(it)));

    let mut sets = all.solve();
    let afterwards = sets.split_off(flow.segments.len());
    for ((set, segment), returns) in sets.iter_mut().zip(&flow.segments).zip(returning) {
        if returns {
            set.union_with(&afterwards[segment.function]);
        }
    }
    sets
}

/// For each segment, whether a path from it can come back to its function's caller.
fn returning(flow: &TextFlow) -> Vec<bool> {
    let segments = &flow.segments;
    let mut earlier = vec![Vec::new(); segments.len()];
    for (position, segment) in segments.iter().enumerate() {
        segment
            .next
            .iter()
            .for_each(|&next| earlier[next].push(position));
    }
    // Any call may throw.
    let mut returns = vec![flow.has_exceptions; segments.len()];
    let mut pending: Vec<_> = (0..segments.len())
        .filter(|&it| segments[it].end == SegmentEnd::Return)
        .collect();
    while let Some(segment) = pending.pop() {
        if !std::mem::replace(&mut returns[segment], true) {
            pending.extend(&earlier[segment]);
        }
    }
    returns
}
