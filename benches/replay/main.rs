//! `kleetune measure` beside the bare gcov binary, and beside klee-replay with gcov.
//!
//! ```text
//! cargo bench --bench replay -- speed BINARY KLEE_OUT_DIR...
//! cargo bench --bench replay -- equality BINARY KLEE_OUT_DIR...
//! cargo bench --bench replay -- memory BINARY KLEE_OUT_DIR...
//! ```
//!
//! It needs bubblewrap, klee-replay and the gcov that matches the binary. Nothing here uses
//! kleetune's own readers: klee-replay makes the files, and gcov reads the counters.

mod peer;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use peer::{Branch, Peer};

const KLEETUNE: &str = env!("CARGO_BIN_EXE_kleetune");
const ROUNDS: usize = 5;
const MEMORY_TESTS: usize = 10_000;

fn main() -> Result<()> {
    if env::var_os(peer::RECORD).is_some() {
        return peer::record_arguments();
    }
    let words: Vec<OsString> = env::args_os().filter(|word| word != "--bench").collect();
    let [_, mode, binary, folders @ ..] = &words[..] else {
        println!("usage: replay speed|equality|memory BINARY KLEE_OUT_DIR...");
        return Ok(());
    };
    let binary = Path::new(binary).canonicalize()?;
    let mut tests = Vec::new();
    for folder in folders {
        for entry in Path::new(folder).canonicalize()?.read_dir()? {
            tests.push(entry?.path());
        }
    }
    tests.retain(|path| path.extension().is_some_and(|it| it == "ktest"));
    tests.sort();
    ensure!(!tests.is_empty(), "the folders hold no tests");

    match mode.to_str().unwrap_or_default() {
        "speed" => speed(&binary, &tests),
        "equality" => equality(&binary, &tests),
        "memory" => memory(&binary, &tests),
        peer::VERB => peer::serve(&binary, &tests),
        other => bail!("there is no mode {other}"),
    }
}

/// A folder of `count` tests, numbered in order, that repeats `tests` as often as it takes.
fn gather(tests: &[PathBuf], count: usize) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (number, test) in (0..count).zip(tests.iter().cycle()) {
        fs::copy(test, folder.path().join(format!("test{number:06}.ktest")))?;
    }
    Ok(folder)
}

fn measure(binary: &Path, folder: &Path, options: &[&str]) -> Command {
    let mut command = Command::new(KLEETUNE);
    command.arg("measure").args([binary, folder]).args(options);
    command
}

fn speed(binary: &Path, tests: &[PathBuf]) -> Result<()> {
    let folder = gather(tests, tests.len())?;
    let mut peer = Peer::start(binary, folder.path())?;
    // The whole command is timed: reading the notes, starting the sandbox, locating crashes.
    let time_ours = |sandbox| -> Result<f64> {
        let start = Instant::now();
        let mut command = measure(binary, folder.path(), &["--sandbox", sandbox]);
        ensure!(command.stdout(Stdio::null()).status()?.success());
        Ok(start.elapsed().as_secs_f64() / tests.len() as f64)
    };
    let mut times = [const { Vec::new() }; 4];
    for round in 0..ROUNDS {
        times[0].push(peer.time_bare()?);
        times[1].push(time_ours("bubblewrap")?);
        times[2].push(time_ours("landlock")?);
        let sample: Vec<usize> = (round..tests.len())
            .step_by(tests.len().div_ceil(8))
            .collect();
        let start = Instant::now();
        for &test in &sample {
            peer.replay_and_gcov(test)?;
        }
        times[3].push(start.elapsed().as_secs_f64() / sample.len().max(1) as f64);
    }
    let times = times.map(|mut rounds| {
        rounds.sort_by(f64::total_cmp);
        rounds[ROUNDS / 2]
    });

    println!("{} tests, median of {ROUNDS} rounds", tests.len());
    let names = [
        "bare binary",
        "kleetune, bubblewrap",
        "kleetune, Landlock",
        "klee-replay + gcov",
    ];
    for (name, time) in names.into_iter().zip(times) {
        println!(
            "{name:22}{:8.2} ms a test {:7.2} x bare {:6.1} x faster than klee-replay + gcov",
            time * 1e3,
            time / times[0],
            times[3] / time,
        );
    }
    Ok(())
}

fn equality(binary: &Path, tests: &[PathBuf]) -> Result<()> {
    #[derive(Deserialize)]
    struct Report {
        branches: Vec<Branch>,
        listed: Vec<Listed>,
    }
    #[derive(Deserialize)]
    struct Listed {
        branches: Vec<usize>,
    }
    let folder = gather(tests, tests.len())?;
    // The peer has no fixed clock, so ours must do without.
    let options = ["--json", "--each", "--env", "LD_PRELOAD="];
    let output = measure(binary, folder.path(), &options)
        .stderr(Stdio::inherit())
        .output()?;
    let report: Report = serde_json::from_slice(&output.stdout)?;
    ensure!(report.listed.len() == tests.len());

    let mut peer = Peer::start(binary, folder.path())?;
    let (mut differing, mut empty) = (0, 0);
    for (number, listed) in report.listed.iter().enumerate() {
        let theirs = peer.branches_of(number)?;
        let ours: BTreeSet<Branch> = listed
            .branches
            .iter()
            .map(|&id| report.branches[id].spelt_as_in(&theirs))
            .collect();
        empty += usize::from(theirs.is_empty());
        if ours != theirs {
            differing += 1;
            println!("{}", tests[number].display());
            for (who, one, other) in [("kleetune", &ours, &theirs), ("gcov", &theirs, &ours)] {
                let only: Vec<_> = one.difference(other).collect();
                println!("  only {who}: {}, from {:?}", only.len(), only.first());
            }
        }
    }
    println!(
        "{} tests, {empty} without counters, {differing} differ",
        tests.len()
    );
    ensure!(differing == 0);
    Ok(())
}

fn memory(binary: &Path, tests: &[PathBuf]) -> Result<()> {
    let folder = gather(tests, MEMORY_TESTS)?;
    let mut child = measure(binary, folder.path(), &[])
        .stdout(Stdio::null())
        .spawn()?;
    let mut peak = 0;
    while child.try_wait()?.is_none() {
        peak = peak.max(high_water_kib(child.id())?);
        thread::sleep(Duration::from_millis(20));
    }
    ensure!(child.wait()?.success());
    println!(
        "{MEMORY_TESTS} tests: at most {:.1} MB resident",
        peak as f64 * 1024.0 / 1e6
    );
    Ok(())
}

/// The sum of the peak resident memory of `root` and of each process below it.
fn high_water_kib(root: u32) -> Result<u64> {
    let process = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        let field = |name| -> Option<u64> {
            let line = status.lines().find_map(|line| line.strip_prefix(name))?;
            line.split_whitespace().next()?.parse().ok()
        };
        Some((field("Pid:")?, field("PPid:")?, field("VmHWM:")?))
    };
    let table = fs::read_dir("/proc").context("listing processes")?;
    let table: Vec<_> = table.flatten().filter_map(process).collect();
    let (mut pending, mut sum) = (vec![u64::from(root)], 0);
    while let Some(next) = pending.pop() {
        for &(id, parent, kib) in &table {
            sum += if id == next { kib } else { 0 };
            pending.extend((parent == next).then_some(id));
        }
    }
    Ok(sum)
}
