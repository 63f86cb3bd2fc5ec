//! Starting at any function, with its parameters and the global variables that it uses made symbolic.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use itertools::Itertools;

use super::flow::FunctionId;
use super::lines::ReachProgram;
use super::pointer_uses;
use super::shapes::{FieldKind, ShapeField, ShapeId, ShapeTable};
use super::values::ValueLayout;
use crate::program::text::{Call, DebugInfo, ModuleText, attachment, leading_type, symbols};

/// `harness.c` has its own.
const REPLACED_MAIN: &str = "__kleetune_replaced_main";
const DECLARATIONS: &str = "declare void @__kleetune_global(i8*, i32, i32)
declare void @__kleetune_expect(i32)
declare void @__kleetune_parameter(i8*, i32, i32)
declare i8* @__kleetune_room()";

/// Why KLEE cannot start at a function.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EntryRefusal {
    #[error("it takes a variable number of arguments")]
    Variadic,
    #[error(
        "the bitcode does not tell where its parameters are; build it as `kleetune prepare` does"
    )]
    NoParameters,
    #[error("a parameter's type is unknown, or over 64 KiB")]
    UnknownType,
}

/// The changes that a module needs to start at some of its functions.
#[derive(Default)]
pub(super) struct EntryChanges {
    pub layout: ValueLayout,
    /// The global variables that become symbolic.
    pub globals: HashSet<String>,
    /// Each with the line that it goes before.
    insertions: Vec<(usize, String)>,
    /// The code of `__kleetune_start`, a case for each function.
    cases: Vec<String>,
}

/// Where a function has a parameter.
struct StoredParameter<'a> {
    line: usize,
    /// With its type.
    place: &'a str,
    variable: &'a str,
}

impl ReachProgram {
    /// `function` is a name in the bitcode.
    pub fn check_entry(&self, function: &str) -> Result<(), EntryRefusal> {
        let entry = self
            .flow
            .by_name
            .get(function)
            .ok_or(EntryRefusal::NoParameters)?;
        EntryChanges::of(self, &[*entry]).map(drop)
    }

    fn lines_of(&self, function: FunctionId) -> impl Iterator<Item = (usize, &str)> {
        let body = self.module.functions()[function].body.clone();
        body.map(|number| (number, self.module.line(number)))
    }

    fn parameters_of<'a>(
        &'a self,
        function: FunctionId,
        debug_info: &DebugInfo<'a>,
    ) -> Result<Vec<StoredParameter<'a>>, EntryRefusal> {
        let text = &self.module.functions()[function];
        if text.signature.parameters().iter().any(|it| it == "...") {
            return Err(EntryRefusal::Variadic);
        }
        let own = attachment(self.module.header_of(text));
        let stored = self.lines_of(function).filter_map(|(line, instruction)| {
            let call = Call::of(instruction).filter(|it| it.callee == "llvm.dbg.declare")?;
            let operand = |at: usize| call.arguments.get(at)?.strip_prefix("metadata ");
            let (place, variable) = (operand(0)?, operand(1)?);
            let is_own = debug_info.field(variable, "scope") == own;
            debug_info.field(variable, "arg").filter(|_| is_own)?;
            Some(StoredParameter {
                line,
                place,
                variable,
            })
        });
        let stored = stored.collect_vec();
        // The first type is the result's.
        let types = own.and_then(|it| debug_info.field(debug_info.field(it, "type")?, "types"));
        match types.map(|it| debug_info.items(it).len()) {
            Some(count) if count == stored.len() + 1 => Ok(stored),
            _ => Err(EntryRefusal::NoParameters),
        }
    }

    /// The variables that can change, of those that a call of the function can come to use.
    fn globals_of(&self, function: FunctionId) -> BTreeSet<&str> {
        let module = &self.module;
        let (mut seen, mut globals) = (HashSet::new(), BTreeSet::new());
        let mut pending = vec![module.functions()[function].name.as_str()];
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            let lines = match (self.flow.by_name.get(name), module.global(name)) {
                (Some(function), _) => self.lines_of(*function).map(|(_, line)| line).collect(),
                (None, Some(definition)) if variable_type(definition).is_none() => vec![definition],
                (None, Some(_)) => {
                    globals.insert(name);
                    continue;
                }
                (None, None) => continue,
            };
            pending.extend(lines.into_iter().flat_map(symbols).map(|(_, name)| name));
        }
        globals
    }
}

