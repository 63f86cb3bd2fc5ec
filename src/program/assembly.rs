//! Builds a [`ProgramGraph`] from the native build's flow graphs and the bitcode.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::bitcode::code::{Callee, CodeStep, Deed, ModuleCode, Operand, Signature, Variable};
use super::blocks::{StraightBlock, straightened};
use super::graph::{
    PointId, PointerCall, PointerEntrance, ProgramBlock, ProgramFunction, ProgramGraph,
    ValueAssignment,
};
use super::join::{FunctionLines, StepPlace, counterparts};
use crate::coverage::{FunctionFlow, SourceLine};

struct GraphAssembly<'a> {
    graph: ProgramGraph,
    code: &'a ModuleCode,
    /// For each symbol, its position among the graph's functions.
    counterparts: Vec<Option<usize>>,
    /// For each function, the point at which it has returned.
    returns: Vec<PointId>,
    /// For each block, the point after its last call so far, or none if that does not return.
    ends: Vec<Option<PointId>>,
    /// For each symbol, the point at which it has been called, if only the bitcode has it.
    entries: Vec<PointId>,
    /// For each symbol, the point at which its address has been used.
    addresses: Vec<PointId>,
    /// The calls through pointers, by the points at which they are made.
    pointer_calls: Vec<(PointId, Signature, Option<SourceLine>)>,
}

impl ProgramGraph {
    /// With an empty `code`, no function calls another.
    pub fn new(flows: &[FunctionFlow], code: &ModuleCode) -> Self {
        let blocks = flows.iter().map(straightened).collect_vec();
        let lines = flows.iter().zip(&blocks);
        let lines = lines
            .map(|(flow, blocks)| FunctionLines::new(&flow.name, blocks))
            .collect_vec();
        let mut assembly = GraphAssembly::new(flows, &blocks, code, counterparts(code, &lines));
        let mut is_joined = vec![false; flows.len()];
        for (symbol, steps) in code.symbols.iter().enumerate() {
            let steps = steps.steps.as_deref().unwrap_or_default();
            match assembly.counterparts[symbol] {
                // A header's function has a copy in each object that uses it.
                Some(function) if std::mem::replace(&mut is_joined[function], true) => {
                    assembly.add_unplaced(symbol, steps, false);
                }
                Some(function) => assembly.add_placed(function, steps, &lines[function]),
                None => assembly.add_unplaced(symbol, steps, true),
            }
        }
        assembly.add_exits(&blocks);
        assembly.add_pointer_calls();
        assembly.add_variables();
        assembly.graph
    }
}

impl<'a> GraphAssembly<'a> {
    fn new(
        flows: &[FunctionFlow],
        blocks: &[Vec<StraightBlock>],
        code: &'a ModuleCode,
        counterparts: Vec<Option<usize>>,
    ) -> Self {
        let mut graph = ProgramGraph::default();
        for (function, (flow, blocks)) in flows.iter().zip(blocks).enumerate() {
            let entry = graph.blocks.len();
            graph.functions.push(ProgramFunction {
                name: flow.name.clone(),
                blocks: entry..entry + blocks.len(),
                by_pointer: None,
            });
            graph.blocks.extend(blocks.iter().map(|block| ProgramBlock {
                function,
                lines: block.lines.clone(),
                ways: Vec::new(),
                condition: None,
                last_call: None,
            }));
        }
        let ends = (0..graph.blocks.len())
            .map(|_| Some(graph.add_point()))
            .collect();
        let mut new_points = |count| (0..count).map(|_| graph.add_point()).collect_vec();
        let (entries, addresses) = (
            new_points(code.symbols.len()),
            new_points(code.symbols.len()),
        );
        let returns = new_points(flows.len());
        Self {
            graph,
            code,
            counterparts,
            returns,
            ends,
            entries,
            addresses,
            pointer_calls: Vec::new(),
        }
    }

    fn entry_of(&self, symbol: usize) -> PointId {
        let native = self.counterparts[symbol].map(|it| self.graph.functions[it].blocks.start);
        native.unwrap_or(self.entries[symbol])
    }

    fn add_placed(&mut self, function: usize, steps: &[CodeStep], lines: &FunctionLines) {
        let entry = self.graph.functions[function].blocks.start;
        let places = lines.place(steps, |callee| match callee {
            Callee::Symbol(symbol) => self.counterparts[symbol].is_some(),
            Callee::Pointer(_) => true,
        });
        for (step, StepPlace { blocks, line }) in steps.iter().zip(places) {
            let blocks = blocks.into_iter().map(|at| entry + at).collect_vec();
            match (&step.deed, &blocks[..]) {
                (Deed::Branch(condition), &[block]) => {
                    self.graph.blocks[block].condition = Some(condition.clone());
                }
                (
                    call @ &Deed::Call {
                        callee: Callee::Symbol(symbol),
                        may_return,
                    },
                    &[block],
                ) if line.is_some() => {
                    if let Some(end) = self.ends[block] {
                        self.add_deed(call, end, line);
                        self.ends[block] = self.after_call(block, end, symbol, may_return);
                    }
                }
                (Deed::Store(variable, value), _) => self.assign(*variable, value, blocks, line),
                (deed, _) => blocks
                    .iter()
                    .for_each(|&block| self.add_deed(deed, block, line)),
            }
        }
    }

