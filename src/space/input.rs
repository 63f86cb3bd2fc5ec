//! The names in a space that are not plain KLEE options: the target's inputs, the seed, and the
//! options that kleetune sets itself.

use serde::{Deserialize, Serialize};

use super::Value;

/// The parameter that chooses a seed test from earlier trials.
pub const SEED_FILE: &str = "seed-file";

/// The options without which KLEE refuses a seed whose inputs have other sizes than the trial's.
pub const SEED_FITTING: [&str; 2] = ["allow-seed-extension", "allow-seed-truncation"];

/// The parameter that chooses which part of the seed is symbolic.
pub const SEED_PART: &str = "seed-part";
pub(super) const WINDOW_POSITION: &str = "window-position";
pub(super) const WINDOW_REPLACES: &str = "window-replaces";
pub(super) const WINDOW_ADDS: &str = "window-adds";
/// The most that either size of a window may be.
const LARGEST_WINDOW: u32 = 4096;

/// The parameter whose values are the target's own options.
pub const TARGET_OPTION: &str = "option";

pub const END_OF_OPTIONS: &str = "end-of-options";

/// The length of the symbolic argument that a word of a target's option stands for, as `?2` does.
pub fn symbolic_length(word: &str) -> Option<u32> {
    word.strip_prefix('?')?.parse().ok()
}

/// The options that kleetune sets for every trial.
pub const OWNED_OPTIONS: [&str; 4] = ["output-dir", "max-time", "output-stats", "output-istats"];

/// The option behind a name. Two parameters for one option tell themselves apart by further
/// words, as `sym-args 0 1` and `sym-args 0 2` do.
pub fn option_of(name: &str) -> &str {
    name.split(' ').next().unwrap_or(name)
}

/// Something that follows the bitcode on KLEE's command line, in the order it is written there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// A concrete argument of the target.
    Arg,
    /// One of the target's own options, with any value: `-i`, `-f A`, or `-m ?2` for a symbolic one.
    Option,
    /// `--`, after which the target reads no symbolic argument as an option.
    EndOfOptions,
    SymArg,
    SymArgs,
    /// A concrete argument that follows the symbolic ones.
    ArgAfter,
    SymFiles,
    /// The first half of `sym-files`, as Symetra tunes it.
    SymFileCount,
    /// The second half.
    SymFileSize,
    SymStdin,
    SymStdout,
    SaveAllWrites,
    FdFail,
    MaxFail,
    /// This and the rest are no words of the command line. They choose a trial's window.
    SeedPart,
    WindowPosition,
    WindowSize,
}

impl Input {
    pub fn named(name: &str) -> Option<Self> {
        Some(match option_of(name) {
            "arg" => Self::Arg,
            TARGET_OPTION => Self::Option,
            END_OF_OPTIONS => Self::EndOfOptions,
            "sym-arg" => Self::SymArg,
            "sym-args" => Self::SymArgs,
            "arg-after" => Self::ArgAfter,
            "sym-files" => Self::SymFiles,
            "sym-files-1" => Self::SymFileCount,
            "sym-files-2" => Self::SymFileSize,
            "sym-stdin" => Self::SymStdin,
            "sym-stdout" => Self::SymStdout,
            "save-all-writes" => Self::SaveAllWrites,
            "fd-fail" => Self::FdFail,
            "max-fail" => Self::MaxFail,
            SEED_PART => Self::SeedPart,
            WINDOW_POSITION => Self::WindowPosition,
            WINDOW_REPLACES | WINDOW_ADDS => Self::WindowSize,
            _ => return None,
        })
    }

    /// Whether KLEE's POSIX runtime reads it, and not the target.
    pub fn is_symbolic(self) -> bool {
        !matches!(
            self,
            Self::Arg | Self::ArgAfter | Self::Option | Self::EndOfOptions
        ) && !self.is_of_window()
    }

    pub fn is_of_window(self) -> bool {
        self >= Self::SeedPart
    }