impl EntryChanges {
    pub fn of(program: &ReachProgram, entries: &[FunctionId]) -> Result<Self, EntryRefusal> {
        let module = &program.module;
        let debug_info = module.debug_info();
        let (mut changes, mut table) = (Self::default(), ShapeTable::new(&debug_info));
        let mut variables = Vec::new();
        // The operands that tell `harness.c` of a variable.
        let mut describe = |node| {
            let shape: ShapeId = table.of_variable(debug_info.field(node, "type")?)?;
            let name = debug_info.field(node, "name").unwrap_or("_");
            variables.push((name.to_owned(), shape));
            Some(format!("i32 {}, i32 {shape}", variables.len() - 1))
        };
        for (case, &entry) in entries.iter().enumerate() {
            let mut code = format!("case{case}:\n");
            for name in program.globals_of(entry) {
                let definition = module.global(name).unwrap_or_default();
                let node = attachment(definition).and_then(|it| debug_info.field(it, "var"));
                if let Some((kind, variable)) =
                    variable_type(definition).zip(node.and_then(&mut describe))
                {
                    let place = format!("i8* bitcast ({kind}* @{name} to i8*)");
                    let _ = writeln!(code, "  call void @__kleetune_global({place}, {variable})");
                    changes.globals.insert(name.to_owned());
                }
            }
            let parameters = program.parameters_of(entry, &debug_info)?;
            let _ = writeln!(
                code,
                "  call void @__kleetune_expect(i32 {})",
                parameters.len()
            );
            for StoredParameter {
                line,
                place,
                variable,
            } in parameters
            {
                let variable = describe(variable).ok_or(EntryRefusal::UnknownType)?;
                let value = format!("%kleetune.parameter.{line}");
                changes.insertions.extend([
                    (line, format!("{value} = bitcast {place} to i8*")),
                    (
                        line,
                        format!("call void @__kleetune_parameter(i8* {value}, {variable})"),
                    ),
                ]);
            }
            changes.cases.push(code + &call_of(module, entry, case));
        }
        changes.layout = ValueLayout {
            shapes: table.into_shapes(),
            variables,
        };
        Ok(changes)
    }

    /// `live` are the functions that a run can come to.
    pub fn apply(&self, module: &mut ModuleText, live: &HashSet<FunctionId>) {
        for (line, instruction) in &self.insertions {
            module.insert_before(*line, instruction);
        }
        for function in live.iter().sorted() {
            pointer_uses::report(module, module.functions()[*function].body.clone());
        }
        module.rename("main", REPLACED_MAIN);
        module.add(pointer_uses::DECLARATIONS);
        let labels = (0..self.cases.len()).map(|case| format!("i32 {case}, label %case{case}"));
        module.add(DECLARATIONS);
        module.add(&format!(
            "define void @__kleetune_start(i32 %entry) {{\n  switch i32 %entry, label %case0 [{}]\n{}}}",
            labels.format(" "),
            self.cases.concat()
        ));
    }

    /// Whether a structure may hold a pointer that has no value yet.
    pub fn has_linked_structures(&self) -> bool {
        let mut structures = self.layout.shapes.iter().filter(|it| it.is_structure);
        structures.any(|it| it.fields.iter().any(ShapeField::is_pointer))
    }

    /// The C tables that `harness.c` reads.
    pub fn tables(&self) -> String {
        let (mut shapes, mut slots) = (Vec::new(), vec!["{0, 0}".to_owned()]);
        for shape in &self.layout.shapes {
            let first = slots.len();
            slots.extend(shape.fields.iter().filter_map(|field| {
                let target = match field.kind {
                    FieldKind::Pointer(shape) => shape as i64,
                    FieldKind::Function => -1,
                    _ => return None,
                };
                Some(format!("{{{}, {target}}}", field.first_bit / 8))
            }));
            let flags = [shape.is_structure, shape.is_rough, shape.is_text()].map(u8::from);
            let (size, count) = (shape.bytes, slots.len() - first);
            shapes.push(format!(
                "{{{size}, {first}, {count}, {}}}",
                flags.iter().format(", ")
            ));
        }
        format!(
            "static const struct slot {{ uint32_t offset; int shape; }} slots[] = {{{}}};
             static const struct shape {{ uint32_t size, first_slot, slots, is_structure, is_rough, is_text; }}
             shapes[] = {{{}}};\n",
            slots.join(", "),
            shapes.join(", ")
        )
    }
}

/// The type of a global that can change. None for a constant or an alias.
pub(super) fn variable_type(definition: &str) -> Option<&str> {
    let (attributes, rest) = definition.split_once(" global ")?;
    let is_in_initialiser = attributes.contains(" constant ");
    (!is_in_initialiser).then(|| leading_type(rest))
}

/// A call whose arguments do not matter, since the function replaces them. How they are passed is
/// then of no concern.
fn call_of(module: &ModuleText, function: FunctionId, case: usize) -> String {
    let function = &module.functions()[function];
    let mut code = String::new();
    let arguments =
        function
            .signature
            .parameters()
            .iter()
            .enumerate()
            .map(|(position, parameter)| {
                let kind = leading_type(parameter);
                if !parameter.contains(" byval") && !parameter.contains(" sret") {
                    return format!("{kind} zeroinitializer");
                }
                let room = format!("%room.{case}.{position}");
                let _ = writeln!(code, "  {room} = call i8* @__kleetune_room()");
                let _ = writeln!(code, "  {room}.cast = bitcast i8* {room} to {kind}");
                format!("{kind} {room}.cast")
            });
    let name = if function.name == "main" {
        REPLACED_MAIN
    } else {
        &function.name
    };
    let call = function.signature.call(name, &arguments.collect_vec());
    format!("{code}  {call}\n  ret void\n")
}
