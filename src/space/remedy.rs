//! A change to a copy of the target's bitcode, which a parameter of the space turns on and off.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Far above any model, and small enough to be part of every version of a space.
const MOST_TEXT_BYTES: usize = 256 << 10;
const MOST_CASES: usize = 256;

/// How the name of an assumption's parameter begins, and that of no other remedy's.
pub(super) const ASSUMPTION_PREFIX: &str = "assume-";

/// A way round code that is costly for KLEE. The binary that is measured stays as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Remedy {
    /// The target calls simpler functions in place of these.
    Model {
        functions: Vec<String>,
        /// C code that defines them. Without it, the models that come with kleetune.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        source: Option<String>,
    },
    /// A call of the function does nothing.
    Skip {
        function: String,
        /// Its result, if it has one and that is not 0.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        returns: Option<i64>,
    },
    /// A symbolic value becomes concrete, with a path for each of a few cases.
    Split {
        /// A function, for its look-ups in constant tables, or `FILE:LINE`, for its indices and sizes.
        place: String,
        /// An integer variable of the function, which is then split instead.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        variable: Option<String>,
        /// Without any, the solver chooses some.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        cases: Vec<i64>,
    },
    /// Only inputs for which this C expression holds reach `main`.
    Assume { condition: String },
}

/// What is wrong with a remedy, whatever the target.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RemedyFault {
    #[error("it names no {0}")]
    Empty(&'static str),
    #[error("its C code is longer than {} KiB", MOST_TEXT_BYTES >> 10)]
    LongText,
    #[error("it has more than {MOST_CASES} cases")]
    ManyCases,
}

impl Remedy {
    /// The arguments that follow `kleetune refine NAME`. A model's own source is not among them.
    pub fn words(&self) -> Vec<String> {
        let mut words = vec![self.verb().to_owned()];
        match self {
            Self::Model { functions, .. } => words.extend_from_slice(functions),
            Self::Skip { function, returns } => {
                words.push(function.clone());
                words.extend(returns.map(|value| format!("--returns={value}")));
            }
            Self::Split {
                place,
                variable,
                cases,
            } => {
                words.push(place.clone());
                words.extend(variable.clone());
                let listed = format!("--cases={}", cases.iter().join(","));
                words.extend((!cases.is_empty()).then_some(listed));
            }
            Self::Assume { condition } => words.push(condition.clone()),
        }
        words
    }

    fn verb(&self) -> &'static str {
        match self {
            Self::Model { .. } => "model",
            Self::Skip { .. } => "skip",
            Self::Split { .. } => "split",
            Self::Assume { .. } => "assume",
        }
    }

    /// The name of its parameter: one word, with a checksum of whatever the word leaves out.
    pub fn parameter_name(&self) -> String {
        let (subjects, rest) = match self {
            Self::Model { functions, source } => (functions.iter().collect(), source.clone()),
            Self::Skip { function, returns } => (vec![function], returns.map(|it| it.to_string())),
            Self::Split {
                place,
                variable,
                cases,
            } => {
                let is_whole = cases.is_empty() && !place.contains('/');
                let rest = (!is_whole).then(|| self.to_string());
                ([place].into_iter().chain(variable).collect(), rest)
            }
            Self::Assume { condition } => (Vec::new(), Some(condition.clone())),
        };
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter);
        let subjects = subjects.into_iter().map(|subject| {
            let last = subject.rsplit('/').next().unwrap_or_default();
            last.replace(|letter| !is_plain(letter), "-")
        });
        let checksum = rest.map(|it| format!("{:06x}", crc32fast::hash(it.as_bytes()) >> 8));
        let verb = [self.verb().to_owned()];
        verb.into_iter().chain(subjects).chain(checksum).join("-")
    }

    /// Whether KLEE may then take paths that the real target cannot. The others only leave some out.
    pub fn alters_behaviour(&self) -> bool {
        matches!(self, Self::Model { .. } | Self::Skip { .. })
    }

    pub(super) fn validate(&self) -> Result<(), RemedyFault> {
        let is_blank = |text: &String| text.trim().is_empty();
        match self {
            Self::Model { functions, .. } if functions.iter().all(is_blank) => {
                Err(RemedyFault::Empty("function"))
            }
            Self::Assume { condition } if is_blank(condition) => {
                Err(RemedyFault::Empty("condition"))
            }
            Self::Model {
                source: Some(text), ..
            }
            | Self::Assume { condition: text }
                if text.len() > MOST_TEXT_BYTES =>
            {
                Err(RemedyFault::LongText)
            }
            Self::Split { cases, .. } if cases.len() > MOST_CASES => Err(RemedyFault::ManyCases),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words().join(" "))
    }
}
