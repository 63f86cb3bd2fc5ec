//! KLEE's output folders, and SymTuner's folder of them, as the trials of one campaign.

mod command;
mod folder;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use self::folder::KleeFolder;
use super::cell::{Cell, Word};
use super::column::{BadCell, ImportedColumn, ImportedValues};
use super::error::{ImportFault, NameFile};
use super::number::Notation;
use super::{ImportError, fit, limits, names};
use crate::model::Outcome;
use crate::space::{Configuration, Input, Kind, OWNED_OPTIONS, SEED_FILE, Space, Value};

/// Runs of KLEE on one program, whose tests are yet to be measured.
#[derive(Clone, Debug, PartialEq)]
pub struct KleeRuns {
    /// An option that all runs share is fixed, and the others are parameters.
    pub space: Space,
    /// In the order they started.
    pub runs: Vec<KleeRun>,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KleeRun {
    pub folder: PathBuf,
    pub command: Vec<String>,
    pub configuration: Configuration,
    pub outcome: Outcome,
    pub seconds: Option<f64>,
    /// SymTuner's clock when it had measured the run.
    pub finished_after: Option<f64>,
}

impl KleeRuns {
    /// Each path is an output folder of KLEE's, or holds some. `directory` is the last place in
    /// which a relative path of their commands is looked for.
    pub fn read(paths: &[PathBuf], directory: Option<&Path>) -> Result<Self, ImportError> {
        let mut notices = Vec::new();
        let mut folders = folder::read_all(paths, &mut notices)?;
        for folder in &mut folders {
            // KLEE does not say where it was started.
            let around = folder.path.ancestors().skip(1).chain(directory);
            folder.command_line.resolve_paths(&around.collect_vec());
        }
        let mut programs = folders
            .iter()
            .unique_by(|folder| &folder.command_line.program);
        if let Some((first, other)) = programs.next_tuple() {
            let cause = ImportFault::AnotherProgram {
                program: other.command_line.program.clone(),
                first: first.path.clone(),
                first_program: first.command_line.program.clone(),
            };
            return Err(ImportError::new(&other.path, cause));
        }

        let mut space = Space::default();
        let mut varied = Vec::new();
        let names = folders
            .iter()
            .flat_map(|folder| folder.command_line.given.keys());
        // Of the options that kleetune sets itself, only the time bears on coverage.
        let names = names
            .unique()
            .filter(|name| *name == "max-time" || !OWNED_OPTIONS.contains(&name.as_str()))
            .collect_vec();
        if let Some(first) = folders.first() {
            ImportFault::limit(names.len(), limits::PARAMETERS, "options among the runs")
                .in_file(&first.path)?;
            ImportFault::limit(
                names.len() * folders.len(),
                limits::CELLS,
                "options times runs",
            )
            .in_file(&first.path)?;
        }
        for name in names {
            let observed = observe(name, &folders)?;
            let shared = observed.values.iter().all_equal_value().ok();
            let is_tuned_anyway = names::is_symbolic_input(name) || name == SEED_FILE;
            if let Some(value) = shared.filter(|_| !is_tuned_anyway)
                && space
                    .fix(name, spelled(value, &observed, &folders[0]))
                    .is_ok()
            {
                continue;
            }
            if fit::can_take(name, &Value::Unset) {
                let mut parameter = fit::infer(&observed).in_file(&folders[0].path)?;
                // What all runs gave is the baseline, with each of its items in its place.
                if let Some(value) = shared.filter(|it| name != SEED_FILE && parameter.offers(it)) {
                    parameter.default = value.clone();
                }
                space.parameters.push(parameter);
            }
            varied.push(observed);
        }
        if let Some(first) = folders.first() {
            space.validate().in_file(&first.path)?;
        }
        notices.extend(fit::unusable_notices(&varied));
        if space.parameter(SEED_FILE).is_some() {
            notices.push(
                "a seed's path was read as seed-file=random, which stands for any earlier test"
                    .to_owned(),
            );
        }

        let runs = folders
            .into_iter()
            .enumerate()
            .map(|(run, folder)| KleeRun {
                folder: folder.path,
                command: folder.command,
                configuration: varied
                    .iter()
                    .map(|column| (&column.name, column.values[run].clone()))
                    .collect(),
                outcome: folder.outcome,
                seconds: folder.seconds,
                finished_after: folder.finished_after,
            });
        Ok(Self {
            space,
            runs: runs.collect(),
            notices,
        })
    }
}

/// A fixed option has no type to say that its number is of seconds, so a duration keeps its words.
fn spelled(value: &Value, observed: &ImportedValues, folder: &KleeFolder) -> Value {
    match folder
        .command_line
        .given
        .get(&observed.name)
        .map(|it| &it[..])
    {
        Some([word]) if observed.kind == Kind::Duration => Value::as_written(&word.text),
        _ => value.clone(),
    }
}

fn observe(name: &str, folders: &[KleeFolder]) -> Result<ImportedValues, ImportError> {
    let cell = |folder: &KleeFolder| match folder.command_line.given.get(name).map(Vec::as_slice) {
        None if Input::named(name).is_some_and(Input::is_flag) => Cell::One(Word::plain("false")),
        None => Cell::Empty,
        Some(_) if name == SEED_FILE => Cell::One(Word::plain("random")),
        Some([word]) => Cell::One(word.clone()),
        Some(words) => Cell::List(words.to_vec()),
    };
    let column = ImportedColumn {
        name: name.to_owned(),
        cells: folders.iter().map(cell).collect(),
    };
    column
        .read(None, Notation::PLAIN)
        .map_err(|BadCell { trial, cause }| ImportError::new(&folders[trial].path, cause))
}
