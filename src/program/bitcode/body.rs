//! Follows the values of one function, to say what it calls, stores and tests.
//!
//! It expects code that is not optimised, in which every variable has a place in memory.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::code::{
    BranchCondition, Callee, CodePlace, CodeStep, Deed, LibraryCall, Operand, Signature,
    SymbolCode, ValueCheck, Variable,
};
use super::constants::ConstantTable;
use super::instruction::Instruction;
use super::types::TypeTable;

/// The beginnings of the names of calls that the native build does not have.
const UNSEEN_CALLS: [&str; 2] = ["llvm.", "__kleetune_"];
/// Those of them that write through their first argument.
const WRITING_CALLS: &str = "llvm.mem";
/// They exit unless their first argument is 0.
const ERROR_REPORTS: [&str; 2] = ["error", "error_at_line"];
/// gnulib's stand-in for a function of libc has this before that function's name.
const REPLACEMENT: &str = "rpl_";

pub(super) struct FunctionBody {
    /// Each with its line.
    pub instructions: Vec<(Instruction, Option<CodePlace>)>,
    /// The number of the first instruction's value.
    pub first_value: usize,
    /// The number of the first parameter's.
    pub first_parameter: usize,
}

pub(super) struct BodyReader<'a> {
    symbols: &'a [SymbolCode],
    constants: &'a ConstantTable,
    types: &'a TypeTable,
    function: usize,
    body: &'a FunctionBody,
    /// The first line of each block.
    block_starts: Vec<Option<&'a CodePlace>>,
    /// Each instruction's value so far, with the position of that instruction.
    values: Vec<(TrackedValue, usize)>,
    /// What this block has stored in local variables.
    stored: HashMap<Variable, Operand>,
    /// The instructions whose values have been branched on.
    tested: HashSet<usize>,
    position: usize,
    steps: Vec<CodeStep>,
}

#[derive(Clone)]
enum TrackedValue {
    Plain(Operand),
    Address(Variable),
    /// With the position of the instruction that compared.
    Truth(BranchCondition, usize),
}

const UNKNOWN: TrackedValue = TrackedValue::Plain(Operand::Unknown);

impl<'a> BodyReader<'a> {
    pub fn steps(
        function: usize,
        body: &'a FunctionBody,
        symbols: &'a [SymbolCode],
        constants: &'a ConstantTable,
        types: &'a TypeTable,
    ) -> Vec<CodeStep> {
        let blocks = body.instructions.split_inclusive(|(it, _)| it.ends_block());
        let first_line =
            |block: &'a [(_, Option<CodePlace>)]| block.iter().find_map(|it| it.1.as_ref());
        let mut reader = Self {
            symbols,
            constants,
            types,
            function,
            body,
            block_starts: blocks.map(first_line).collect(),
            values: Vec::new(),
            stored: HashMap::new(),
            tested: HashSet::new(),
            position: 0,
            steps: Vec::new(),
        };
        for (position, (instruction, _)) in body.instructions.iter().enumerate() {
            reader.position = position;
            let value = reader.follow(instruction);
            if instruction.has_value() {
                reader.values.push((value, position));
            }
            if instruction.ends_block() {
                reader.stored.clear();
            }
        }
        reader.steps
    }

