//! Measures which branches of a `--coverage` build one test has taken.
//!
//! The notes are read once for a campaign. After each replay, the counters are read from a private
//! folder and solved in process. `docs/coverage.md` has the rules and the limits.

mod build;
mod error;
mod flows;
mod folder;
mod functions;
mod memory;
mod paths;
mod saved;
mod sources;
mod survey;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::format::{Compiler, FormatError, Header, Solver};
use super::gcov::Gcov;
use super::{Branch, BranchId, BranchSet, BranchTable, CoverageScope, ScopeError};
use build::{InstrumentedBuild, NotesFile};
pub use error::{CounterError, MeterError};
pub use flows::{FlowBlock, FlowExit, FunctionFlow, SourceLine};
use folder::{AfterReading, CounterFolder};
pub use functions::InstrumentedFunction;
pub use memory::{CounterLayout, CounterReader, HiddenCounters};
use sources::SourcePlaces;
use survey::{ReportedObject, SurveyedObject};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Meter {
    #[serde(with = "saved::compact_table")]
    table: BranchTable,
    sources: Vec<Arc<str>>,
    objects: Vec<ObjectFile>,
    /// How many leading folders the target drops from the paths of its counters.
    strip: usize,
    places: SourcePlaces,
    /// The user's choice, or the one that an unknown format needs. Otherwise found when asked for.
    gcov: Option<Gcov>,
}

/// One object file linked into the target.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ObjectFile {
    #[serde(with = "saved::any_path")]
    notes: PathBuf,
    /// Relative to the folder of counters.
    #[serde(with = "saved::any_path")]
    counters: PathBuf,
    /// Larger counters are refused unread.
    size_limit: u64,
    header: Header,
    /// `None` where only gcov can read the format.
    solver: Option<Solver<BranchId>>,
}

impl Meter {
    /// Reads the notes of every object linked into `binary`. `gcov` is the command for the
    /// fallback and the cross-check; without it, one that matches the notes is sought on `PATH`.
    pub fn for_binary(binary: &Path, gcov: Option<&[String]>) -> Result<Self, MeterError> {
        Self::with_places(binary, gcov, SourcePlaces::with_generated_sources)
    }

    /// The same with every source where the notes have it, whether or not a file is there. The
    /// branches of a stored campaign may be named so.
    pub fn with_recorded_paths(binary: &Path, gcov: Option<&[String]>) -> Result<Self, MeterError> {
        Self::with_places(binary, gcov, SourcePlaces::as_recorded)
    }

    fn with_places(
        binary: &Path,
        gcov: Option<&[String]>,
        places: fn(&InstrumentedBuild) -> SourcePlaces,
    ) -> Result<Self, MeterError> {
        let build = InstrumentedBuild::of(binary)?;
        let (
            places,
            InstrumentedBuild {
                counters, notes, ..
            },
        ) = (places(&build), build);
        let (strip, counters) = paths::flattest_layout(&counters)
            .ok_or_else(|| MeterError::Inseparable(binary.to_owned()))?;

        let mut gcov = gcov.and_then(Gcov::given);
        let (mut sources, mut branches, mut surveys) = (Vec::new(), Vec::new(), Vec::new());
        for file in &notes {
            if file.header.version.is_known() {
                let survey = SurveyedObject::of(file, &places)?;
                sources.extend_from_slice(&survey.sources);
                branches.extend(survey.branches.iter().map(|(_, branch)| branch.clone()));
                surveys.push(Some(survey));
            } else {
                let reported = ask_gcov_for_branches(file, &mut gcov, &places)?;
                sources.extend_from_slice(&reported.sources);
                branches.extend(reported.branches().map(|(branch, _)| branch.clone()));
                surveys.push(None);
            }
        }

        let table = BranchTable::from_iter(branches);
        let solver = |survey: SurveyedObject| {
            let branches = survey.branches.iter();
            let ids = branches.filter_map(|(listed, branch)| Some((*listed, table.id_of(branch)?)));
            Solver::new(&survey.notes, ids)
        };
        let objects = izip!(&notes, counters, surveys)
            .map(|(file, counters, survey)| ObjectFile {
                notes: file.path.clone(),
                counters,
                size_limit: file.bytes.len() as u64 * 4 + (1 << 20),
                header: file.header,
                solver: survey.map(solver),
            })
            .collect();
        Ok(Self {
            table,
            sources: sources.into_iter().sorted().dedup().collect(),
            objects,
            strip,
            places,
            gcov,
        })
    }

