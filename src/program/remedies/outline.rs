//! What a target's functions are like, as far as that tells which remedy fits them.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::shipped::shipped_model;
use super::splittable::{LookUp, indices_and_sizes};
use crate::program::printing::PRINTING;
use crate::program::text::{Call, ModuleText, TextFunction, ValueType, operands};

/// Those that a function may call as well, and still only print.
const HARMLESS: [&str; 7] = [
    "fwrite",
    "fwrite_unlocked",
    "strlen",
    "strerror",
    "gettext",
    "dcgettext",
    "__errno_location",
];

/// The facts about a target that do not change while a campaign runs.
#[derive(Debug, Default)]
pub struct ProgramOutline {
    functions: HashMap<String, FunctionOutline>,
}

#[derive(Debug)]
struct FunctionOutline {
    result: ValueType,
    only_prints: bool,
    has_tables: bool,
    /// The source lines with a variable index or size.
    splittable_lines: BTreeSet<u32>,
}

impl ProgramOutline {
    /// `target` is in LLVM's text format.
    pub fn of(target: &str) -> Self {
        let module = ModuleText::parse(target);
        let (debug_info, printing) = (module.debug_info(), printing_functions(&module));
        let outline = |function: &TextFunction| {
            let lines = function.body.clone();
            let mut tables = lines.clone().filter_map(|line| LookUp::at(&module, line));
            FunctionOutline {
                result: function.signature.result(),
                only_prints: printing.contains(function.name.as_str()),
                has_tables: tables.any(|it| it.contents(&module).is_some()),
                splittable_lines: lines
                    .filter(|&line| !indices_and_sizes(&module, line).is_empty())
                    .filter_map(|line| Some(debug_info.place_of(module.line(line))?.1))
                    .collect(),
            }
        };
        let functions = module.functions().iter();
        Self {
            functions: functions.map(|it| (it.name.clone(), outline(it))).collect(),
        }
    }

    fn has(&self, function: &str, holds: impl FnOnce(&FunctionOutline) -> bool) -> bool {
        self.functions.get(function).is_some_and(holds)
    }

    pub fn can_skip(&self, function: &str) -> bool {
        let has_plain_result =
            |it: &FunctionOutline| !matches!(it.result, ValueType::Pointer | ValueType::Structure);
        function != "main" && self.has(function, has_plain_result)
    }

    pub fn only_prints(&self, function: &str) -> bool {
        self.can_skip(function) && self.has(function, |it| it.only_prints)
    }

    /// By its name and its result.
    pub fn is_hash(&self, function: &str) -> bool {
        function.to_lowercase().ends_with("hash")
            && self.has(function, |it| matches!(it.result, ValueType::Integer(32..)))
    }

    pub fn has_tables(&self, function: &str) -> bool {
        self.has(function, |it| it.has_tables)
    }

    pub fn can_split_line(&self, function: &str, line: u32) -> bool {
        self.has(function, |it| it.splittable_lines.contains(&line))
    }

    /// What kleetune's model of the function does, if it has one and the target uses the function.
    pub fn shipped_model(&self, function: &str) -> Option<&'static str> {
        let model = shipped_model(function).filter(|_| self.has(function, |_| true))?;
        Some(model.behaviour)
    }
}

/// The functions that print, call nothing else of consequence, and assign only to their own variables.
fn printing_functions(module: &ModuleText) -> HashSet<&str> {
    let candidates = module.functions().iter();
    let candidates: Vec<_> = candidates
        .filter_map(|it| Some((it.name.as_str(), callees_if_self_contained(module, it)?)))
        .collect();
    let mut printing = HashSet::from(PRINTING);
    loop {
        let known = printing.len();
        for (name, callees) in &candidates {
            if !callees.is_empty() && callees.iter().all(|it| printing.contains(it)) {
                printing.insert(name);
            }
        }
        if printing.len() == known {
            return printing;
        }
    }
}

fn callees_if_self_contained<'a>(
    module: &'a ModuleText,
    function: &TextFunction,
) -> Option<Vec<&'a str>> {
    let (mut variables, mut callees) = (HashSet::new(), Vec::new());
    for instruction in function.body.clone().map(|line| module.line(line)) {
        if let Some((variable, _)) = instruction.split_once(" = alloca ") {
            variables.insert(variable.trim_start());
        } else if let Some(list) = instruction.strip_prefix("  store ") {
            let address = operands(list).get(1)?.rsplit(' ').next()?;
            variables.get(address)?;
        } else if instruction.contains(" call ") || instruction.contains(" invoke ") {
            let callee = Call::of(instruction)?.callee;
            let is_bookkeeping = callee.starts_with("llvm.") && !callee.starts_with("llvm.mem");
            let is_ours = callee.starts_with("__kleetune");
            if !(is_bookkeeping || is_ours || HARMLESS.contains(&callee)) {
                callees.push(callee);
            }
        }
    }
    Some(callees)
}
