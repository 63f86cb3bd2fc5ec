//! Finds and runs the real gcov: the fallback for unknown formats, and the cross-check.

mod report;

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::format::Compiler;
pub use report::GcovReport;

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Before GCC 12, and in llvm-cov, these complaints come with an exit status of 0.
const COMPLAINTS: [&str; 6] = [
    "mismatch",
    "corrupted",
    "overflowed",
    "not a gcov",
    "do not match",
    "Invalid .gc",
];

#[derive(Debug, thiserror::Error)]
pub enum GcovError {
    #[error("{0} is not on PATH; install it, or name it with the `gcov` setting")]
    NotFound(String),
    #[error("`{command}` failed: {cause}; check that it matches the compiler of the target")]
    Failed { command: String, cause: io::Error },
}

/// A gcov command that suits one compiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gcov {
    program: OsString,
    arguments: Vec<String>,
}

impl Gcov {
    /// The user's command, unless it is empty.
    pub fn given(command: &[String]) -> Option<Self> {
        let (program, arguments) = command.split_first()?;
        // It will run in another folder.
        let absolute = program.contains('/').then(|| std::path::absolute(program));
        Some(Self {
            program: absolute
                .and_then(Result::ok)
                .map_or_else(|| program.into(), PathBuf::into_os_string),
            arguments: arguments.to_vec(),
        })
    }

    /// Looks on `PATH` for a gcov of the compiler's major version, or for any llvm-cov.
    pub fn find(compiler: Compiler) -> Result<Self, GcovError> {
        let (program, arguments, wanted) = match compiler {
            Compiler::Clang => (
                programs_named("llvm-cov").next(),
                vec!["gcov".to_owned()],
                "llvm-cov".to_owned(),
            ),
            Compiler::Gcc { major } => (
                programs_named("gcov").find(|gcov| major_version(gcov) == Some(major)),
                Vec::new(),
                format!("the gcov of GCC {major}"),
            ),
        };
        let program = program.ok_or(GcovError::NotFound(wanted))?.into();
        Ok(Self { program, arguments })
    }

    /// The program of the `chosen` command, or else all that [`Self::find`] chooses from.
    pub fn candidates(chosen: Option<&Self>) -> Vec<PathBuf> {
        match chosen {
            Some(gcov) => which::which(&gcov.program).into_iter().collect(),
            None => programs_named("gcov")
                .chain(programs_named("llvm-cov"))
                .collect(),
        }
    }

    /// Reports on one object. gcov sees copies of the files, in a folder that no target can reach.
    pub fn report(
        &self,
        compiler: Compiler,
        notes: &[u8],
        counters: Option<&[u8]>,
    ) -> Result<GcovReport, GcovError> {
        self.run(compiler, notes, counters)
            .map_err(|cause| GcovError::Failed {
                command: self.to_string(),
                cause,
            })
    }

    fn run(
        &self,
        compiler: Compiler,
        notes: &[u8],
        counters: Option<&[u8]>,
    ) -> io::Result<GcovReport> {
        let folder = tempfile::tempdir()?;
        let file = |name| folder.path().join(name);
        fs::write(file("object.gcno"), notes)?;
        if let Some(counters) = counters {
            fs::write(file("object.gcda"), counters)?;
        }
        let has_json = matches!(compiler, Compiler::Gcc { major: 9.. });
        let format: &[&str] = if has_json {
            &["--json-format", "--stdout"]
        } else {
            &["-i"]
        };
        let child = Command::new(&self.program)
            .args(&self.arguments)
            .args(format)
            .args(["-b", "object.gcda"])
            .current_dir(&folder)
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .stdout(File::create(file("stdout"))?)
            .stderr(File::create(file("stderr"))?)
            .spawn()?;
        let status = wait_within_limit(child)?;

        let stderr = read_text(&file("stderr"))?;
        if !status.success() {
            return Err(io::Error::other(format!("{} ({status})", stderr.trim())));
        }
        let complains = |line: &&str| COMPLAINTS.iter().any(|words| line.contains(words));
        let mut about_object = stderr.lines().filter(|line| !line.contains("newer than"));
        if let Some(complaint) = about_object.find(complains) {
            return Err(io::Error::other(complaint));
        }
        if has_json {
            return Ok(GcovReport::from_json(&read_text(&file("stdout"))?)?);
        }
        let mut text = String::new();
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|ending| ending == "gcov") {
                text += &read_text(&path)?;
            }
        }
        GcovReport::from_text(&text, compiler)
    }
}

impl std::fmt::Display for Gcov {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}", self.program.display())?;
        self.arguments
            .iter()
            .try_for_each(|argument| write!(formatter, " {argument}"))
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

fn wait_within_limit(mut child: Child) -> io::Result<ExitStatus> {
    let deadline = Instant::now() + TIME_LIMIT;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep(Duration::from_millis(1));
    }
    child.kill()?;
    child.wait()?;
    Err(io::ErrorKind::TimedOut.into())
}

/// The programs on `PATH` called `tool`, perhaps after a target triple or before a version.
fn programs_named(tool: &str) -> impl Iterator<Item = PathBuf> {
    let is_tool = move |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        unversioned
            .strip_suffix(tool)
            .is_some_and(|triple| triple.is_empty() || triple.ends_with('-'))
    };
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).collect_vec();
    folders
        .into_iter()
        .filter(|folder| folder.is_absolute())
        .flat_map(move |folder| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.map(|entry| entry.path()).filter(is_tool).sorted()
        })
}

/// Reads the 8 in `gcov (GCC) 8.5.0 20210514 (Red Hat 8.5.0-4)`.
fn major_version(gcov: &Path) -> Option<u8> {
    let output = Command::new(gcov).arg("--version").output().ok()?;
    let banner = String::from_utf8_lossy(&output.stdout);
    let (_, version) = banner.split_once(") ")?;
    version.split('.').next()?.parse().ok()
}
