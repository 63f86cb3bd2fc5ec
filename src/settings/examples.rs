//! Where a campaign file says that examples are. They are read only when the campaign lacks them.

use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use super::source::{Source, resolve_from};
use super::{LoadedSpace, Origin, Place};
use crate::space::{Input, SEED_DIR, SEED_FILE, SEED_FITTING, Space, Value};

/// The argument that stands for each file of a folder, as it does for fuzzers.
pub const EACH_FILE: &str = "@@";

/// One `[[examples]]` table, or the arguments of one `kleetune examples add`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExampleSource {
    /// One that names a file brings it along.
    pub args: Vec<String>,
    pub stdin: Option<PathBuf>,
    /// A folder with one example in each file.
    pub each: Option<PathBuf>,
    /// `.ktest` files, or folders of them.
    #[serde(deserialize_with = "one_or_more")]
    pub ktest: Vec<PathBuf>,
}

fn one_or_more<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    let paths = Value::deserialize(from)?;
    Ok(paths
        .items()
        .iter()
        .map(|it| it.to_string().into())
        .collect())
}

/// A source in a campaign file. Its paths start from the folder of `place`.
#[derive(Clone, Debug)]
pub struct DeclaredExamples {
    pub place: Place,
    pub source: ExampleSource,
    /// `seed-dir` does not say how the target takes a sample.
    is_seed_folder: bool,
}

impl DeclaredExamples {
    pub(super) fn of(table: Spanned<ExampleSource>, file: &Source) -> Self {
        Self {
            place: file.place_of(&table),
            source: table.into_inner(),
            is_seed_folder: false,
        }
    }

    /// Gives the samples of `seed-dir` to the target as `space` gives it symbolic bytes, and says how.
    pub fn fit_to(&mut self, space: &Space) -> Option<String> {
        if !self.is_seed_folder {
            return None;
        }
        let has = |wanted: fn(Input) -> bool| space.names().filter_map(Input::named).any(wanted);
        let mut role = "standard input";
        if !has(|it| matches!(it, Input::SymStdin))
            && has(|it| matches!(it, Input::SymFiles | Input::SymFileCount))
        {
            (self.source.args, role) = (vec![EACH_FILE.to_owned()], "the only argument");
        }
        Some(format!(
            "{}: the files of seed-dir are taken as examples, each one that is no .ktest as {role}; \
             [[examples]] with `each` can give them otherwise",
            self.place
        ))
    }

    pub fn folder(&self) -> PathBuf {
        resolve_from(&self.place.file, ".".as_ref())
    }
}

impl LoadedSpace {
    /// Makes examples of what `seed-dir` names. KLEE itself would pass over every file that is no
    /// `.ktest`, fill the wrong objects from the rest, and get the credit for their branches.
    pub(super) fn take_seed_folders(&mut self) -> Vec<DeclaredExamples> {
        let Some(Origin::User(place)) = self.origins.get(SEED_DIR).cloned() else {
            return Vec::new();
        };
        let folders = self.space.take_paths(SEED_DIR);
        if folders.is_empty() {
            return Vec::new();
        }
        if !self.origins.contains_key(SEED_FILE) {
            self.space.fixed.insert(SEED_FILE.into(), "random".into());
            for option in SEED_FITTING {
                if !self.origins.contains_key(option) {
                    self.space.fixed.insert(option.into(), true.into());
                }
            }
        }
        let declare = |folder| DeclaredExamples {
            place: place.clone(),
            is_seed_folder: true,
            source: ExampleSource {
                each: Some(folder),
                ..ExampleSource::default()
            },
        };
        folders.into_iter().map(declare).collect()
    }
}
