//! Why a space is not sound, and why an edit does not apply to it.

use std::path::PathBuf;

use super::combination::{Combination, Condition};
use super::limits::SpaceTooLarge;
use super::parameter::{Domain, Repeat, ValueError};
use super::remedy::{ASSUMPTION_PREFIX, RemedyFault};
use super::value::Value;

/// What is wrong with a parameter, a fixed option or a whole space.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpaceError {
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error(transparent)]
    TooLarge(#[from] SpaceTooLarge),
    #[error("{0:?} is not the name of an option")]
    BadName(String),
    #[error("kleetune sets {0} itself")]
    OwnedOption(String),
    #[error(
        "{0} sets what the target finds around it, which is the same in all trials and replays of \
         a campaign; give it one value, under [space.fixed] in the campaign file"
    )]
    PartOfWorld(String),
    #[error(
        "KLEE would misread the files of {0} and get the credit for their branches; bring them with \
         `kleetune examples NAME add --each FOLDER`"
    )]
    SeedFolder(String),
    #[error("{name} takes an absolute path here, not {}", path.display())]
    RelativePath { name: String, path: PathBuf },
    #[error("{name} takes {expected}, not {item}")]
    BadInput {
        name: String,
        expected: &'static str,
        item: Value,
    },
    #[error(
        "seed-file takes a rank from 1, \"bug\" or \"random\", not {0}; [[examples]] takes seeds of your own"
    )]
    BadSeed(Value),
    #[error("{name} {fault}")]
    Domain { name: String, fault: DomainFault },
    #[error("the range of {name} cannot end with {end}")]
    BadRangeEnd { name: String, end: Value },
    #[error(
        "{name} cannot repeat {} to {} times; the most is 1 to {}",
        repeat.min, repeat.max, Repeat::MOST
    )]
    BadRepeat { name: String, repeat: Repeat },
    #[error(
        "{name} would be held at {value}, which is not among its values ({domain}); hold it at one of them"
    )]
    HeldOutside {
        name: String,
        value: Value,
        domain: Domain,
    },
    #[error(
        "the default of {name}, {default}, would not be among its values ({domain}); set one of them as the default first"
    )]
    DefaultOutside {
        name: String,
        default: Value,
        domain: Domain,
    },
    #[error("{name} is no remedy: {fault}")]
    BadRemedy { name: String, fault: RemedyFault },
    #[error("{0} turns a remedy on and off, so its values are true and false")]
    RemedyIsNoSwitch(String),
    #[error(
        "rename {0}: an assumption's name begins with `{ASSUMPTION_PREFIX}`, and no other remedy's does"
    )]
    MisnamedRemedy(String),
    #[error("{dependent} depends on {name}, which is no parameter of the space")]
    UnknownCondition { dependent: String, name: String },
    #[error("{dependent} cannot depend on {name} being unset, since {name} is conditional too")]
    UnsetCondition { dependent: String, name: String },
    #[error("the conditions of {0} lead in a circle")]
    CircularCondition(String),
    #[error("the vector {name} {fault}")]
    Vector { name: String, fault: VectorFault },
    #[error("{0} is defined twice")]
    DefinedTwice(String),
    #[error("{0} is both a parameter and a fixed option")]
    TunedAndFixed(String),
    #[error(
        "KLEE takes one --sym-files; give either sym-files, or both sym-files-1 and sym-files-2"
    )]
    SeveralSymbolicFiles,
    #[error(
        "{0} is forbidden, but the baseline trial would run it; change one of those defaults first"
    )]
    ForbiddenBaseline(Combination),
}

/// What is wrong with a parameter's list or range. Each message follows the parameter's name.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum DomainFault {
    #[error("needs `values`, a `range`, or `type = \"boolean\"`")]
    Missing,
    #[error("has both `values` and `range`; keep one")]
    ListAndRange,
    #[error("would have no value left; exclude it instead")]
    NoValueLeft,
    #[error("is not a number, so it needs a list of values and not a range")]
    RangeOfWords,
    #[error("has the empty range {min}..{max}")]
    EmptyRange { min: f64, max: f64 },
    #[error("has a log range, which must start above 0 and not at {min}")]
    LogRangeFromZero { min: f64 },
    #[error("cannot take the value {end} that its range ends with")]
    EndOfAnotherKind { end: f64 },
    #[error("can have in `reserve` only sizes of an input that are among its `values`")]
    BadReserve,
}

impl DomainFault {
    pub(super) fn of(self, name: &str) -> SpaceError {
        SpaceError::Domain {
            name: name.to_owned(),
            fault: self,
        }
    }
}

/// What is wrong with a vector. Each message follows its name.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum VectorFault {
    #[error("needs a `length` of at least 1")]
    Empty,
    #[error("has {length} elements, so it takes one value or {length}, not {given}")]
    Length { length: usize, given: usize },
    #[error("must be named after an option of KLEE that takes a file")]
    NoOption,
    #[error("needs one value for each element, so none can be unset or repeated")]
    Gap,
    #[error("is active as a whole, so all its elements need the same conditions")]
    MixedConditions,
}

impl VectorFault {
    pub(super) fn of(self, name: &str) -> SpaceError {
        SpaceError::Vector {
            name: name.to_owned(),
            fault: self,
        }
    }
}

/// Why one edit does not apply to a space.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditRefusal {
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error(transparent)]
    TooLarge(#[from] SpaceTooLarge),
    #[error(transparent)]
    Unsound(#[from] SpaceError),
    #[error("the space has no parameter {name}{hint}")]
    UnknownParameter { name: String, hint: String },
    #[error("{name} has no value {value}; its values are {domain}")]
    UnknownValue {
        name: String,
        value: Value,
        domain: Domain,
    },
    #[error("the space has that parameter already")]
    ParameterExists,
    #[error("the space has it already, as the parameter {0}")]
    RemedyExists(String),
    #[error("the parameter has that value already")]
    ValueExists,
    #[error("it lies outside the range {0}; widen that with `range`")]
    OutsideRange(Domain),
    #[error("it is removed already")]
    RemovedAlready,
    #[error("it is excluded already")]
    ExcludedAlready,
    #[error("it is not excluded")]
    NotExcluded,
    #[error("it is not a number; use `add` and `remove`")]
    NotNumeric,
    #[error("it is a list of values, all within that range; use `add` for more")]
    RangeCutsNothing,
    #[error("it is forbidden already")]
    ForbiddenAlready,
    #[error("it is not forbidden")]
    NotForbidden,
    #[error("a combination needs at least one condition")]
    EmptyCombination,
    #[error("{0} is not a number, so it has no ranges")]
    RangeOfWords(String),
    #[error("the range {0} is empty")]
    EmptyRange(Condition),
    #[error("{0} is a parameter; exclude it to hold it at one value")]
    FixesParameter(String),
    #[error("{0} is not a fixed option")]
    NotFixed(String),
    #[error("it has those conditions already")]
    SameConditions,
    #[error("it is in focus already")]
    InFocusAlready,
    #[error("it is not in focus")]
    NotInFocus,
    #[error("mutation is set so already")]
    SameShare,
}
