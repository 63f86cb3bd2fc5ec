//! What can be wrong in a campaign or space file, and where.

use std::error::Error;
use std::path::PathBuf;
use std::{fmt, io};

use super::syntax::StrayText;
use crate::space::{Combination, EditError, EditRefusal, SpaceError};

/// A file and, where it is known, a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: PathBuf,
    pub line: Option<usize>,
}

impl Place {
    pub fn error(&self, cause: impl Into<Box<dyn Error + Send + Sync>>) -> SettingsError {
        SettingsError {
            place: self.clone(),
            cause: cause.into(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Something wrong in a user's file.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct SettingsError {
    pub place: Place,
    /// A [`SettingsFault`], or the error of a later check, such as that of KLEE or of the target.
    pub cause: Box<dyn Error + Send + Sync>,
}

/// What can be told to be wrong without running a tool.
#[derive(Debug, thiserror::Error)]
pub(super) enum SettingsFault {
    #[error("cannot read it: {0}")]
    Unreadable(io::Error),
    #[error("it is over 4 MiB, so it is no campaign or space file")]
    TooLarge,
    #[error("it is empty")]
    Empty,
    #[error("it is not text; save it as UTF-8")]
    NotText,
    #[error("this line is not UTF-8; save the file as UTF-8")]
    NotUtf8,
    #[error("{}", .0.message().trim())]
    Toml(toml::de::Error),
    #[error("this is not a SymTuner space: {0}")]
    Json(serde_json::Error),
    #[error(transparent)]
    Stray(StrayText),
    #[error("cannot read {}: {cause}", path.display())]
    MissingFile { path: PathBuf, cause: io::Error },
    #[error("cannot read {}: it is not a file", .0.display())]
    NotAFile(PathBuf),
    #[error("{} is not a folder; make it first", .0.display())]
    NotAFolder(PathBuf),
    #[error("a command is a path, or a list of a program and its arguments")]
    EmptyCommand,
    #[error("`repeats` is at most {most}")]
    TooManyRepeats { most: u32 },
    #[error("a study has from 1 to {most} {what}")]
    StudySize { what: &'static str, most: usize },
    #[error(
        "a study's name is up to {most} letters, digits, '-', '_' and '.', and starts with a letter or digit"
    )]
    BadStudyName { most: usize },
    #[error("the name of a program or an arm is one line of 1 to {most} characters")]
    BadLabel { most: usize },
    #[error("an arm cannot have `{name}`; it can have {allowed}")]
    NotForAnArm { name: String, allowed: String },
    #[error("every arm gets the same `{0}`; set it under [budget]")]
    UnequalArms(String),
    #[error("these entries of `single_run` need a `command`")]
    NoOutsideCommand,
    #[error(
        "say whose tests the command writes: origin = \"klee\", or \"mutation\" for a fuzzer's"
    )]
    NoOrigin,
    #[error("`tests` is a pattern below the command's output folder, such as \"**/*.ktest\"")]
    BadTestPattern,
    #[error("a campaign has at most {most} builds of KLEE")]
    TooManyBuilds { most: usize },
    #[error("{0:?} cannot name a build; use letters, digits, '-', '_' and '.'")]
    BadBuildName(String),
    #[error("{0:?} is not the name of a variable")]
    BadVariable(String),
    #[error("there is no [engine.builds.{0}]")]
    UnknownBuild(String),
    #[error("the preset learch needs the file of a model; set `model-path` under [space.fixed]")]
    NoLearchModel,
    #[error("a webhook is an address that starts with https:// or http://")]
    BadWebhook,
    #[error("the space has both a `preset` and a `file`; keep one")]
    PresetAndFile,
    #[error("{0} is both a parameter and a fixed option; keep one")]
    TunedAndFixed(String),
    #[error("the space forbids {0}")]
    FixedAtForbidden(Combination),
    #[error(transparent)]
    Space(#[from] SpaceError),
    #[error(transparent)]
    Edit(#[from] EditRefusal),
    #[error(transparent)]
    Refused(#[from] EditError),
    #[error("the entries under [executor] need kind = \"slurm\"")]
    SlurmEntriesWithoutSlurm,
    #[error("with {0} kleetune could not follow its jobs; remove it")]
    RefusedSbatchOption(String),
}

/// What can be wrong with a schedule, in a file or in a command.
#[derive(Debug, thiserror::Error)]
pub enum ScheduleError {
    #[error("`windows` has {count} entries, and the limit is {most}")]
    TooManyWindows { count: usize, most: usize },
    #[error("this machine knows no time zone {0:?}; write it like \"Asia/Seoul\"")]
    UnknownTimeZone(String),
    #[error("{0:?} is not a date and time such as \"2031-01-31 20:00\"")]
    BadMoment(String),
    #[error("`stop` is not after `start`")]
    StopBeforeStart,
    #[error("`every` needs `repeats`, at the top of the file, to say how often")]
    EveryWithoutRepeats,
    #[error("this schedule leaves no time to run; to end the campaign now, stop it")]
    NoTimeLeft,
}
