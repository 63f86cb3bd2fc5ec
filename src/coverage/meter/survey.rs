//! Names the branches of one object, from its notes or from gcov's report, and matches the two.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::build::NotesFile;
use super::sources::SourcePlaces;
use super::{CounterError, MeterError};
use crate::coverage::Branch;
use crate::coverage::format::{Compiler, ListedBranch, Notes};
use crate::coverage::gcov::GcovReport;

/// An object as its notes describe it.
pub struct SurveyedObject<'a> {
    pub notes: Notes<'a>,
    pub sources: Vec<Arc<str>>,
    pub branches: Vec<(ListedBranch, Branch)>,
}

impl<'a> SurveyedObject<'a> {
    pub fn of(file: &'a NotesFile, places: &SourcePlaces) -> Result<Self, MeterError> {
        let bad_notes = |cause| MeterError::BadNotes {
            notes: file.path.clone(),
            cause,
        };
        let notes = Notes::parse(&file.bytes).map_err(bad_notes)?;
        let sources = places.resolve(file, &notes.sources, notes.directory);
        let functions: Vec<Arc<str>> = notes
            .functions
            .iter()
            .map(|function| String::from_utf8_lossy(function.name).into())
            .collect();
        let mut numbering = Numbering::default();
        let branches = notes
            .listing()
            .map_err(bad_notes)?
            .into_iter()
            .map(|listed| {
                let (file, function) = (&sources[listed.source], &functions[listed.function]);
                (listed, numbering.next(file, listed.line, function))
            })
            .collect();
        Ok(Self {
            notes,
            sources,
            branches,
        })
    }

    /// Which of our branches gcov reports as taken. It must list just as many on every line.
    ///
    /// They are matched by position, since gcov names a line after the function around it, or not
    /// at all. `linked` holds the functions that have counters.
    pub fn taken_in(
        &self,
        report: &ReportedObject,
        linked: &[usize],
    ) -> Result<Vec<Branch>, CounterError> {
        let omits_unlinked = matches!(self.notes.compiler, Compiler::Gcc { major: ..8 });
        let mut lines = BTreeMap::<_, Vec<&Branch>>::new();
        for (listed, branch) in &self.branches {
            if !omits_unlinked || linked.binary_search(&listed.function).is_ok() {
                let instance = listed.apart.then_some(&branch.function);
                let line = lines.entry((&branch.file, branch.line, instance));
                line.or_default().push(branch);
            }
        }

        let disagreement = |file: &str, line| CounterError::Disagreement {
            file: file.to_owned(),
            line,
        };
        let mut taken = Vec::new();
        for theirs in &report.lines {
            let (
                Branch {
                    file,
                    line,
                    function,
                    ..
                },
                _,
            ) = &theirs[0];
            let ours = lines
                .remove(&(file, *line, Some(function)))
                .or_else(|| lines.remove(&(file, *line, None)))
                .filter(|ours| ours.len() == theirs.len())
                .ok_or_else(|| disagreement(file, *line))?;
            let pairs = ours
                .into_iter()
                .zip(theirs)
                .filter(|(_, (_, taken))| *taken);
            taken.extend(pairs.map(|(ours, _)| ours.clone()));
        }
        match lines.into_keys().next() {
            Some((file, line, _)) => Err(disagreement(file, line)),
            None => Ok(taken),
        }
    }
}

/// An object as gcov describes it.
pub struct ReportedObject {
    pub sources: Vec<Arc<str>>,
    /// For each line that has any, its branches and whether they were taken.
    lines: Vec<Vec<(Branch, bool)>>,
}

impl ReportedObject {
    pub fn new(report: &GcovReport, file: &NotesFile, places: &SourcePlaces) -> Self {
        let spelt: Vec<&Path> = report.files.iter().map(|file| &*file.path).collect();
        let directory = report.directory.as_deref();
        let sources = places.resolve(file, &spelt, directory.filter(|path| path.is_absolute()));
        let mut numbering = Numbering::default();
        let mut lines = Vec::new();
        for (file, source) in report.files.iter().zip(&sources) {
            for line in file.lines.iter().filter(|line| !line.branches.is_empty()) {
                let function = Arc::from(line.function.as_str());
                let branches = line.branches.iter().map(|outcome| {
                    let branch = numbering.next(source, line.number, &function);
                    (branch, outcome.is_taken())
                });
                lines.push(branches.collect_vec());
            }
        }
        Self { sources, lines }
    }

    pub fn branches(&self) -> impl Iterator<Item = &(Branch, bool)> {
        self.lines.iter().flatten()
    }
}

/// Gives indices to the branches of an object that share a file, a line and a function.
#[derive(Default)]
struct Numbering(HashMap<(Arc<str>, u32, Arc<str>), u32>);

impl Numbering {
    fn next(&mut self, file: &Arc<str>, line: u32, function: &Arc<str>) -> Branch {
        let count = self
            .0
            .entry((file.clone(), line, function.clone()))
            .or_default();
        *count += 1;
        Branch {
            file: file.clone(),
            line,
            function: function.clone(),
            index: *count - 1,
        }
    }
}