    fn follow(&mut self, instruction: &Instruction) -> TrackedValue {
        let function = self.function;
        match *instruction {
            Instruction::Allocate => {
                let slot = self.position;
                return TrackedValue::Address(Variable::Local { function, slot });
            }
            Instruction::Load { address } => {
                if let Some(variable) = self.variable_at(address) {
                    let stored = self.stored.get(&variable).cloned();
                    return TrackedValue::Plain(stored.unwrap_or(Operand::Variable(variable)));
                }
            }
            Instruction::Store { address, value } => {
                let value = self.consume(value);
                if let Some(variable) = self.variable_at(address) {
                    self.store(variable, value);
                }
            }
            Instruction::Element {
                of_type,
                base,
                ref indices,
            } => {
                self.consume(base);
                let member = self.constants.member(of_type, indices, self.types);
                return member.map_or(UNKNOWN, TrackedValue::Address);
            }
            Instruction::Cast(value) => {
                self.mention(value);
                return self.value(value);
            }
            Instruction::Arithmetic {
                left,
                right,
                is_xor,
            } => match self.value(left) {
                truth @ TrackedValue::Truth(..) if is_xor => return truth,
                TrackedValue::Plain(answer @ Operand::Answer(_))
                    if self.constants.number(right).is_some() =>
                {
                    return TrackedValue::Plain(answer);
                }
                _ => {}
            },
            Instruction::Compare {
                left,
                right,
                is_equality,
            } => {
                return self.compare(left, right, is_equality);
            }
            Instruction::Select { ref choices } => {
                choices.iter().for_each(|&it| drop(self.consume(it)));
            }
            Instruction::Phi(ref choices) => {
                choices.iter().for_each(|&it| drop(self.consume(it)));
                // The last operand of `a && b` arrives here, and is branched on afterwards.
                if let Some(truth @ TrackedValue::Truth(..)) =
                    choices.last().map(|&it| self.value(it))
                {
                    return truth;
                }
            }
            Instruction::Call {
                callee,
                of_type,
                ref arguments,
                ..
            } => {
                return self.call(callee, of_type.signature, arguments);
            }
            Instruction::Return(Some(value)) => {
                let value = self.consume(value);
                self.store(Variable::Returned(function), value);
            }
            Instruction::Branch {
                condition: Some(value),
            } => self.branch(value),
            Instruction::Switch { value, ref cases } => self.switch(value, cases),
            _ => {}
        }
        UNKNOWN
    }

    fn computed(&self, value: usize) -> Option<&(TrackedValue, usize)> {
        self.values.get(value.checked_sub(self.body.first_value)?)
    }

    fn value(&self, value: usize) -> TrackedValue {
        let parameters = self.symbols[self.function].signature;
        let index = value.wrapping_sub(self.body.first_parameter);
        if let Some((computed, _)) = self.computed(value) {
            computed.clone()
        } else if parameters.is_some_and(|it| index < it.parameters) {
            let function = self.function;
            TrackedValue::Plain(Operand::Variable(Variable::Parameter { function, index }))
        } else if let Some(variable) = self.constants.variable(value, self.types) {
            TrackedValue::Address(variable)
        } else {
            TrackedValue::Plain(self.constants.operand(value))
        }
    }

    fn variable_at(&mut self, address: usize) -> Option<Variable> {
        self.mention(address);
        match self.value(address) {
            TrackedValue::Address(variable) => Some(variable),
            _ => None,
        }
    }

    /// The value, for a use that is not followed. Anything may be stored through an address then.
    fn consume(&mut self, value: usize) -> Operand {
        self.mention(value);
        let symbol = self.constants.symbol(value);
        for variable in symbol
            .into_iter()
            .flat_map(|it| exposed_by(it, self.symbols))
        {
            self.store(variable, Operand::Unknown);
        }
        match self.value(value) {
            TrackedValue::Plain(operand) => return operand,
            TrackedValue::Truth(
                BranchCondition {
                    subject: answer @ Operand::Answer(_),
                    ..
                },
                _,
            ) => return answer,
            TrackedValue::Address(Variable::Global(_)) | TrackedValue::Truth(..) => {}
            TrackedValue::Address(variable) => self.store(variable, Operand::Unknown),
        }
        Operand::Unknown
    }

    fn mention(&mut self, value: usize) {
        if let Some(symbol) = self.constants.symbol(value)
            && let Some(code) = self.symbols.get(symbol)
            && (code.signature.is_some() || !code.mentions.is_empty())
        {
            self.note(Deed::Mention(symbol), self.position);
        }
    }

    fn store(&mut self, variable: Variable, value: Operand) {
        if let Variable::Local { .. } = variable {
            self.stored.insert(variable, value.clone());
        }
        self.note(Deed::Store(variable, value), self.position);
    }

    fn note(&mut self, deed: Deed, position: usize) {
        let place = self.body.instructions[position].1.clone();
        self.steps.push(CodeStep { place, deed });
    }

    fn compare(&self, left: usize, right: usize, is_equality: bool) -> TrackedValue {
        let number = |value| self.constants.number(value);
        let (subject, bound) = match number(left) {
            Some(bound) => (right, Some(bound)),
            None => (left, number(right)),
        };
        let check = match bound {
            Some(bound) if is_equality => ValueCheck::Equality(bound),
            Some(bound) => ValueCheck::Order(bound),
            None => ValueCheck::Other,
        };
        let subject = match self.value(subject) {
            truth @ TrackedValue::Truth(..) if bound == Some(0) => return truth,
            TrackedValue::Plain(operand) => operand,
            _ => Operand::Unknown,
        };
        TrackedValue::Truth(BranchCondition { subject, check }, self.position)
    }

