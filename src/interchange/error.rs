//! Why an input was refused.

use std::io;
use std::path::{Path, PathBuf};

use super::limits;
use super::wording::quoted;
use crate::model::{IterationNumber, TrialId};
use crate::settings::{StrayText, TextFileError};
use crate::space::{Kind, Repeat, SpaceError};

/// An input that cannot be read, is ambiguous, or contradicts another.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", file.display())]
pub struct ImportError {
    file: PathBuf,
    fault: Box<ImportFault>,
}

impl ImportError {
    pub(super) fn new(file: &Path, fault: ImportFault) -> Self {
        Self {
            file: file.to_owned(),
            fault: Box::new(fault),
        }
    }
}

/// Names the file that a reader of text was given.
pub(super) trait NameFile<T> {
    fn in_file(self, file: &Path) -> Result<T, ImportError>;
}

impl<T, Fault: Into<ImportFault>> NameFile<T> for Result<T, Fault> {
    fn in_file(self, file: &Path) -> Result<T, ImportError> {
        self.map_err(|fault| ImportError::new(file, fault.into()))
    }
}

/// Where a person finds something in a file. All count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub(super) enum FilePosition {
    #[display("line {_0}")]
    Line(u64),
    #[display("line {line}, column {column}")]
    Cell { line: u64, column: usize },
    #[display("trial {_0}")]
    Trial(usize),
}

/// What is wrong with one imported file or folder.
#[derive(Debug, thiserror::Error)]
pub(super) enum ImportFault {
    #[error("{position}: {fault}")]
    At {
        position: FilePosition,
        fault: Box<Self>,
    },

