//! A module in LLVM's text format, and changes to it.
//!
//! The text is much the same from LLVM 6 on, where the C++ interface is not, and changing it needs
//! no tool but `llvm-link`. Lines keep their numbers whatever is inserted, and new values have
//! names, so LLVM's own numbering stays valid.

mod debug_info;
mod signature;
mod syntax;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

pub(super) use debug_info::DebugInfo;
pub(super) use signature::{TextSignature, ValueType};
pub(super) use syntax::{Call, attachment, enclosed, leading_type, operands, symbols};

/// A module that is being changed.
#[derive(Clone)]
pub(super) struct ModuleText {
    lines: Vec<String>,
    functions: Vec<TextFunction>,
    /// The line of each global variable.
    globals: HashMap<String, usize>,
    insertions: BTreeMap<usize, String>,
    additions: String,
    new_values: usize,
}

/// A function that a module defines or declares.
#[derive(Clone, Debug)]
pub(super) struct TextFunction {
    pub name: String,
    pub signature: TextSignature,
    header: usize,
    /// The lines between its braces, of which a declaration has none.
    pub body: Range<usize>,
}

impl TextFunction {
    pub fn is_defined(&self) -> bool {
        !self.body.is_empty()
    }
}

impl ModuleText {
    pub fn parse(text: &str) -> Self {
        let lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let mut functions: Vec<TextFunction> = Vec::new();
        let mut globals = HashMap::new();
        let mut is_open = false;
        for (number, line) in lines.iter().enumerate() {
            if let Some((name, signature)) = TextSignature::of_header(line) {
                is_open = line.starts_with("define ");
                functions.push(TextFunction {
                    name,
                    signature,
                    header: number,
                    body: number + 1..number + 1,
                });
            } else if let Some(open) = functions.last_mut().filter(|_| is_open && line == "}") {
                open.body.end = number;
                is_open = false;
            } else if let Some((name, _)) = line.strip_prefix('@').and_then(|it| it.split_once(' '))
            {
                globals.insert(name.to_owned(), number);
            }
        }
        Self {
            lines,
            functions,
            globals,
            insertions: BTreeMap::new(),
            additions: String::new(),
            new_values: 0,
        }
    }

    pub fn functions(&self) -> &[TextFunction] {
        &self.functions
    }

    pub fn function(&self, name: &str) -> Option<&TextFunction> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// The line that defines or declares a global variable.
    pub fn global(&self, name: &str) -> Option<&str> {
        Some(self.line(*self.globals.get(name)?))
    }

    /// Each with the line that defines or declares it.
    pub fn globals(&self) -> impl Iterator<Item = (&str, &str)> {
        self.globals
            .iter()
            .map(|(name, line)| (name.as_str(), self.line(*line)))
    }

    pub fn header_of(&self, function: &TextFunction) -> &str {
        self.line(function.header)
    }

    /// The functions and variables that other modules can use, or else those that it needs of them.
    pub fn shared_names(&self, defined: bool) -> Vec<String> {
        let functions = self.functions.iter();
        let functions = functions.map(|it| (&it.name, it.header, it.is_defined()));
        let globals = self.globals.iter().map(|(name, &line)| {
            let is_defined = !self.line(line).contains(" = external ");
            (name, line, is_defined)
        });
        functions
            .chain(globals)
            .filter(|&(name, line, is_defined)| {
                is_defined == defined
                    && !name.starts_with("llvm.")
                    && syntax::local_linkage(self.line(line)).is_none()
            })
            .map(|(name, ..)| name.clone())
            .collect()
    }

    pub fn line(&self, number: usize) -> &str {
        self.lines.get(number).map_or("", String::as_str)
    }

    pub fn debug_info(&self) -> DebugInfo<'_> {
        DebugInfo::of(&self.lines)
    }

    pub fn set_line(&mut self, number: usize, text: String) {
        self.lines[number] = text;
    }

    /// It follows whatever was inserted there before.
    pub fn insert_before(&mut self, number: usize, instruction: &str) {
        let inserted = self.insertions.entry(number).or_default();
        inserted.extend(["  ", instruction, "\n"]);
    }

    /// Adds a definition or a declaration, unless it has been added before.
    pub fn add(&mut self, text: &str) {
        if !self.additions.contains(text) {
            self.additions.extend([text, "\n"]);
        }
    }

    /// A name for the result of a new instruction.
    pub fn new_value(&mut self) -> String {
        self.new_values += 1;
        format!("%kleetune.{}", self.new_values)
    }

    /// Gives a symbol another name, in its definition too.
    pub fn rename(&mut self, old: &str, new: &str) {
        for line in &mut self.lines {
            syntax::replace_symbol(line, old, new);
        }
    }

    /// Makes each use of `function` one of the symbol that `substitute` gives for the next line.
    pub fn redirect(&mut self, function: &TextFunction, substitute: impl Fn(&str) -> String) {
        let used = format!("@{}", function.name);
        for number in 0..self.lines.len() {
            let line = self.line(number);
            // An alias needs a definition in this module.
            let is_alias = line.starts_with('@') && line.contains(" alias ");
            if line.contains(&used) && number != function.header && !is_alias {
                let new = substitute(self.line(number + 1));
                syntax::replace_symbol(&mut self.lines[number], &function.name, &new);
            }
        }
    }

    /// Lets other modules use a `static` function or variable.
    pub fn share(&mut self, name: &str) {
        let header = self.function(name).map(|function| function.header);
        if let Some(number) = header.or_else(|| self.globals.get(name).copied())
            && let Some(word) = syntax::local_linkage(&self.lines[number])
        {
            self.lines[number].replace_range(word, "");
        }
    }

    pub fn into_text(self) -> String {
        let mut text = String::new();
        for (number, line) in self.lines.iter().enumerate() {
            text.extend(self.insertions.get(&number).map(String::as_str));
            text.extend([line, "\n"]);
        }
        text + &self.additions
    }
}
