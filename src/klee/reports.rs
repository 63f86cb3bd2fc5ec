//! KLEE's error reports: the `testN.KIND.err` file beside a test that ended in an error.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use itertools::Itertools;

use super::output;
use super::sources::{is_runtime, own_source, source_function};
use crate::model::{BugReport, Cost, CostPlace, DeadEnd, DeadEndCause};
use crate::program::remedies::ASSUMPTION_FUNCTION;

/// The kinds that tell of a limit of KLEE, its solver or its models, or of a misuse of KLEE.
const NOT_FAULTS: [&str; 6] = ["solver", "model", "exec", "external", "user", "xxx"];

/// Those among them for code that KLEE cannot run.
pub(super) const LIMITATIONS: [&str; 4] = ["exec", "external", "model", "xxx"];
const MOST_DEAD_ENDS: usize = 5;
const SYMBOLIC_SIZE: &str = "concretized symbolic size";

/// The faults of the target that KLEE reported in `output_dir`, by the name of the test file.
///
/// `sources` are the target's own source files, by the names that a report should use.
pub fn error_reports(
    output_dir: &Path,
    sources: &[impl AsRef<str>],
) -> BTreeMap<String, BugReport> {
    reports(output_dir)
        .filter(|report| !NOT_FAULTS.contains(&report.kind.as_str()))
        // A fault in checking an assumption is the assumption's.
        .filter(|report| !report.text.contains(&format!(" in {ASSUMPTION_FUNCTION}")))
        .map(|report| (report.test.clone(), report.bug(sources)))
        .collect()
}

/// The places at which KLEE could not go on, one for each cause.
pub(super) fn dead_ends(output_dir: &Path, sources: &[impl AsRef<str>]) -> Vec<DeadEnd> {
    let reported = reports(output_dir)
        .filter(|report| LIMITATIONS.contains(&report.kind.as_str()))
        .sorted_by(|one, other| one.test.cmp(&other.test))
        .filter_map(|report| {
            let BugReport { file, line, .. } = report.bug(sources);
            let cause = report.dead_end_cause()?;
            Some(DeadEnd { cause, file, line })
        });
    let warnings = output::lines(&output_dir.join("warnings.txt"));
    reported
        .chain(warnings.filter_map(|warning| thread_start(&warning)))
        .unique_by(|dead_end| dead_end.cause.clone())
        // The thread's crash is reported for whichever call is under way by then.
        .sorted_by_key(|dead_end| !matches!(dead_end.cause, DeadEndCause::Threads { .. }))
        .take(MOST_DEAD_ENDS)
        .collect()
}

/// The states that KLEE or its solver gave up, each at the target's line that led there.
pub(super) fn incidents(
    output_dir: &Path,
    sources: &[impl AsRef<str>],
) -> impl Iterator<Item = (CostPlace, Cost)> {
    let is_incident = |kind: &str| kind == "solver" || LIMITATIONS.contains(&kind);
    reports(output_dir)
        .filter(move |report| is_incident(&report.kind))
        .map(|report| report.incident(sources))
}

/// KLEE starts a real thread, on what is no machine code. That may end the path with a report, or
/// all of KLEE with none. The warning before it gives the place of the next instruction, not the call's.
fn thread_start(warning: &str) -> Option<DeadEnd> {
    let (function, _) = warning
        .split_once("calling external: ")?
        .1
        .split_once('(')?;
    let cause = DeadEndCause::of_call(function, true);
    matches!(cause, DeadEndCause::Threads { .. }).then(|| DeadEnd {
        cause,
        file: String::new(),
        line: 0,
    })
}

/// Deletes the tests in which the POSIX runtime refused a `--sym-*` argument, and gives its reason.
///
/// Such a test never reached the target, so what its replay would cover is not KLEE's doing.
pub(super) fn discard_refusals(output_dir: &Path) -> io::Result<Option<String>> {
    let mut reason = None;
    for report in reports(output_dir) {
        if report.kind == "user" && report.text.contains("klee_init_env") {
            match fs::remove_file(output_dir.join(&report.test)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => reason = Some(report.message().to_owned()),
            }
        }
    }
    Ok(reason)
}

/// The messages of the paths that ended in a wrong call of one of KLEE's own functions. An assumption
/// that cannot hold is none.
pub(super) fn misuses(output_dir: &Path) -> impl Iterator<Item = String> {
    let messages = reports(output_dir).filter(|report| report.kind == "user");
    messages
        .map(|report| report.message().to_owned())
        .filter(|it| !it.contains("klee_assume"))
}

fn reports(output_dir: &Path) -> impl Iterator<Item = ErrorReport> {
    output::file_names(output_dir).filter_map(|name| {
        let (test, kind) = name.strip_suffix(".err")?.split_once('.')?;
        Some(ErrorReport {
            test: format!("{test}.ktest"),
            kind: kind.to_owned(),
            text: output::read_text(&output_dir.join(&name))?,
        })
    })
}

struct ErrorReport {
    test: String,
    kind: String,
    text: String,
}

impl ErrorReport {
    fn message(&self) -> &str {
        let first_line = self.text.lines().next().unwrap_or_default();
        first_line.trim_start_matches("Error: ")
    }

