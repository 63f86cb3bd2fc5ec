//! Symetra's files: trials, parameters, branch sets, and where the branches are.
//!
//! What kleetune knows beyond them travels in rows and fields that Symetra passes over.

mod branches;
mod coverage;
mod facts;
mod parameters;
mod set_lines;
mod sheet;
mod spaces;
#[cfg(test)]
mod tests;
mod trials;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::branches::BranchPlaces;
use self::facts::Facts;
use self::parameters::Declaration;
use self::sheet::Sheet;
pub(super) use self::trials::{TrialsLayout, write as write_trials};
use super::error::{ImportFault, NameFile};
use super::exported_file::ExportedFile;
use super::text::{read_json_text, read_text};
use super::{Archive, ImportError, Imported, limits};
use crate::coverage::BranchTable;

/// The files of one run. Only `trials` is required.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SymetraFiles {
    /// A CSV file with one row or one column for each trial.
    #[schema(value_type = String)]
    pub trials: PathBuf,
    /// `parameters.json`: types, domains, defaults and descriptions.
    #[schema(value_type = Option<String>)]
    pub parameters: Option<PathBuf>,
    /// `coverage.txt`: one set of branch ids for each trial.
    #[schema(value_type = Option<String>)]
    pub coverage: Option<PathBuf>,
    /// `branches.json`: the file and line of each branch id.
    #[schema(value_type = Option<String>)]
    pub branches: Option<PathBuf>,
}

impl SymetraFiles {
    /// Reads the files and checks them against each other.
    pub fn read(&self) -> Result<Imported, ImportError> {
        let mut notices = Vec::new();
        let declaration = read_json(&self.parameters, |text| {
            Declaration::parse(text, &mut notices)
        })?;
        let places = read_json(&self.branches, BranchPlaces::parse)?;
        let csv = read_text(&self.trials, limits::CSV_BYTES)?;
        let sheet = Sheet::parse(&csv, &mut notices).in_file(&self.trials)?;

        let facts = Facts::find(&sheet, declaration.as_ref()).in_file(&self.trials)?;
        let mut trials = facts.read(&mut notices).in_file(&self.trials)?;
        let (earlier_spaces, space) =
            spaces::configure(&mut trials, &facts, declaration.as_ref(), &mut notices)
                .in_file(&self.trials)?;
        if let Some(path) = &self.coverage {
            coverage::attach(path, &mut trials, &name_of(&self.trials)).in_file(path)?;
        }
        facts
            .order_and_check(&mut trials, &mut notices)
            .in_file(&self.trials)?;

        let branches = places.map_or_else(BranchTable::default, |places| {
            places.renumber(&mut trials, &mut notices)
        });
        let mut draft = declaration
            .as_ref()
            .map(Declaration::draft)
            .unwrap_or_default();
        if let Err(cause) = space.refined(&draft) {
            notices.push(format!("the draft was left out: {cause}"));
            draft.clear();
        }
        let seed = declaration.and_then(|declaration| declaration.seed());
        let archive = Archive {
            contributions: Default::default(),
            space,
            earlier_spaces,
            draft,
            trials,
            branches,
            scope: facts.scope().in_file(&self.trials)?,
            seed: seed.unwrap_or(Archive::DEFAULT_SEED),
        };
        Ok(Imported { archive, notices })
    }
}

/// The files that the archive has the facts for. A branch has the id that it has everywhere else.
pub(super) fn write(campaign: &str, archive: &Archive) -> Vec<ExportedFile> {
    let mut files = vec![
        ExportedFile::new(
            "trials.csv",
            write_trials(archive, TrialsLayout::TrialsInColumns),
        ),
        ExportedFile::new("parameters.json", parameters::write(campaign, archive)),
    ];
    if archive.trials.iter().any(|trial| trial.branches.is_some()) {
        let sets = coverage::write(&archive.trials);
        files.push(ExportedFile::new("coverage.txt", sets));
    }
    if !archive.branches.is_empty() {
        let places = branches::write(&archive.branches);
        files.push(ExportedFile::new("branches.json", places));
    }
    files
}

fn read_json<T>(
    path: &Option<PathBuf>,
    parse: impl FnOnce(&str) -> Result<T, ImportFault>,
) -> Result<Option<T>, ImportError> {
    let read = |path: &PathBuf| parse(&read_json_text(path, limits::JSON_BYTES)?).in_file(path);
    path.as_ref().map(read).transpose()
}

fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}