    /// Whether it has an effect in a trial with a window, or in one without.
    pub fn has_effect(self, has_window: bool) -> bool {
        match has_window {
            true => !self.is_symbolic() && self != Self::EndOfOptions,
            false => !self.is_of_window(),
        }
    }

    /// Whether its values are text for the target, in which `007` is not the number 7.
    pub fn is_verbatim(self) -> bool {
        matches!(self, Self::Arg | Self::ArgAfter | Self::Option)
    }

    /// Whether the last number of its value is a size in bytes.
    pub fn has_size(self) -> bool {
        matches!(
            self,
            Self::SymArg | Self::SymArgs | Self::SymFiles | Self::SymFileSize | Self::SymStdin
        )
    }

    /// Whether it is given without a value, or left out.
    pub fn is_flag(self) -> bool {
        matches!(
            self,
            Self::EndOfOptions | Self::SymStdout | Self::SaveAllWrites | Self::FdFail
        )
    }

    /// KLEE answers a bad input with exit status 0 and one test, so it is checked here.
    pub(super) fn check(self, item: &Value) -> Result<(), &'static str> {
        let text = item.to_string();
        let numbers: Option<Vec<u32>> = text
            .split_whitespace()
            .map(|word| word.parse().ok())
            .collect();
        let numbers = numbers.as_deref().unwrap_or_default();
        let (valid, expected) = match self {
            Self::Arg | Self::ArgAfter | Self::Option => {
                (!text.contains('\0'), "a text without NUL")
            }
            Self::SymArg | Self::SymStdin | Self::MaxFail => {
                (numbers.len() == 1, "one whole number from 0")
            }
            Self::SymArgs => (
                matches!(numbers, [min, max @ 1..=99, _] if min <= max),
                "\"MIN MAX SIZE\", with MAX from 1 to 99 and not below MIN",
            ),
            Self::SymFiles => (
                matches!(numbers, [(1..), (1..)]),
                "\"COUNT SIZE\", both above 0",
            ),
            Self::SymFileCount | Self::SymFileSize => {
                (matches!(numbers, [(1..)]), "one whole number above 0")
            }
            Self::EndOfOptions | Self::SymStdout | Self::SaveAllWrites | Self::FdFail => {
                (matches!(item, Value::Bool(_)), "true or false")
            }
            Self::SeedPart => (
                SeedPart::of(item).is_some(),
                "argument, new-argument, file, stdin or all",
            ),
            Self::WindowPosition => (
                item.as_f64().is_some_and(|it| (0.0..=1.0).contains(&it)),
                "a number from 0 to 1",
            ),
            Self::WindowSize => (
                matches!(numbers, [..=LARGEST_WINDOW]),
                "one whole number from 0 to 4096",
            ),
        };
        if valid { Ok(()) } else { Err(expected) }
    }
}

/// What a value of `seed-file` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeedChoice {
    /// The test at this place in the tuner's ranking, from 1. By default that is the greedy cover.
    Rank(usize),
    /// A test that shows a bug.
    Bug,
    /// Any earlier test.
    Random,
}

impl SeedChoice {
    pub fn of(value: &Value) -> Option<Self> {
        match value.to_string().as_str() {
            "bug" => Some(Self::Bug),
            "random" => Some(Self::Random),
            rank => rank.parse().ok().filter(|rank| *rank > 0).map(Self::Rank),
        }
    }
}

/// A kind of part of a test input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SeedPart {
    /// Every argument, every file and standard input.
    All,
    Argument,
    /// One that the seed does not have.
    NewArgument,
    File,
    Stdin,
}

impl SeedPart {
    pub fn of(value: &Value) -> Option<Self> {
        serde_json::from_value(value.to_string().into()).ok()
    }

    /// The kind of part that an input makes symbolic.
    pub(super) fn made_by(input: Input) -> Option<Self> {
        match input {
            Input::SymArg | Input::SymArgs => Some(Self::Argument),
            Input::SymFiles | Input::SymFileCount => Some(Self::File),
            Input::SymStdin => Some(Self::Stdin),
            _ => None,
        }
    }
}