    // Any file.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error(
        "it is larger than the limit of {} MiB; import the trials in several campaigns",
        most_bytes >> 20
    )]
    TooLarge { most_bytes: u64 },
    #[error(
        "it is a workbook, an archive or some other file that is not UTF-8 text; \
         unpack it, or save it as UTF-8 (a sheet as CSV)"
    )]
    NotText,
    #[error("it has more than {most} {what}, which is the limit")]
    TooMany { what: &'static str, most: usize },
    #[error("this is not UTF-8; save the file as UTF-8")]
    NotUtf8,
    #[error("it is empty")]
    Empty,
    /// serde_json's message for bad syntax is too terse to stand alone.
    #[error("{}{}", if .0.is_data() { "" } else { "it is not valid JSON: " }, .0)]
    Json(serde_json::Error),
    #[error(transparent)]
    Stray(StrayText),
    #[error(transparent)]
    Space(#[from] SpaceError),

    // The table of the trials file.
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(
        "no row or column is named Coverage beside the parameters; \
         give that name to the one with each trial's number of branches"
    )]
    NoCoverageField,
    #[error(
        "line {line} has {cells} cells, but line {coverage_line}, which names Coverage, has {expected}; \
         look for a missing cell, or a delimiter inside a value without quotes"
    )]
    UnevenRow {
        line: u64,
        cells: usize,
        coverage_line: u64,
        expected: usize,
    },
    #[error("it has a header but no trials")]
    NoTrials,
    #[error("it has no parameters beside the coverage")]
    NoParameters,
    #[error(
        "it has more than {} trials, which is the limit; import them in several campaigns",
        limits::TRIALS
    )]
    TooManyTrials,
    #[error("it has {} parameters, and the limit is {}", .0, limits::PARAMETERS)]
    TooManyParameters(usize),
    #[error(
        "it has more than {} cells, which is the limit; import the trials in several campaigns",
        limits::CELLS
    )]
    TooManyCells,
    #[error(
        "this cell is larger than the limit of {} MiB; look for a quotation mark that is not closed",
        limits::CELL_BYTES >> 20
    )]
    CellTooLarge,
    #[error("these values have no name; add it")]
    UnnamedField,
    #[error("{name} is also at {first}; delete or rename one")]
    NamedTwice { name: String, first: FilePosition },

    // A parameter's values.
    #[error(
        "{word} may mean {point} or {comma}, and no other number in the file tells which; \
         write it without a thousands separator, or with a fourth decimal"
    )]
    AmbiguousNumber {
        word: String,
        point: f64,
        comma: f64,
    },
    #[error(
        "a spreadsheet replaced the value of {name} with {text}; restore it, with an apostrophe before it"
    )]
    SpreadsheetError { name: String, text: String },
    #[error(
        "{name} takes {}, not {}; correct it, or declare another type in the parameters file",
        spelling_of(*kind), quoted(text)
    )]
    WrongKind {
        name: String,
        kind: Kind,
        text: String,
    },
    #[error("{0} has a list of more than {most} values, which is the limit", most = Repeat::MOST)]
    ListTooLong(String),
    #[error("sym-files takes a count and a size, as in \"2 16\", not {}", quoted(.0))]
    BadSymbolicFiles(String),
    #[error(
        "{name} has {count} different values, and the limit is {}; delete it if it is not a parameter",
        limits::CATEGORIES
    )]
    TooManyValues { name: String, count: usize },

    // What the trials file says of a trial.
    #[error("the trial has no coverage; write 0 if it failed, or delete it if it never ran")]
    NoCoverage,
    #[error("{field} takes a count, not {}", quoted(text))]
    NotACount { field: &'static str, text: String },
    #[error("{field} takes a number of seconds, not {}", quoted(text))]
    NotSeconds { field: &'static str, text: String },
    #[error("Baseline takes TRUE or FALSE")]
    BadBaseline,
    #[error("these are not an outcome's details ({0}); clear the cell")]
    BadOutcome(serde_json::Error),
    #[error("this is not a scope ({0}); write it like {{\"exclude\": [\"lib/**\"]}}")]
    BadScope(serde_json::Error),
    #[error("this trial has another scope than the first, so their coverage is not comparable")]
    MixedScopes,
    #[error("iterations count from 1 to {}, not {}", limits::ITERATIONS, .0)]
    BadIteration(u32),
    #[error(
        "trial {trial} is in iteration {iteration}, after one in iteration {before}; \
         number the trials in the order they ran"
    )]
    IterationsOutOfOrder {
        trial: TrialId,
        iteration: IterationNumber,
        before: IterationNumber,
    },
    #[error(
        "Accumulated Coverage is {stated}, but the trials up to number {trial} cover {} branches together; \
         if trials were deleted or reordered, delete Accumulated Coverage too",
        from_to(*least, *most)
    )]
    ImpossibleAcc {
        stated: u32,
        trial: TrialId,
        least: u32,
        most: u32,
    },

    // The parameters file.
    #[error("the space of iteration {iteration}: {cause}")]
    UnsoundSpace { iteration: u32, cause: SpaceError },
    #[error("a parameter has an empty name")]
    UnnamedParameter,
    #[error("{0} is declared twice; delete one")]
    DeclaredTwice(String),
    #[error("{0} has a list among its values; give each value alone")]
    NestedList(String),
    #[error("{name} ranges from {from} down to {to}; put the smaller end first")]
    FallingRange { name: String, from: f64, to: f64 },
    #[error(
        "{name} has the type {}; the types are boolean, numerical and categorical",
        quoted(text)
    )]
    UnknownType { name: String, text: String },

    // The coverage file.
    #[error(
        "this line is longer than the limit of {} MiB; each trial's set needs a line of its own",
        limits::SET_BYTES >> 20
    )]
    SetTooLarge,
    #[error(
        "this set is one more than the {trials} trials of {trials_file}; each trial needs one line"
    )]
    ExtraSet { trials_file: String, trials: usize },
    #[error(
        "it has {sets} sets, but {trials_file} has {trials} trials; \
         each trial needs one line, with {{}} if it covered nothing"
    )]
    SetCount {
        sets: usize,
        trials_file: String,
        trials: usize,
    },
    #[error(
        "the set has {branches} branches, but {trials_file} gives trial {trial} a coverage of {coverage}; \
         check that both files are of one run, in one order"
    )]
    SetSize {
        branches: u32,
        trials_file: String,
        trial: TrialId,
        coverage: u32,
    },
    #[error(
        "{} is not a branch id from 0 to {}; a line looks like {{1, 2, 3}}",
        quoted(.0), limits::BRANCH_ID
    )]
    BadBranchId(String),

    // KLEE's output folders.
    #[error(
        "neither it nor a folder in it has KLEE's file `info`; give KLEE's or SymTuner's output folder"
    )]
    NoKleeFolder,
    #[error(
        "there are more than {} output folders, which is the limit",
        limits::TRIALS
    )]
    TooManyFolders,
    #[error("its first line is not KLEE's command line with a bitcode file")]
    NoCommandLine,
    #[error(
        "it is a run of {program}, but {first} is a run of {first_program}; \
         import one program in each campaign"
    )]
    AnotherProgram {
        program: String,
        first: PathBuf,
        first_program: String,
    },
}

impl ImportFault {
    pub(super) fn of_json(text: &str, error: serde_json::Error) -> Self {
        match StrayText::in_json(text, &error) {
            Some(stray) => Self::Stray(stray).at(FilePosition::Line(error.line() as u64)),
            None => Self::Json(error),
        }
    }

    /// Refuses more than `most` of `what`.
    pub(super) fn limit(count: usize, most: usize, what: &'static str) -> Result<(), Self> {
        if count > most {
            return Err(Self::TooMany { what, most });
        }
        Ok(())
    }

    pub(super) fn at(self, position: FilePosition) -> Self {
        Self::At {
            position,
            fault: Box::new(self),
        }
    }
}

impl From<TextFileError> for ImportFault {
    fn from(error: TextFileError) -> Self {
        match error {
            TextFileError::Unreadable(error) => Self::Unreadable(error),
            TextFileError::TooLarge { most_bytes } => Self::TooLarge { most_bytes },
        }
    }
}

fn spelling_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Boolean => "TRUE or FALSE",
        Kind::Integer => "a whole number",
        Kind::Duration => "a duration such as 4s",
        Kind::Float | Kind::Categorical => "a plain number",
    }
}

fn from_to(least: u32, most: u32) -> String {
    if least == most {
        least.to_string()
    } else {
        format!("{least} to {most}")
    }
}