    /// The meter for the branches in `scope` alone. A fault is the target's wherever it is, so
    /// [`Self::sources`] keeps every file.
    pub fn within(mut self, scope: &CoverageScope) -> Result<Self, ScopeError> {
        if scope.is_whole() {
            return Ok(self);
        }
        let files = scope.select(&self.sources)?;
        let branches = self.table.iter().map(|(_, branch)| branch);
        let table: BranchTable = branches
            .filter(|branch| files.contains(&*branch.file))
            .cloned()
            .collect();
        if table.is_empty() {
            return Err(ScopeError::NoBranch(scope.clone()));
        }
        for solver in self.objects.iter_mut().flat_map(|it| &mut it.solver) {
            solver.rename_branches(|id| table.id_of(self.table.get(id)?));
        }
        Ok(Self { table, ..self })
    }

    pub fn table(&self) -> &BranchTable {
        &self.table
    }

    /// Every source file with code in the build, sorted, and spelt as in the table.
    pub fn sources(&self) -> &[Arc<str>] {
        &self.sources
    }

    /// What the user should be told when measuring goes through gcov.
    pub fn notice(&self) -> Option<String> {
        let object = self.objects.iter().find(|object| object.solver.is_none())?;
        Some(format!(
            "{} is in a format that kleetune does not know (GCC {}), so `{}` measures each test, \
             which is far slower; GCC 7 to 16 and clang are read directly",
            object.notes.display(),
            object.header.version.major(),
            self.gcov.as_ref()?,
        ))
    }

    /// Whether some object's counters are in a format that only gcov reads.
    pub fn needs_gcov(&self) -> bool {
        self.objects.iter().any(|object| object.solver.is_none())
    }

    /// What a sandbox must show for gcov to measure in it: the notes, and each gcov that may be run.
    pub fn files_for_gcov(&self) -> Vec<PathBuf> {
        let notes = self.objects.iter().map(|object| object.notes.clone());
        notes.chain(Gcov::candidates(self.gcov.as_ref())).collect()
    }

    /// The variables that make the target write its counters in `counters_dir`, not in its build.
    pub fn environment(&self, counters_dir: &Path) -> Vec<(OsString, OsString)> {
        // The target may change its directory before it exits.
        let prefix = std::path::absolute(counters_dir).unwrap_or_else(|_| counters_dir.to_owned());
        vec![
            ("GCOV_PREFIX".into(), prefix.into()),
            ("GCOV_PREFIX_STRIP".into(), self.strip.to_string().into()),
        ]
    }

    /// The branches that the last test took, or `None` if it wrote no counters. Whatever the
    /// answer, the folder is left ready for the next test.
    pub fn collect(&self, counters_dir: &Path) -> Result<Option<BranchSet>, CounterError> {
        let Some(folder) = CounterFolder::open(counters_dir).map_err(io_error(counters_dir))?
        else {
            return Ok(None);
        };
        let taken = self.read(
            &folder,
            AfterReading::Empty,
            |object, counters, taken| match &object.solver {
                Some(solver) => solver.add_taken(counters, taken).map_err(object.invalid()),
                None => self.add_taken_by_gcov(object, counters, taken),
            },
        );
        if taken.is_err() {
            for object in &self.objects {
                // Removing a false folder is itself an error, and the first error says most.
                let _ = folder.remove(&object.counters);
            }
        }
        taken
    }

    /// What [`Self::collect`] should answer, according to the real gcov. The counters stay.
    pub fn collect_with_gcov(
        &self,
        counters_dir: &Path,
    ) -> Result<Option<BranchSet>, CounterError> {
        let Some(folder) = CounterFolder::open(counters_dir).map_err(io_error(counters_dir))?
        else {
            return Ok(None);
        };
        self.read(&folder, AfterReading::Keep, |object, counters, taken| {
            self.add_taken_by_gcov(object, counters, taken)
        })
    }

