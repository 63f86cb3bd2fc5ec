//! Finds KLEE's output folders, and reads what each says of its run.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::command::CommandLine;
use crate::interchange::error::{ImportError, ImportFault, NameFile};
use crate::interchange::limits;
use crate::interchange::text::read_text;
use crate::interchange::wording::some_of;
use crate::klee::outcome_without_halt;
use crate::model::Outcome;
use crate::model::ktest::KTest;
use crate::replay::read_ktest;

const INFO: &str = "info";
/// Far more than KLEE writes to `info` or `messages.txt`, or SymTuner to `coverage.csv`.
const MOST_BYTES: u64 = 16 << 20;

pub(super) struct KleeFolder {
    pub path: PathBuf,
    pub command: Vec<String>,
    pub command_line: CommandLine,
    pub outcome: Outcome,
    /// KLEE's local time, in a form that sorts.
    pub started: Option<String>,
    pub seconds: Option<f64>,
    pub finished_after: Option<f64>,
}

/// The output folders among the paths, or directly inside them, in the order they were run.
pub(super) fn read_all(
    paths: &[PathBuf],
    notices: &mut Vec<String>,
) -> Result<Vec<KleeFolder>, ImportError> {
    let mut found = Vec::new();
    for path in paths {
        let path = path.canonicalize().in_file(path)?;
        if path.join(INFO).is_file() {
            found.push((path, None));
        } else {
            found.extend(inside(&path, notices)?);
        }
        if found.len() > limits::TRIALS {
            return Err(ImportError::new(&found[0].0, ImportFault::TooManyFolders));
        }
    }
    // `klee-last` links to a folder that is there under its own name too.
    let found = found.into_iter().unique_by(|(path, _)| path.clone());
    let mut folders: Vec<KleeFolder> = found
        .map(|(path, clock)| KleeFolder::read(path, clock))
        .try_collect()?;
    if folders.iter().all(|folder| folder.started.is_some()) {
        folders.sort_by(|a, b| a.started.cmp(&b.started));
    }
    Ok(folders)
}

/// The output folders in a folder, each with SymTuner's clock at its end.
fn inside(
    parent: &Path,
    notices: &mut Vec<String>,
) -> Result<Vec<(PathBuf, Option<f64>)>, ImportError> {
    let entries = fs::read_dir(parent)
        .in_file(parent)?
        .map_ok(|entry| entry.path());
    let mut children: Vec<PathBuf> = entries.try_collect().in_file(parent)?;
    children.retain(|child| child.is_dir());
    // `iteration-10` follows `iteration-9`.
    children.sort_by_key(|child| (child.as_os_str().len(), child.clone()));
    let (outputs, others): (Vec<_>, Vec<_>) = children
        .into_iter()
        .partition(|child| child.join(INFO).is_file());
    if outputs.is_empty() {
        return Err(ImportError::new(parent, ImportFault::NoKleeFolder));
    }
    if !others.is_empty() {
        let others = others.iter().map(|other| other.display()).collect_vec();
        notices.push(format!(
            "these folders have no file `info`, and were skipped: {}",
            some_of(&others)
        ));
    }
    let progress = read_text(&parent.join("coverage.csv"), MOST_BYTES)
        .map(|file| file.text)
        .unwrap_or_default();
    let clock = progress
        .lines()
        .map(|line| line.split(',').next()?.trim().parse::<u32>().ok())
        .collect_vec();
    let with_clock = |output: PathBuf| {
        let number = output
            .file_name()
            .and_then(|name| name.to_str()?.strip_prefix("iteration-")?.parse().ok());
        let seconds = number.and_then(|number: usize| *clock.get(number)?);
        Ok((
            output.canonicalize().in_file(&output)?,
            seconds.map(f64::from),
        ))
    };
    outputs.into_iter().map(with_clock).collect()
}

impl KleeFolder {
    fn read(path: PathBuf, finished_after: Option<f64>) -> Result<Self, ImportError> {
        let info_path = path.join(INFO);
        let info = read_text(&info_path, MOST_BYTES)?.text;
        let field = |name: &str| info.lines().find_map(|line| line.strip_prefix(name));
        // An argument may hold a line break, so the command ends where the next field begins.
        let command = info
            .split_once("\nPID: ")
            .map_or(info.lines().next(), |(command, _)| Some(command));
        let command = command
            .unwrap_or_default()
            .split_whitespace()
            .take(limits::COMMAND_WORDS + 1)
            .map(str::to_owned)
            .collect_vec();
        ImportFault::limit(command.len(), limits::COMMAND_WORDS, "words in its command")
            .in_file(&info_path)?;
        let first_test = first_test(&path);
        let outcome = match (field("KLEE: done:"), &first_test) {
            (None, _) => Outcome::Unknown,
            (Some(_), None) => Outcome::NoTests,
            (Some(_), Some(_)) if was_never_halted(&path) => outcome_without_halt(&path),
            (Some(_), Some(_)) => Outcome::Finished,
        };
        let arguments = first_test.and_then(|test| arguments_of(&test));
        Ok(Self {
            command_line: CommandLine::parse(&command, arguments).in_file(&info_path)?,
            command,
            outcome,
            started: field("Started: ").map(str::to_owned),
            seconds: field("Elapsed: ").and_then(seconds),
            finished_after,
            path,
        })
    }
}

fn first_test(folder: &Path) -> Option<PathBuf> {
    let mut paths = fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.path());
    paths.find(|path| {
        path.extension()
            .is_some_and(|extension| extension == "ktest")
    })
}

fn arguments_of(test: &Path) -> Option<Vec<String>> {
    let test = KTest::parse(&read_ktest(test).ok()?).ok()?;
    let arguments = test.arguments.iter().skip(1);
    Some(
        arguments
            .map(|argument| String::from_utf8_lossy(argument).into_owned())
            .collect(),
    )
}

fn was_never_halted(folder: &Path) -> bool {
    let mut messages = Vec::new();
    let file = File::open(folder.join("messages.txt"));
    let read = file.and_then(|file| file.take(MOST_BYTES).read_to_end(&mut messages));
    let messages = String::from_utf8_lossy(&messages);
    read.is_ok()
        && !messages.contains("HaltTimer invoked")
        && !messages.contains("halting execution")
}

/// KLEE writes `01:02:03`.
fn seconds(elapsed: &str) -> Option<f64> {
    let mut parts = elapsed.trim().split(':');
    parts.try_fold(0.0, |sum, part| {
        Some(sum * 60.0 + f64::from(part.parse::<u32>().ok()?))
    })
}