    /// A condition is on the line of its comparison, as it is for gcov.
    fn branch(&mut self, value: usize) {
        let (condition, position) = match self.computed(value).cloned() {
            Some((TrackedValue::Truth(condition, position), _)) => (condition, position),
            Some((TrackedValue::Plain(subject), position)) => {
                let check = ValueCheck::Equality(0);
                (BranchCondition { subject, check }, position)
            }
            _ => return,
        };
        if self.tested.insert(position) {
            self.note(Deed::Branch(condition), position);
        }
    }

    fn switch(&mut self, value: usize, cases: &[(usize, usize)]) {
        let start = |block: usize| self.block_starts.get(block).copied().flatten();
        let blocks_on = cases.iter().map(|it| it.1).unique().map(start).counts();
        let cases = cases.iter().filter_map(|&(case, block)| {
            let place = start(block).filter(|_| blocks_on[&start(block)] == 1);
            Some((self.constants.number(case)?, place.cloned()))
        });
        let check = ValueCheck::Cases(cases.collect());
        let subject = self.consume(value);
        self.note(
            Deed::Branch(BranchCondition { subject, check }),
            self.position,
        );
    }

    fn call(&mut self, callee: usize, signature: Signature, arguments: &[usize]) -> TrackedValue {
        let symbols = self.symbols;
        let named = self.constants.symbol(callee);
        let Some((function, code)) = named.and_then(|it| Some((it, symbols.get(it)?))) else {
            arguments.iter().for_each(|&it| drop(self.consume(it)));
            // Inline assembly is a constant.
            if self.computed(callee).is_some() {
                self.note_call(Callee::Pointer(signature), true);
            }
            return UNKNOWN;
        };
        if UNSEEN_CALLS.iter().any(|it| code.name.starts_with(it)) {
            if code.name.starts_with(WRITING_CALLS) {
                arguments.iter().for_each(|&it| drop(self.consume(it)));
            }
            let hinted = arguments
                .first()
                .filter(|_| code.name.starts_with("llvm.expect"));
            return hinted.map_or(UNKNOWN, |&it| self.value(it));
        }
        let is_defined = code.steps.is_some();
        for (index, &argument) in arguments.iter().enumerate() {
            let value = self.consume(argument);
            let passed = self.constants.symbol(argument);
            if is_defined {
                self.store(Variable::Parameter { function, index }, value);
            } else if let Some(passed) =
                passed.filter(|&it| symbols.get(it).is_some_and(|it| it.steps.is_some()))
            {
                self.note(Deed::Callback(passed), self.position);
            }
        }
        let status = arguments.first().and_then(|&it| self.constants.number(it));
        let exits =
            !is_defined && ERROR_REPORTS.contains(&&*code.name) && status.is_some_and(|it| it != 0);
        self.note_call(Callee::Symbol(function), !exits);

        let name = code.name.strip_prefix(REPLACEMENT);
        if is_defined && name.is_none() {
            return TrackedValue::Plain(Operand::Variable(Variable::Returned(function)));
        }
        let name = name.unwrap_or(&code.name);
        let parses_options = name.contains("getopt");
        TrackedValue::Plain(Operand::Answer(Arc::new(LibraryCall {
            function: name.to_owned(),
            text: arguments.iter().find_map(|&it| self.constants.text(it)),
            options: if parses_options {
                self.constants.options(arguments)
            } else {
                Vec::new()
            },
        })))
    }

    fn note_call(&mut self, callee: Callee, may_return: bool) {
        let next = self.body.instructions.get(self.position + 1);
        let may_return = may_return && !matches!(next, Some((Instruction::Unreachable, _)));
        self.note(Deed::Call { callee, may_return }, self.position);
    }
}

/// What may get any value once the symbol's address is about: a variable, or a function's parameters.
pub(super) fn exposed_by(symbol: usize, symbols: &[SymbolCode]) -> Vec<Variable> {
    let parameter = |index| Variable::Parameter {
        function: symbol,
        index,
    };
    match symbols.get(symbol).and_then(|it| it.signature) {
        Some(signature) => (0..signature.parameters).map(parameter).collect(),
        None => vec![Variable::Global(symbol)],
    }
}
