//! The files of KLEE's output folder.
//!
//! The target's external calls can write there too, so nothing in it is trusted to be a plain file
//! of a sensible size.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Take};
use std::path::Path;

use itertools::Itertools;
use rustix::fs::{Mode, OFlags};

use super::KleeArguments;

/// More than any `info` or error report needs.
const MOST_TEXT_BYTES: u64 = 1 << 20;
/// A warning for each external call adds up.
const MOST_MESSAGE_BYTES: u64 = 256 << 20;

/// Opens the first `limit` bytes of a plain file: never a link, and never a pipe that would block.
pub(super) fn open(path: &Path, limit: u64) -> Option<Take<File>> {
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    file.metadata().ok()?.is_file().then(|| file.take(limit))
}

pub(super) fn read_text(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    open(path, MOST_TEXT_BYTES)?.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The lines of a file that may be long. There are none if it is missing.
pub(super) fn lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    open(path, MOST_MESSAGE_BYTES)
        .into_iter()
        .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok))
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}

/// The arguments that KLEE was given, as far as `info` tells. It quotes none of them.
pub(super) fn arguments(output_dir: &Path) -> KleeArguments {
    let command = lines(&output_dir.join("info")).next().unwrap_or_default();
    let mut words = command.split_whitespace().skip(1).map(str::to_owned);
    KleeArguments {
        options: words
            .by_ref()
            .take_while(|word| word.starts_with('-'))
            .collect(),
        program: words.collect(),
        ..KleeArguments::default()
    }
}

/// The names in the folder. There are none if KLEE gave up before it made the folder.
pub(super) fn file_names(output_dir: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(output_dir).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

pub fn test_count(output_dir: &Path) -> usize {
    file_names(output_dir)
        .filter(|name| name.ends_with(".ktest"))
        .count()
}

/// KLEE's process id as it sees it, once it has linked and optimised the target.
pub fn started_as(output_dir: &Path) -> Option<i32> {
    let info = read_text(&output_dir.join("info"))?;
    let (before, _) = info.split_once("\nStarted: ")?;
    let (_, pid) = before.rsplit_once("\nPID: ")?;
    pid.lines().next()?.parse().ok()
}

/// The functions that neither the bitcode nor KLEE's libc defines, in alphabetical order.
pub fn external_functions(output_dir: &Path) -> Vec<String> {
    let warnings = read_text(&output_dir.join("warnings.txt")).unwrap_or_default();
    let names = warnings
        .lines()
        .filter_map(|line| Some(line.split_once("undefined reference to function: ")?.1))
        .filter_map(|rest| rest.split(' ').next())
        .filter(|name| !name.starts_with("llvm."));
    names.sorted().map(str::to_owned).collect()
}

/// Deletes all but the tests, their error reports and KLEE's short accounts of the run.
pub fn prune(output_dir: &Path) {
    let is_kept = |name: &str| {
        name.ends_with(".ktest")
            || name.ends_with(".err")
            || name.starts_with("run.stats")
            || matches!(name, "info" | "messages.txt" | "warnings.txt")
    };
    if output_dir.is_symlink() {
        return;
    }
    for name in file_names(output_dir).filter(|name| !is_kept(name)) {
        // What the target made undeletable goes with the trial's folder, and costs no result.
        let _ = fs::remove_file(output_dir.join(name));
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_and_pipes_are_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("plain"), "text").unwrap();
        symlink("plain", path("link")).unwrap();
        rustix::fs::mkfifoat(rustix::fs::CWD, path("pipe"), Mode::RWXU).unwrap();
        let read = ["plain", "link", "pipe"].map(|name| read_text(&path(name)));
        assert_eq!(read, [Some("text".into()), None, None]);
    }

    #[test]
    fn pruning_does_not_follow_a_link_out_of_the_trial() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("thesis.tex"), "text").unwrap();
        symlink(".", folder.path().join("out")).unwrap();
        prune(&folder.path().join("out"));
        assert!(folder.path().join("thesis.tex").exists());
    }

    #[test]
    fn klee_has_started_only_once_info_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let linking = "klee a.bc\nPID: 2\n";
        fs::write(folder.path().join("info"), linking).unwrap();
        assert_eq!(started_as(folder.path()), None);
        let exploring = format!("{linking}Using a clock\nStarted: 2026-01-02 03:04:05\n");
        fs::write(folder.path().join("info"), exploring).unwrap();
        assert_eq!(started_as(folder.path()), Some(2));
    }
}
