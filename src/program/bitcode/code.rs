//! What a module's code does, as far as the flow graphs of gcov cannot tell.

use std::sync::Arc;

/// The functions and variables of a module. A symbol is known by its position.
#[derive(Debug, Default)]
pub struct ModuleCode {
    pub symbols: Vec<SymbolCode>,
    /// What variables hold before `main`.
    pub initial: Vec<(Variable, Operand)>,
}

impl ModuleCode {
    /// Whether it was built with `-g`.
    pub fn has_lines(&self) -> bool {
        let mut steps = self.symbols.iter().flat_map(|it| &it.steps).flatten();
        steps.any(|step| step.place.is_some())
    }
}

#[derive(Debug, Default)]
pub struct SymbolCode {
    pub name: String,
    /// Only a function has one.
    pub signature: Option<Signature>,
    /// The symbols whose addresses are in a variable's initial value.
    pub mentions: Vec<usize>,
    /// Only a function that the module defines has them. They are in the order of its code.
    pub steps: Option<Vec<CodeStep>>,
}

/// The type of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub exact: usize,
    /// Shared by the types that differ only in what their pointers point to.
    pub loose: usize,
    pub parameters: usize,
}

/// A line, in a file that is named without its folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CodePlace {
    pub file: Arc<str>,
    pub line: u32,
}

#[derive(Debug)]
pub struct CodeStep {
    pub place: Option<CodePlace>,
    pub deed: Deed,
}

#[derive(Debug)]
pub enum Deed {
    Call {
        callee: Callee,
        may_return: bool,
    },
    /// Hands a function to a library, which may call it.
    Callback(usize),
    /// Uses the address of a function, or of a variable that may lead to one.
    Mention(usize),
    Store(Variable, Operand),
    Branch(BranchCondition),
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Symbol(usize),
    Pointer(Signature),
}

/// Something that holds a value. Functions and globals are given as symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Global(usize),
    Local {
        function: usize,
        slot: usize,
    },
    /// One member of all the structures of a type.
    Member {
        structure: usize,
        index: usize,
    },
    Parameter {
        function: usize,
        index: usize,
    },
    Returned(usize),
}

/// Where a value comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Operand {
    #[default]
    Unknown,
    Number(i64),
    Variable(Variable),
    Answer(Arc<LibraryCall>),
}

/// A call of a function that is not the target's own.
#[derive(Debug, PartialEq)]
pub struct LibraryCall {
    pub function: String,
    /// The first argument that is a constant string.
    pub text: Option<String>,
    /// What `getopt` and its kin may answer here.
    pub options: Vec<ParsedOption>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParsedOption {
    pub answer: i64,
    /// With its dashes.
    pub name: String,
    pub takes_value: bool,
}

/// What decides between the ways out of a block.
#[derive(Clone, Debug)]
pub struct BranchCondition {
    pub subject: Operand,
    pub check: ValueCheck,
}

#[derive(Clone, Debug)]
pub enum ValueCheck {
    /// `==` or `!=`.
    Equality(i64),
    /// `<`, `<=`, `>` or `>=`.
    Order(i64),
    /// Each value of a `switch`, with the line that it leads to, if it alone leads there.
    Cases(Vec<(i64, Option<CodePlace>)>),
    Other,
}
