//! The target's flow graphs and its calls, as one graph.
//!
//! The blocks and edges are those of gcov's notes, so every branch is on its own edge. The bitcode
//! adds what they lack: who is called, and what is stored and tested.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::bitcode::code::{BranchCondition, Operand, Variable};
use crate::coverage::{BranchId, SourceLine};

/// A point in the code. A block's number is also that of the point at which it starts.
pub type PointId = usize;

#[derive(Debug, Default)]
pub struct ProgramGraph {
    pub points: Vec<ProgramPoint>,
    pub blocks: Vec<ProgramBlock>,
    pub functions: Vec<ProgramFunction>,
    /// Everything that gives each variable a value.
    pub(super) assignments: HashMap<Variable, Vec<ValueAssignment>>,
    pub(super) global_names: HashMap<Variable, String>,
    /// The first parameter of `main`.
    pub(super) argument_count: Option<Variable>,
}

/// It is reached from any point that leads to it, unless it has `both`.
#[derive(Debug, Default)]
pub struct ProgramPoint {
    pub next: Vec<PointId>,
    /// The two points that must have been reached. What follows a call needs the call and the
    /// callee's exit. A call through a pointer needs the callee's address and the call.
    pub both: Option<[PointId; 2]>,
    /// The branches that passing it covers.
    pub branches: Vec<BranchId>,
}

#[derive(Debug)]
pub struct ProgramBlock {
    pub function: usize,
    pub lines: Vec<SourceLine>,
    /// Its ways out, if it has several. Each is a point that leads to one block.
    pub ways: Vec<PointId>,
    pub(super) condition: Option<BranchCondition>,
    /// The library function that ends the program here, such as `abort`.
    pub(super) last_call: Option<String>,
}

#[derive(Debug)]
pub struct ProgramFunction {
    pub name: Arc<str>,
    /// The entry is the first.
    pub blocks: Range<PointId>,
    /// Present if its address is taken, and some call through a pointer has its type.
    pub by_pointer: Option<PointerEntrance>,
}

#[derive(Debug)]
pub struct PointerEntrance {
    /// It leads to the function's entry.
    pub point: PointId,
    pub calls: Vec<PointerCall>,
}

#[derive(Clone, Debug)]
pub struct PointerCall {
    pub block: PointId,
    pub line: SourceLine,
}

#[derive(Debug)]
pub(super) struct ValueAssignment {
    /// It is made at one of these. Without any, it is made before `main` or outside the notes.
    pub blocks: Vec<PointId>,
    pub line: Option<SourceLine>,
    pub value: Operand,
}

impl ProgramGraph {
    pub(super) fn add_point(&mut self) -> PointId {
        self.points.push(ProgramPoint::default());
        self.points.len() - 1
    }

    pub(super) fn link(&mut self, from: PointId, to: PointId) {
        self.points[from].next.push(to);
    }

    pub(super) fn add_point_after(&mut self, both: [PointId; 2]) -> PointId {
        let point = self.add_point();
        self.points[point].both = Some(both);
        both.into_iter().for_each(|it| self.link(it, point));
        point
    }

    /// The block that one of a block's ways, or a call through a pointer, leads to.
    pub fn target_of(&self, way: PointId) -> PointId {
        self.points[way].next[0]
    }
}