    fn read(
        &self,
        folder: &CounterFolder,
        after_reading: AfterReading,
        add_taken: impl Fn(&ObjectFile, &[u8], &mut Vec<BranchId>) -> Result<(), CounterError>,
    ) -> Result<Option<BranchSet>, CounterError> {
        let (mut bytes, mut taken) = (Vec::new(), Vec::new());
        let (mut any_written, mut missing) = (false, None);
        for object in &self.objects {
            let found = folder.read(
                &object.counters,
                object.size_limit,
                after_reading,
                &mut bytes,
            );
            if found.map_err(io_error(&object.counters))? {
                any_written = true;
                add_taken(object, &bytes, &mut taken)?;
            } else {
                missing = Some(object);
            }
        }
        match missing {
            // A program that exits writes the counters of all its objects, used or not.
            Some(object) if any_written => Err(CounterError::Incomplete(object.counters.clone())),
            Some(_) => Ok(None),
            None => Ok(Some(taken.into_iter().sorted_unstable().collect())),
        }
    }

    fn add_taken_by_gcov(
        &self,
        object: &ObjectFile,
        counters: &[u8],
        taken: &mut Vec<BranchId>,
    ) -> Result<(), CounterError> {
        object
            .header
            .check_counters(counters)
            .map_err(object.invalid())?;
        let (file, places) = (NotesFile::read(object.notes.clone())?, &self.places);
        if file.header != object.header {
            let cause = FormatError::OtherBuild("it has been compiled again");
            let notes = file.path;
            return Err(MeterError::BadNotes { notes, cause }.into());
        }
        let ask_gcov = |compiler| -> Result<_, CounterError> {
            let gcov = self.gcov.clone().map_or_else(|| Gcov::find(compiler), Ok)?;
            let report = gcov.report(compiler, &file.bytes, Some(counters))?;
            Ok(ReportedObject::new(&report, &file, places))
        };
        let branches: Vec<Branch> = match &object.solver {
            Some(solver) => {
                let survey = SurveyedObject::of(&file, places)?;
                let linked = solver
                    .linked_functions(counters)
                    .map_err(object.invalid())?;
                survey.taken_in(&ask_gcov(survey.notes.compiler)?, &linked)?
            }
            None => ask_gcov(presumed_compiler(file.header))?
                .branches()
                .filter(|(_, taken)| *taken)
                .map(|(branch, _)| branch.clone())
                .collect(),
        };
        let is_out_of_scope =
            |file: &Arc<str>| self.sources.contains(file) && !self.table.has_file(file);
        for branch in branches.iter().filter(|it| !is_out_of_scope(&it.file)) {
            let unknown = || CounterError::Disagreement {
                file: branch.file.to_string(),
                line: branch.line,
            };
            taken.push(self.table.id_of(branch).ok_or_else(unknown)?);
        }
        Ok(())
    }
}

impl ObjectFile {
    fn invalid(&self) -> impl FnOnce(FormatError) -> CounterError {
        |cause| CounterError::Invalid {
            path: self.counters.clone(),
            cause,
        }
    }
}

fn io_error(path: &Path) -> impl FnOnce(std::io::Error) -> CounterError {
    |cause| CounterError::Io {
        path: path.to_owned(),
        cause,
    }
}

/// Who wrote notes that we cannot read.
fn presumed_compiler(header: Header) -> Compiler {
    Compiler::Gcc {
        major: header.version.major(),
    }
}

/// Keeps the gcov it finds in `gcov`, so that every trial uses the same one.
fn ask_gcov_for_branches(
    file: &NotesFile,
    gcov: &mut Option<Gcov>,
    places: &SourcePlaces,
) -> Result<ReportedObject, MeterError> {
    let compiler = presumed_compiler(file.header);
    let report = gcov
        .take()
        .map_or_else(|| Gcov::find(compiler), Ok)
        .and_then(|found| gcov.insert(found).report(compiler, &file.bytes, None))
        .map_err(|cause| MeterError::NoFallback {
            notes: file.path.clone(),
            cause,
        })?;
    Ok(ReportedObject::new(&report, file, places))
}
