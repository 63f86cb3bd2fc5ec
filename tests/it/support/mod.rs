//! What the tests share: a stand-in for KLEE, a sample target, and a way to wait.
//!
//! The top of `stand_in.c` lists what the stand-in can be told to do.

mod project;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use kleetune::model::Protection;
pub use project::{Daemon, Project};
use serde_json::Value;

pub const KLEETUNE: &str = env!("CARGO_BIN_EXE_kleetune");

const SAMPLE_SOURCE: &str = include_str!("sample.c");
const STAND_IN_SOURCE: &str = include_str!("stand_in.c");

/// Long enough for a loaded machine, so that only a real hang reaches it.
const PATIENCE: Duration = Duration::from_secs(180);

/// The stand-in for KLEE 3.2.
pub fn stand_in() -> PathBuf {
    BUILD.join("klee")
}

/// The sample target, built with `--coverage`.
pub fn sample_binary() -> PathBuf {
    BUILD.join("sample")
}

pub fn sample_source() -> PathBuf {
    BUILD.join("sample.c")
}

/// A file that passes for the sample's bitcode with every KLEE but a real one.
pub fn sample_bitcode() -> PathBuf {
    BUILD.join("sample.bc")
}

/// The line of `sample.c` that crashes on the argument `-!`.
pub fn sample_crash_line() -> u32 {
    let mut lines = (1..).zip(SAMPLE_SOURCE.lines());
    lines
        .find(|(_, text)| text.contains("*nowhere = 1"))
        .unwrap()
        .0
}

/// The best protection that this machine offers, which may be none.
pub fn protection() -> Protection {
    static BEST: LazyLock<Protection> = LazyLock::new(|| {
        // `measure` picks a sandbox as a campaign does, and only the executable can be a reaper.
        let tests = scratch();
        let measured = Command::new(KLEETUNE)
            .args(["measure", "--json"])
            .args([&sample_binary(), &write_stand_in_tests(tests.path())])
            .output()
            .unwrap();
        serde_json::from_slice::<Value>(&measured.stdout).map_or(Protection::None, |mut report| {
            serde_json::from_value(report["sandbox"].take()).unwrap()
        })
    });
    *BEST
}

fn write_stand_in_tests(parent: &Path) -> PathBuf {
    let folder = parent.join("out");
    let output_dir = format!("--output-dir={}", folder.display());
    succeed(
        Command::new(stand_in())
            .arg(output_dir)
            .arg(sample_bitcode()),
    );
    folder
}

/// A folder that goes when it is dropped, under the target directory and not under `/tmp`.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// Holds every stand-in that is given [`Gate::option`] in the middle of its run, until it is opened.
pub struct Gate(tempfile::TempDir);

impl Gate {
    pub fn closed() -> Self {
        Self(scratch())
    }

    pub fn option(&self) -> String {
        format!("--stand-in-wait={}", self.0.path().join("open").display())
    }

    pub fn close(&self) {
        fs::remove_file(self.0.path().join("open")).unwrap();
    }

    pub fn open(&self) {
        fs::write(self.0.path().join("open"), "").unwrap();
    }
}

/// Returns what `look` finds, as soon as it finds something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// How many processes on this machine have `path` in their command line.
pub fn processes_naming(path: &Path) -> usize {
    let path = path.to_str().unwrap();
    fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok())
        .filter(|words| String::from_utf8_lossy(words).contains(path))
        .count()
}

/// How many branches plain gcov finds taken, in all the counters under `build`.
pub fn taken_by_gcov(build: &Path) -> usize {
    let mut find = Command::new("find");
    find.args(". -name *.gcda -exec gcov -b -j -t {} +".split(' '));
    let reports = succeed(find.current_dir(build));
    let reports: Vec<Value> = serde_json::Deserializer::from_slice(&reports)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    reports
        .iter()
        .flat_map(|report| report["files"].as_array().unwrap())
        .flat_map(|file| file["lines"].as_array().unwrap())
        .flat_map(|line| line["branches"].as_array().unwrap())
        .filter(|branch| branch["count"] != 0)
        .count()
}

/// Runs a command that must succeed, and gives its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {complaint}");
    output.stdout
}

/// Built once for each version of the sources, however many test processes ask at once.
static BUILD: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut sources = DefaultHasher::new();
    (SAMPLE_SOURCE, STAND_IN_SOURCE).hash(&mut sources);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("c-{:x}", sources.finish()));
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();

    let bitcode = folder.join("sample.bc");
    if !bitcode.exists() {
        fs::write(folder.join("sample.c"), SAMPLE_SOURCE).unwrap();
        fs::write(folder.join("stand_in.c"), STAND_IN_SOURCE).unwrap();
        for arguments in [
            "stand_in.c -o klee",
            "-g -O0 --coverage -c sample.c",
            "--coverage sample.o -o sample",
        ] {
            succeed(
                Command::new("cc")
                    .args(arguments.split(' '))
                    .current_dir(&folder),
            );
        }
        let bytes = succeed(Command::new(folder.join("klee")).arg("--stand-in-bitcode=11.0.0"));
        fs::write(bitcode, bytes).unwrap();
    }
    folder
});