    /// The point at which a call that is made at `call` has returned.
    fn after_call(
        &mut self,
        block: PointId,
        call: PointId,
        symbol: usize,
        may_return: bool,
    ) -> Option<PointId> {
        if !may_return {
            self.graph.blocks[block].last_call = Some(self.code.symbols[symbol].name.clone());
            return None;
        }
        Some(match self.counterparts[symbol] {
            Some(callee) => self.graph.add_point_after([call, self.returns[callee]]),
            None => call,
        })
    }

    /// A function that the notes lack may do anything in it once it is called, and is taken to return.
    fn add_unplaced(&mut self, symbol: usize, steps: &[CodeStep], with_calls: bool) {
        let entry = self.entry_of(symbol);
        for step in steps {
            match &step.deed {
                Deed::Store(variable, value) => self.assign(*variable, value, vec![entry], None),
                deed if with_calls => self.add_deed(deed, entry, None),
                _ => {}
            }
        }
    }

    fn add_deed(&mut self, deed: &Deed, at: PointId, line: Option<&SourceLine>) {
        match *deed {
            Deed::Call {
                callee: Callee::Symbol(symbol),
                ..
            }
            | Deed::Callback(symbol) => {
                self.graph.link(at, self.entry_of(symbol));
            }
            Deed::Call {
                callee: Callee::Pointer(signature),
                ..
            } => {
                self.pointer_calls.push((at, signature, line.cloned()));
            }
            Deed::Mention(symbol) => self.graph.link(at, self.addresses[symbol]),
            Deed::Store(..) | Deed::Branch(_) => {}
        }
    }

    fn assign(
        &mut self,
        variable: Variable,
        value: &Operand,
        blocks: Vec<PointId>,
        line: Option<&SourceLine>,
    ) {
        let assignment = ValueAssignment {
            blocks,
            line: line.cloned(),
            value: value.clone(),
        };
        self.graph
            .assignments
            .entry(variable)
            .or_default()
            .push(assignment);
    }

    fn add_exits(&mut self, blocks: &[Vec<StraightBlock>]) {
        for (function, blocks) in blocks.iter().enumerate() {
            let entry = self.graph.functions[function].blocks.start;
            for (block, straight) in (entry..).zip(blocks) {
                // Whatever the bitcode says, a branch that gcov counts stays in the graph.
                let end = self.ends[block].unwrap_or_else(|| self.graph.add_point());
                if straight.is_exit {
                    self.graph.link(end, self.returns[function]);
                }
                for exit in &straight.exits {
                    let mut from = end;
                    if straight.exits.len() > 1 {
                        from = self.graph.add_point();
                        self.graph.points[from].branches.clone_from(&exit.branches);
                        self.graph.link(end, from);
                        self.graph.blocks[block].ways.push(from);
                    }
                    self.graph.link(from, entry + exit.to);
                }
            }
        }
    }

    /// A pointer may lead to each function of its type whose address has been used. A function
    /// that no such call fits must have been cast, and then fits those with other kinds of pointers.
    fn add_pointer_calls(&mut self) {
        let symbols = &self.code.symbols;
        for (symbol, code) in symbols.iter().enumerate() {
            for &mentioned in &code.mentions {
                self.graph
                    .link(self.addresses[symbol], self.addresses[mentioned]);
            }
        }
        let calls = std::mem::take(&mut self.pointer_calls);
        let used: HashSet<_> = self
            .graph
            .points
            .iter()
            .flat_map(|it| &it.next)
            .copied()
            .collect();
        let mut by_type = HashMap::new();
        for (symbol, code) in symbols.iter().enumerate() {
            let is_pointed_to = code.steps.is_some() && used.contains(&self.addresses[symbol]);
            let Some(signature) = code.signature.filter(|_| is_pointed_to) else {
                continue;
            };
            let (called, sites) = by_type.entry(signature.exact).or_insert_with(|| {
                let fitting = calls.iter().filter(|call| call.1.loose == signature.loose);
                let fitting = fitting.max_set_by_key(|call| call.1.exact == signature.exact);
                let called = self.graph.add_point();
                fitting
                    .iter()
                    .for_each(|call| self.graph.link(call.0, called));
                let sites = fitting.into_iter().filter_map(|(block, _, line)| {
                    Some(PointerCall {
                        block: *block,
                        line: line.clone()?,
                    })
                });
                (called, sites.collect_vec())
            });
            let point = self
                .graph
                .add_point_after([self.addresses[symbol], *called]);
            self.graph.link(point, self.entry_of(symbol));
            if let Some(function) = self.counterparts[symbol].filter(|_| !sites.is_empty()) {
                let calls = sites.clone();
                self.graph.functions[function].by_pointer = Some(PointerEntrance { point, calls });
            }
        }
    }

    fn add_variables(&mut self) {
        let code = self.code;
        for (variable, value) in &code.initial {
            self.assign(*variable, value, Vec::new(), None);
        }
        for (symbol, code) in code.symbols.iter().enumerate() {
            if code.signature.is_none() {
                self.graph
                    .global_names
                    .insert(Variable::Global(symbol), code.name.clone());
            } else if code.name == "main" {
                self.graph.argument_count = Some(Variable::Parameter {
                    function: symbol,
                    index: 0,
                });
            }
        }
    }
}
