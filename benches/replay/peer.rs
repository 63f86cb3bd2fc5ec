//! The other arms: the bare binary, and klee-replay with gcov. The tests are hostile, so they run in
//! a second copy of this benchmark inside bubblewrap, with all their files in memory.

use std::collections::{BTreeSet, HashMap};
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const VERB: &str = "peer";
/// Set when klee-replay runs this benchmark in the target's place.
pub const RECORD: &str = "KLEETUNE_BENCH_RECORD";
const COUNTERS: &str = "/dev/shm/counters";
/// What `docs/replay.md` says the target sees.
const ENVIRONMENT: [(&str, &str); 6] = [
    ("HOME", "/nonexistent"),
    ("LC_ALL", "C"),
    ("TERM", "dumb"),
    ("TMPDIR", "."),
    ("TZ", "UTC0"),
    ("USER", "kleetune"),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Branch {
    file: PathBuf,
    line: u32,
    function: String,
    index: u32,
}

impl Branch {
    /// gcov names no function on the lines of one that a header's macro has renamed.
    pub fn spelt_as_in(&self, gcov: &BTreeSet<Self>) -> Self {
        let unnamed = Self {
            function: String::new(),
            ..self.clone()
        };
        gcov.get(&unnamed).unwrap_or(self).clone()
    }
}

#[derive(Serialize, Deserialize)]
enum Request {
    TimeBare,
    ReplayAndGcov(usize),
    BranchesOf(usize),
}

pub struct Peer {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(binary: &Path, tests: &Path) -> Result<Self> {
        let mut bwrap = Command::new("bwrap");
        bwrap.args("--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp".split(' '));
        bwrap.args("--unshare-all --new-session --die-with-parent --cap-drop ALL".split(' '));
        bwrap
            .arg("--ro-bind")
            .args([tests, tests])
            .args(["--chdir", "/tmp"]);
        bwrap
            .arg(env::current_exe()?)
            .arg(VERB)
            .args([binary, tests]);
        let mut process = bwrap.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().context("no pipe")?);
        Ok(Self { process, answers })
    }

    /// Seconds for each test, with its files made beforehand and its counters never read.
    pub fn time_bare(&mut self) -> Result<f64> {
        self.ask(&Request::TimeBare)
    }

    /// Runs both tools and leaves gcov's report unparsed, in the peer's favour.
    pub fn replay_and_gcov(&mut self, test: usize) -> Result<()> {
        self.ask::<usize>(&Request::ReplayAndGcov(test)).map(drop)
    }

    pub fn branches_of(&mut self, test: usize) -> Result<BTreeSet<Branch>> {
        self.ask(&Request::BranchesOf(test))
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        let requests = self.process.stdin.as_mut().context("no pipe")?;
        writeln!(requests, "{}", serde_json::to_string(request)?)?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

pub fn serve(binary: &Path, tests: &[PathBuf]) -> Result<()> {
    for line in io::stdin().lines() {
        let answer = match serde_json::from_str(&line?)? {
            Request::TimeBare => serde_json::to_string(&time_bare(binary, tests)?),
            Request::ReplayAndGcov(test) => {
                serde_json::to_string(&gcov(binary, &tests[test])?.len())
            }
            Request::BranchesOf(test) => {
                serde_json::to_string(&taken(&gcov(binary, &tests[test])?)?)
            }
        };
        println!("{}", answer?);
    }
    Ok(())
}

fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().envs(ENVIRONMENT).stdin(Stdio::null());
    command.envs(env::vars().filter(|(name, _)| name.ends_with("PATH")));
    command
        .env("GCOV_PREFIX", COUNTERS)
        .env("KLEE_REPLAY_TIMEOUT", "4");
    command
}

/// Notes the folder and the arguments that klee-replay has prepared.
pub fn record_arguments() -> Result<()> {
    let record = (env::current_dir()?, Vec::from_iter(env::args_os().skip(1)));
    Ok(fs::write(env::var(RECORD)?, serde_json::to_vec(&record)?)?)
}

fn time_bare(binary: &Path, tests: &[PathBuf]) -> Result<f64> {
    let mut prepared: Vec<(PathBuf, Vec<OsString>)> = Vec::new();
    for test in tests {
        let mut replay = command("klee-replay");
        replay.env(RECORD, "/tmp/record").arg("--keep-replay-dir");
        replay.arg(env::current_exe()?).arg(test).output()?;
        if let Ok(record) = fs::read("/tmp/record") {
            prepared.push(serde_json::from_slice(&record)?);
            fs::remove_file("/tmp/record")?;
        }
    }
    let start = Instant::now();
    for (folder, arguments) in &prepared {
        let (mut output, writer) = io::pipe()?;
        let stream = |name| {
            File::options()
                .read(true)
                .write(true)
                .open(folder.join(name))
        };
        let mut child = command(binary)
            .args(arguments)
            .current_dir(folder)
            .stdin(stream("fd0").map_or(Stdio::null(), Stdio::from))
            .stdout(stream("fd1").map_or(writer.try_clone()?.into(), Stdio::from))
            .stderr(writer)
            .spawn()?;
        io::copy(&mut output, &mut io::sink())?;
        child.wait()?;
    }
    Ok(start.elapsed().as_secs_f64() / prepared.len() as f64)
}

/// Replays `test`, and returns gcov's JSON for the counters that it wrote.
fn gcov(binary: &Path, test: &Path) -> Result<Vec<u8>> {
    let _ = fs::remove_dir_all(COUNTERS);
    command("klee-replay").args([binary, test]).output()?;
    let (mut pending, mut counters) = (vec![PathBuf::from(COUNTERS)], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir()?.flatten().map(|entry| entry.path()));
        } else if path.is_file() {
            let notes = path.with_extension("gcno");
            symlink(Path::new("/").join(notes.strip_prefix(COUNTERS)?), notes)?;
            counters.push(path);
        }
    }
    if counters.is_empty() {
        return Ok(Vec::new());
    }
    let options = ["--branch-probabilities", "--json-format", "--stdout"];
    let output = Command::new("gcov").args(options).args(counters).output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}

fn taken(json: &[u8]) -> Result<BTreeSet<Branch>> {
    #[derive(Deserialize)]
    struct Object {
        current_working_directory: PathBuf,
        files: Vec<Source>,
    }
    #[derive(Deserialize)]
    struct Source {
        file: PathBuf,
        lines: Vec<Line>,
    }
    #[derive(Deserialize)]
    struct Line {
        line_number: u32,
        #[serde(default)]
        function_name: String,
        branches: Vec<Arc>,
    }
    #[derive(Deserialize)]
    struct Arc {
        count: u64,
    }
    let mut taken = BTreeSet::new();
    for object in serde_json::Deserializer::from_slice(json).into_iter::<Object>() {
        let object = object?;
        for source in object.files {
            let file = object
                .current_working_directory
                .join(source.file)
                .canonicalize()?;
            let mut seen: HashMap<(u32, &str), u32> = HashMap::new();
            for line in &source.lines {
                for arc in &line.branches {
                    let index = seen
                        .entry((line.line_number, &line.function_name))
                        .or_default();
                    if arc.count > 0 {
                        taken.insert(Branch {
                            file: file.clone(),
                            line: line.line_number,
                            function: line.function_name.clone(),
                            index: *index,
                        });
                    }
                    *index += 1;
                }
            }
        }
    }
    Ok(taken)
}
