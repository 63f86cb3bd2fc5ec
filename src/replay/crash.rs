//! Naming a crash by the first frame in the target's own source.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use itertools::Itertools;

use super::outcome::{Replay, ReplayEnding, signal_name};
use crate::model::BugReport;

/// Turns stacks into places with `addr2line`, which comes with every C toolchain.
pub struct CrashLocator<'a> {
    binary: &'a Path,
    /// The target's source files as the branch table spells them, by their real paths.
    sources: HashMap<PathBuf, String>,
    /// Many tests share a crash, and `addr2line` costs more than ten replays.
    known: HashMap<u64, Option<CrashPlace>>,
    reported: HashSet<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct CrashPlace {
    file: String,
    line: u32,
    function: String,
}

impl<'a> CrashLocator<'a> {
    pub fn new(binary: &'a Path, sources: &[Arc<str>]) -> Self {
        let spelling = |file: &Arc<str>| (real_path(Path::new(&**file)), file.to_string());
        Self {
            binary,
            sources: sources.iter().map(spelling).collect(),
            known: HashMap::new(),
            reported: HashSet::new(),
        }
    }

    /// The bug that `replay` shows, if it crashed in a way that no earlier one did.
    pub fn report_if_new(&mut self, replay: &Replay) -> Option<BugReport> {
        let report = self.report(replay)?;
        let fault = (report.kind.clone(), report.place());
        self.reported.insert(fault).then_some(report)
    }

    /// The bug that `replay` shows, if it crashed.
    pub fn report(&mut self, replay: &Replay) -> Option<BugReport> {
        let ReplayEnding::Crashed(signal) = replay.ending else {
            return None;
        };
        let place = replay.stack.iter().find_map(|&frame| self.locate(frame));
        let place = place
            .or_else(|| replay.stack.first().map(|&frame| self.by_offset(frame)))
            .unwrap_or_default();
        Some(BugReport {
            kind: signal_name(signal),
            file: place.file,
            line: place.line,
            function: place.function,
            message: format!("the gcov binary {}", replay.ending),
            reproduces: true,
        })
    }

    /// Without `addr2line` or debugging information, an offset still tells two crashes apart.
    fn by_offset(&self, frame: u64) -> CrashPlace {
        let binary = self.binary.file_name().unwrap_or_default().display();
        CrashPlace {
            file: format!("{binary}+{frame:#x}"),
            ..CrashPlace::default()
        }
    }

    fn locate(&mut self, frame: u64) -> Option<CrashPlace> {
        let place = self.known.entry(frame).or_insert_with(|| {
            let answer = Command::new("addr2line")
                .args(["--functions", "--inlines", "--demangle", "--exe"])
                .arg(self.binary)
                .arg(format!("{frame:#x}"))
                .stdin(Stdio::null())
                .output();
            first_own_place(
                &String::from_utf8_lossy(&answer.ok()?.stdout),
                &self.sources,
            )
        });
        place.clone()
    }
}

/// `answer` has two lines for each inlined call, innermost first: the function, then `file:line`.
fn first_own_place(answer: &str, sources: &HashMap<PathBuf, String>) -> Option<CrashPlace> {
    answer.lines().tuples().find_map(|(function, position)| {
        let (file, line) = position.rsplit_once(':')?;
        Some(CrashPlace {
            file: sources.get(&real_path(Path::new(file)))?.clone(),
            // It may go on with " (discriminator 2)".
            line: line.split(' ').next()?.parse().ok()?,
            function: function.to_owned(),
        })
    })
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_over_inlined_frames_that_are_not_the_targets() {
        let sources = HashMap::from([("/src/a b.c".into(), "/src/a b.c".to_owned())]);
        let answer = "memcpy\n/usr/include/string.h:29\nparse\n/src/a b.c:12 (discriminator 2)\n";

        let place = first_own_place(answer, &sources).unwrap();

        assert_eq!((&*place.function, place.line), ("parse", 12));
        assert_eq!(first_own_place("??\n??:?\n", &sources), None);
    }
}
