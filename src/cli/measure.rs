//! `kleetune measure`: the coverage of the tests in existing KLEE output folders.

mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output;
use super::scope::ScopeArgs;
use crate::coverage::{BranchId, BranchSet, Meter, MeterError, ScopeError, SourceLocation};
use crate::klee;
use crate::model::{ReplayMode, SandboxChoice, World, WorldFile};
use crate::replay::{self, ReplayError, ReplaySpec, ReplaySpecError, tests_in};
use crate::run::measure::measure_tests;
use crate::sandbox::{self, SandboxError, SandboxSpec};
use crate::settings::Span;
use report::Report;

#[derive(clap::Args)]
pub struct MeasureArgs {
    /// The target, built with --coverage
    binary: PathBuf,
    /// KLEE's output folders, or single .ktest files
    #[arg(required = true, value_name = "KLEE_OUT_DIR")]
    outputs: Vec<PathBuf>,
    /// Name a test that reaches each covered branch of this line
    #[arg(long, value_name = "FILE:LINE")]
    reach: Option<SourceLocation>,
    #[command(flatten)]
    scope: ScopeArgs,
    /// List every test with its ending and its branches
    #[arg(long)]
    each: bool,
    /// Also have gcov read each test's counters, and fail if it disagrees (slow)
    #[arg(long)]
    cross_check: bool,
    /// Who replays the tests
    #[arg(long, value_enum, default_value = "direct")]
    replay: ReplayMode,
    /// The klee-replay to use [default: the one on PATH, if any]
    #[arg(long, value_name = "PROGRAM")]
    klee_replay: Option<PathBuf>,
    /// The cap on one replay
    #[arg(long, default_value = "3s")]
    timeout: Span,
    /// The name that the target is started under [default: the binary's]
    #[arg(long, value_name = "NAME", value_parser = World::parse_name)]
    program_name: Option<String>,
    /// Copy this file or folder into each test's working folder
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<PathBuf>,
    /// Add a variable to the target's fixed environment
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = variable)]
    environment: Vec<(String, String)>,
    /// What stands between the target and this machine
    #[arg(long, value_enum, default_value = "auto")]
    sandbox: SandboxChoice,
    /// Keep the target from reading this file or folder, besides the data directory
    #[arg(long = "hide", value_name = "PATH")]
    hidden: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadInput(String),
    #[error(transparent)]
    Build(#[from] MeterError),
    #[error(transparent)]
    Scope(#[from] ScopeError),
    #[error(transparent)]
    Spec(#[from] ReplaySpecError),
    #[error("{0} (for this verb, pass --sandbox)")]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Replay(#[from] ReplayError),
    #[error("gcov and kleetune disagree on {0}; please report this as a bug in kleetune")]
    Disagreement(String),
    #[error("cannot write the result or a temporary file: {0}")]
    Io(#[from] io::Error),
}

impl Error {
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::BadInput(_) | Self::Build(_) | Self::Scope(_) | Self::Spec(_)
        )
    }
}

/// `data_dir` holds the token, so the target must not read it.
pub fn run(args: &MeasureArgs, data_dir: Option<PathBuf>, json: bool) -> Result<(), Error> {
    let scratch = tempfile::TempDir::with_prefix("kleetune-measure-")?;
    let outputs = args
        .outputs
        .iter()
        .map(|output| tests_of(output))
        .collect::<Result<Vec<_>, _>>()?;
    let scope = args.scope.scope();
    let meter = Meter::for_binary(&args.binary, None)?.within(&scope)?;
    let wanted = args.reach.as_ref().map(|line| branches_at(line, &meter));
    let wanted = wanted.transpose()?.unwrap_or_default();
    let spec = args.replay_spec(scratch.path().join("meter"))?;
    meter.save(&spec.meter).map_err(io::Error::other)?;
    let sandbox = SandboxSpec {
        protection: sandbox::choose(args.sandbox)?,
        hidden: args.hidden.iter().cloned().chain(data_dir).collect(),
    };
    if let Some(notice) = meter.notice() {
        output::notes(&[notice]);
    }

    let mut report = Report::new(meter.table(), sandbox.protection, &wanted, args.each);
    report.scope = scope.summary();
    for tests in &outputs {
        let Some(folder) = tests.first().and_then(|test| test.parent()) else {
            continue;
        };
        let reports = klee::reports::error_reports(&Path::new(".").join(folder), meter.sources());
        let observe = |test: &Path, replay: &_| {
            report.add_replay(test, replay);
            false
        };
        let measurement = measure_tests(&spec, &sandbox, tests, scratch.path(), reports, observe)?;
        report.add_measurement(folder, measurement);
    }
    if args.cross_check {
        let check = replay::cross_check(&spec, &sandbox, &outputs.concat(), scratch.path())?;
        if let Some(difference) = check.differences.first() {
            return Err(Error::Disagreement(format!(
                "{}, where only kleetune finds {} branches and only gcov {}",
                difference.test.display(),
                difference.only_kleetune.len(),
                difference.only_gcov.len(),
            )));
        }
        report.cross_checked = Some(check.compared);
    }

    let mut out = io::BufWriter::new(io::stdout().lock());
    match report.write(&mut out, json).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn tests_of(output: &Path) -> Result<Vec<PathBuf>, Error> {
    if output.is_file() && output.extension().is_some_and(|it| it == "ktest") {
        return Ok(vec![output.to_owned()]);
    }
    let tests = tests_in(output).map_err(|cause| {
        let output = output.display();
        Error::BadInput(format!(
            "cannot list the tests in {output}: {cause}; name a folder that KLEE wrote"
        ))
    })?;
    if tests.is_empty() {
        output::notes(&[format!("{} holds no .ktest file", output.display())]);
    }
    Ok(tests)
}

impl MeasureArgs {
    fn replay_spec(&self, meter: PathBuf) -> Result<ReplaySpec, Error> {
        let bad = |path: &Path, what| Error::BadInput(format!("{} {what}", path.display()));
        let file = |path: &PathBuf| WorldFile::written_as(path, path.clone());
        let world = World {
            name: self.program_name.clone(),
            variables: self.environment.iter().cloned().collect(),
            files: self.files.iter().map(file).collect(),
            ..World::default()
        };
        let mut spec = ReplaySpec::new(&self.binary, meter, world)?;
        spec.mode = self.replay;
        spec.timeout = self.timeout.0;
        if let Some(name) = &self.klee_replay {
            spec.klee_replay =
                sandbox::find_program(name).map(|path| vec![path.display().to_string()]);
        }
        let is_needed = self.klee_replay.is_some() || spec.mode == ReplayMode::KleeReplay;
        if is_needed && spec.klee_replay.is_none() {
            let name = self
                .klee_replay
                .as_deref()
                .unwrap_or("klee-replay".as_ref());
            return Err(bad(
                name,
                "is not installed; give its path with --klee-replay",
            ));
        }
        match self.hidden.iter().find(|path| !path.exists()) {
            Some(missing) => Err(bad(missing, "does not exist")),
            None => Ok(spec),
        }
    }
}

/// The file may also be given as a path from the working folder.
fn branches_at(location: &SourceLocation, meter: &Meter) -> Result<Vec<BranchId>, Error> {
    let real = Path::new(&location.file).canonicalize().ok();
    let real = real.map(|file| SourceLocation {
        file: file.to_string_lossy().into_owned(),
        line: location.line,
    });
    let spellings = || real.iter().chain([location]);
    let branches: BranchSet = spellings()
        .flat_map(|location| meter.table().on_line(location))
        .map(|(id, _)| id)
        .collect();
    if !branches.is_empty() {
        return Ok(branches.iter().collect());
    }
    let is_named = |source: &str| spellings().any(|location| location.is_in(source));
    Err(Error::BadInput(
        if meter.sources().iter().any(|source| is_named(source)) {
            format!("{location} has no branch; name a line with a condition")
        } else {
            format!("the target has no source file {}", location.file)
        },
    ))
}

pub(super) fn variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("write it like POSIXLY_CORRECT=1")
}
