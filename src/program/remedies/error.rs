//! Why a remedy does not apply to a target.

use itertools::Itertools;

use super::shipped::SHIPPED_MODELS;
use crate::program::text::{ModuleText, TextFunction};
use crate::space::did_you_mean;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RemedyRefusal {
    #[error("the target's bitcode neither defines nor calls a function {name}{hint}")]
    NoFunction { name: String, hint: String },
    #[error("{0} is a library's function, and only the target's own code can be split")]
    NotDefined(String),
    #[error("main cannot be replaced")]
    ReplacesMain,
    #[error(
        "kleetune has no model of {0}, so give your own with --source FILE; it has models of {known}",
        known = SHIPPED_MODELS.iter().flat_map(|model| model.functions).join(", ")
    )]
    NoShippedModel(String),
    #[error("the model's source does not define {0}, or makes it static")]
    NotInModel(String),
    #[error("the target's {function} {target}, but the model's {model}")]
    OtherSignature {
        function: String,
        target: String,
        model: String,
    },
    #[error("{function} returns a {result}, which its callers will use; replace it with `model`")]
    ResultNeeded { function: String, result: String },
    #[error("{0} returns no integer, so leave out --returns")]
    NoIntegerResult(String),
    #[error(
        "{0} looks nothing up in a constant table; name one of its variables, or a FILE:LINE with \
         an index or a size"
    )]
    NoTable(String),
    #[error("a table's cases are its values, so leave out --cases, or name a variable or a line")]
    CasesOfTable,
    #[error("{function} assigns to no integer variable {name}; it has {}", known.join(", "))]
    NoVariable {
        function: String,
        name: String,
        known: Vec<String>,
    },
    #[error("a variable goes with the name of its function, and not with a line")]
    VariableOfLine,
    #[error(
        "the bitcode has no code at {0}; check the file and the line, and that it was built with -g"
    )]
    NoLine(String),
    #[error("{0} has no variable index and no variable size; name a function and its variable")]
    NothingOnLine(String),
}

pub(super) fn function_named(
    target: &ModuleText,
    name: &str,
) -> Result<TextFunction, RemedyRefusal> {
    let found = target.function(name).filter(|_| !name.is_empty());
    found.cloned().ok_or_else(|| RemedyRefusal::NoFunction {
        name: name.to_owned(),
        hint: did_you_mean(name, target.functions().iter().map(|it| it.name.as_str())),
    })
}
