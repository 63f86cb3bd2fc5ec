//! The flow of control in a module's text, from call to call.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::library;
use crate::program::text::{Call, ModuleText, TextFunction, symbols};

/// A position among the module's functions.
pub(super) type FunctionId = usize;

/// A block, or a part of one that ends in a call.
#[derive(Debug, Default)]
pub(super) struct Segment {
    pub function: FunctionId,
    /// The lines of each instruction.
    pub instructions: Vec<Range<usize>>,
    pub next: Vec<usize>,
    pub end: SegmentEnd,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum SegmentEnd {
    #[default]
    Jump,
    Return,
    /// Of a function that the module defines.
    Call(FunctionId),
    /// Through a pointer or into a library, either of which may lead to any function that escapes.
    UnknownCall,
    LongJump,
}

pub(super) struct TextFlow {
    pub segments: Vec<Segment>,
    /// Each function's, with its entry first. A declaration has none.
    pub bodies: Vec<Range<usize>>,
    pub by_name: HashMap<String, FunctionId>,
    /// The functions that can be called by other means than their name.
    pub escaping: HashSet<FunctionId>,
    pub has_exceptions: bool,
}

impl TextFlow {
    pub fn of(module: &ModuleText) -> Self {
        let functions = module.functions();
        let names = functions.iter().map(|it| it.name.clone());
        let overriding =
            (0..functions.len()).filter(|&it| library::may_be_overridden(&functions[it].name));
        let mut flow = Self {
            segments: Vec::new(),
            bodies: Vec::new(),
            by_name: names.zip(0..).collect(),
            escaping: overriding.collect(),
            has_exceptions: false,
        };
        for (id, function) in functions.iter().enumerate() {
            let first = flow.segments.len();
            flow.add_body(module, id, function);
            flow.bodies.push(first..flow.segments.len());
        }
        for (_, definition) in module.globals() {
            flow.note_escapes(symbols(definition).map(|(_, name)| name));
        }
        flow.escaping.retain(|&it| functions[it].is_defined());
        flow
    }

    fn add_body(&mut self, module: &ModuleText, id: FunctionId, function: &TextFunction) {
        let (mut labels, mut jumps) = (HashMap::new(), Vec::new());
        let mut is_open = false;
        for number in function.body.clone() {
            let line = module.line(number);
            let Some(text) = line.strip_prefix("  ") else {
                labels.extend(label_of(line).map(|label| (label, self.segments.len())));
                is_open = false;
                continue;
            };
            // A switch and an invoke go on over several lines.
            if !text.starts_with([' ', ']']) {
                self.add_instruction(id, number, is_open);
                is_open = true;
                let end = self.end_at(module, text);
                self.segments
                    .last_mut()
                    .expect("it has this instruction")
                    .end = end;
            }
            let current = self.segments.len() - 1;
            if let Some(lines) = self.segments[current].instructions.last_mut() {
                lines.end = number + 1;
            }
            self.has_exceptions |= text.contains("= landingpad ");
            jumps.extend(labels_in(text).map(|label| (current, label)));
        }
        for (segment, label) in jumps {
            self.segments[segment].next.extend(labels.get(label));
        }
    }

    /// `is_open` says whether it is in the same block as the one before.
    fn add_instruction(&mut self, function: FunctionId, number: usize, is_open: bool) {
        let count = self.segments.len();
        match self.segments.last_mut().filter(|_| is_open) {
            Some(last) if last.end == SegmentEnd::Jump => {
                return last.instructions.push(number..number);
            }
            Some(last) => last.next.push(count),
            None => {}
        }
        let mut segment = Segment {
            function,
            ..Segment::default()
        };
        segment.instructions.push(number..number);
        self.segments.push(segment);
    }

    /// How a segment ends if this is its last instruction.
    fn end_at(&mut self, module: &ModuleText, instruction: &str) -> SegmentEnd {
        let callee = Call::of(instruction).map(|call| call.callee);
        if callee.is_some_and(|it| it.starts_with("llvm.")) {
            return SegmentEnd::Jump;
        }
        let mut mentioned: Vec<_> = symbols(instruction).map(|(_, name)| name).collect();
        if let Some(position) = mentioned.iter().position(|name| Some(*name) == callee) {
            mentioned.remove(position);
        }
        self.note_escapes(mentioned.into_iter());
        let defined = callee.and_then(|name| self.by_name.get(name));
        match (opcode(instruction), defined) {
            ("ret" | "resume", _) => SegmentEnd::Return,
            ("call" | "invoke", Some(&id)) if module.functions()[id].is_defined() => {
                SegmentEnd::Call(id)
            }
            ("call" | "invoke", _) if callee.is_some_and(library::jumps) => SegmentEnd::LongJump,
            ("call" | "invoke", _) => SegmentEnd::UnknownCall,
            _ => SegmentEnd::Jump,
        }
    }

    fn note_escapes<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.escaping
            .extend(names.filter_map(|name| self.by_name.get(name)));
    }

    /// These functions, and all that their calls can lead to.
    pub fn called_from(
        &self,
        roots: &[FunctionId],
        through_unknown_calls: bool,
    ) -> HashSet<FunctionId> {
        let (mut called, mut pending) = (HashSet::new(), roots.to_vec());
        let mut escaping = through_unknown_calls.then_some(&self.escaping);
        while let Some(function) = pending.pop() {
            if !called.insert(function) {
                continue;
            }
            for segment in &self.segments[self.bodies[function].clone()] {
                match segment.end {
                    SegmentEnd::Call(callee) => pending.push(callee),
                    SegmentEnd::UnknownCall => {
                        pending.extend(escaping.take().into_iter().flatten());
                    }
                    _ => {}
                }
            }
        }
        called
    }
}

/// As in `load` or `call`.
pub(super) fn opcode(instruction: &str) -> &str {
    let text = instruction.trim_start();
    let operation = match text.starts_with('%') {
        true => text.split_once(" = ").map_or(text, |(_, rest)| rest),
        false => text,
    };
    let mut words = operation.split([' ', ',']);
    words
        .find(|word| !word.ends_with("tail"))
        .unwrap_or_default()
}

/// Of a line such as `12:` or `if.then:`. Before LLVM 9, the first was `; <label>:12:`.
fn label_of(line: &str) -> Option<&str> {
    let (label, _) = line
        .strip_prefix("; <label>:")
        .unwrap_or(line)
        .split_once(':')?;
    (!label.starts_with(';')).then_some(label)
}

fn labels_in(text: &str) -> impl Iterator<Item = &str> {
    let after = text.split("label %").skip(1);
    after.filter_map(|rest| rest.split([',', ' ', ']']).next())
}