    fn dead_end_cause(&self) -> Option<DeadEndCause> {
        let message = self.message();
        Some(match message.split_once(": ") {
            Some(("failed external call", function)) => DeadEndCause::of_call(function, true),
            Some(("external call with symbolic argument", function)) => {
                DeadEndCause::of_call(function, false)
            }
            // KLEE reports the sizes that it leaves out, and goes on with others.
            _ if message == SYMBOLIC_SIZE => return None,
            _ => DeadEndCause::Unsupported {
                message: message.to_owned(),
            },
        })
    }

    fn incident(&self, sources: &[impl AsRef<str>]) -> (CostPlace, Cost) {
        let external = match self.dead_end_cause() {
            Some(
                DeadEndCause::Threads { function }
                | DeadEndCause::FailedCall { function }
                | DeadEndCause::RefusedCall { function },
            ) => Some(function),
            _ => None,
        };
        let cost = Cost {
            states_lost: 1,
            timeouts: (self.kind == "solver").into(),
            failed_calls: external.is_some().into(),
            concretized: (self.message() == SYMBOLIC_SIZE).into(),
            ..Cost::default()
        };
        let bug = self.bug(sources);
        let is_below =
            |frame: &ReportFrame| (frame.function, frame.line) != (&bug.function, bug.line);
        let called = self.frames().take_while(is_below).last();
        let place = CostPlace {
            callee: called.map(|frame| frame.function.to_owned()).or(external),
            file: bug.file,
            function: bug.function,
            line: bug.line,
        };
        (place, cost)
    }

    fn frames(&self) -> impl Iterator<Item = ReportFrame<'_>> {
        self.text.lines().filter_map(ReportFrame::parse)
    }

    fn bug(&self, sources: &[impl AsRef<str>]) -> BugReport {
        let frame = self
            .frames()
            .find_map(|frame| {
                let file = own_source(frame.file, sources)?;
                Some(ReportFrame { file, ..frame })
            })
            .or_else(|| self.frames().find(|frame| !is_runtime(frame.file)))
            .unwrap_or_default();
        BugReport {
            kind: self.kind.clone(),
            file: frame.file.to_owned(),
            line: frame.line,
            function: frame.function.to_owned(),
            message: self.message().to_owned(),
            reproduces: false,
        }
    }
}

#[derive(Default)]
struct ReportFrame<'a> {
    function: &'a str,
    file: &'a str,
    line: u32,
}

impl<'a> ReportFrame<'a> {
    /// Reads `\t#100070425 in name(5) at ../src/a.c:13`. KLEE 2.x puts a space after the name.
    fn parse(text: &'a str) -> Option<Self> {
        let (_, call) = text.strip_prefix("\t#")?.split_once(" in ")?;
        let (function, rest) = call.split_once('(')?;
        let (file, line) = rest.split_once(") at ")?.1.rsplit_once(':')?;
        let function = source_function(function.trim_end());
        let line = line.parse().ok()?;
        Some(Self {
            function,
            file,
            line,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IN_LIBC: &str = "\
Error: memory error: out of bound pointer
File: libc/string/strcpy.c
Line: 27
Stack:
\t#000172920 in strcpy(2203, symbolic) at libc/string/strcpy.c:27
\t#100070425 in copy_name(5) at ../../src/utils.c:1361
\t#200088115 in __klee_posix_wrapped_main(3, 2220) at ../../src/main.c:28
\t#300003927 in main(10, 2301)
Info:
\taddress: 2203
";

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        folder
    }

    fn place(report: &str, sources: &[&str]) -> String {
        let folder = folder_with(&[("test000007.ptr.err", report)]);
        let bug = &error_reports(folder.path(), sources)["test000007.ktest"];
        format!("{} {}:{} {}", bug.kind, bug.file, bug.line, bug.function)
    }

    #[test]
    fn a_bug_is_named_by_the_first_frame_in_the_targets_source() {
        let sources = ["src/main.c", "src/utils.c", "lib/strcpy.c"];
        assert_eq!(place(IN_LIBC, &sources), "ptr src/utils.c:1361 copy_name");
        assert_eq!(place(IN_LIBC, &["src/main.c"]), "ptr src/main.c:28 main");
    }

    #[test]
    fn without_a_known_source_the_first_frame_outside_the_runtime_serves() {
        assert_eq!(place(IN_LIBC, &[]), "ptr ../../src/utils.c:1361 copy_name");
    }

    #[test]
    fn frames_of_klee_2_are_read() {
        let report = "Error: x\nStack: \n\t#000000012 in f (a=1, b) at /b/obj/../src/a.c:9\n";
        assert_eq!(place(report, &["src/a.c"]), "ptr src/a.c:9 f");
    }

    #[test]
    fn a_report_cut_short_is_a_bug_at_an_unknown_place() {
        assert_eq!(place(&IN_LIBC[..120], &["src/utils.c"]), "ptr :0 ");
    }

    #[test]
    fn limits_of_klee_are_not_bugs() {
        let names = [
            "1.solver.err",
            "2.model.err",
            "3.early",
            "4.external.err",
            "5.div.err",
        ];
        let folder = folder_with(&names.map(|name| (name, IN_LIBC)));
        let tests: Vec<_> = error_reports(folder.path(), &["a.c"]).into_keys().collect();
        assert_eq!(tests, ["5.ktest"]);
    }
}
