//! Building a target for AFL++, and running AFL++'s tools on it in a sandbox.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use kleetune::replay::FIXTURE_SOURCES;
use kleetune::sandbox::{libraries_of, target_environment};
use kleetune::settings::Target;

use crate::input;

const HARNESS: &str = include_str!("harness.c");

pub struct Afl {
    folder: PathBuf,
    /// The target may go by its own.
    name: OsString,
    /// That of the replays.
    environment: BTreeMap<String, String>,
}

impl Afl {
    pub fn at(target: &Target, folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: folder.to_owned(),
            name: target.binary.file_name().context("no binary")?.to_owned(),
            environment: target_environment(&target.world),
        })
    }

    /// Compiles the bitcode twice, the second time with comparison logging. Both have the date of the replays.
    pub fn build(&self, target: &Target, dictionary: &str) -> Result<()> {
        let folder = &self.folder;
        fs::write(folder.join("dictionary"), dictionary)?;
        for (name, text) in FIXTURE_SOURCES.into_iter().chain([("harness.c", HARNESS)]) {
            fs::write(folder.join(name), text)?;
        }
        for build in ["plain", "cmplog"] {
            fs::create_dir_all(folder.join(build))?;
            let mut compiler = Command::new("afl-clang-fast");
            compiler.envs((build == "cmplog").then_some(("AFL_LLVM_CMPLOG", "1")));
            compiler
                .args(["-O3", "-Wl,--wrap=main", "-o"])
                .arg(self.program(build));
            compiler
                .arg(&target.bitcode)
                .args(["harness.c", "clock.c"].map(|it| folder.join(it)));
            self.finish(compiler.args(libraries_of(&target.binary)), build)?;
        }
        Ok(())
    }

    pub fn fuzz(&self, seconds: u64, seed: u64) -> Result<()> {
        let [seeds, words, out] = ["seeds", "dictionary", "afl"].map(|it| self.folder.join(it));
        fs::create_dir_all(&seeds)?;
        for (number, seed) in input::seeds().enumerate() {
            fs::write(seeds.join(number.to_string()), seed)?;
        }
        let mut fuzzer = self.sandboxed("afl-fuzz");
        fuzzer
            .arg("-i")
            .arg(seeds)
            .arg("-x")
            .arg(words)
            .arg("-o")
            .arg(&out);
        fuzzer.args(["-V", &seconds.to_string(), "-s", &seed.to_string()]);
        fuzzer.arg("-c").arg(self.program("cmplog"));
        self.finish(fuzzer.arg("--").arg(self.program("plain")), "fuzz")
    }

    /// The inputs that it kept, oldest first, each with when it found them. It rewrites a file when
    /// it trims it, so only the name has that time.
    pub fn queue(&self) -> Result<Vec<(Vec<u8>, SystemTime)>> {
        let start = self.folder.join("seeds/0").metadata()?.modified()?;
        let entries = self.folder.join("afl/default/queue").read_dir()?;
        let mut paths = entries
            .map(|it| Ok(it?.path()))
            .collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.is_file());
        paths.sort();
        let read = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let time = name.split(',').find_map(|it| it.strip_prefix("time:"));
            let after = Duration::from_millis(time.context("a name without a time")?.parse()?);
            Ok((fs::read(path)?, start + after))
        };
        paths.iter().map(read).collect()
    }

    /// How long its fork server takes for these inputs, without the time to start it.
    pub fn time_for(&self, inputs: &[&[u8]]) -> Result<Duration> {
        let start = self.time_to_show(inputs.get(..1).context("no input is quick enough")?)?;
        Ok(self.time_to_show(inputs)?.saturating_sub(start))
    }

    fn time_to_show(&self, inputs: &[&[u8]]) -> Result<Duration> {
        let folder = tempfile::tempdir_in(&self.folder)?;
        for (number, input) in inputs.iter().enumerate() {
            fs::write(folder.path().join(number.to_string()), input)?;
        }
        let mut tool = self.sandboxed("afl-showmap");
        tool.args(["-C", "-q", "-t", "500", "-o", "/tmp/map", "-i"])
            .arg(folder.path());
        let start = Instant::now();
        self.finish(tool.arg("--").arg(self.program("plain")), "showmap")?;
        Ok(start.elapsed())
    }

    fn program(&self, build: &str) -> PathBuf {
        self.folder.join(build).join(&self.name)
    }

    /// The target's files are in memory, as they are in kleetune's sandbox.
    fn sandboxed(&self, tool: &str) -> Command {
        let mut command = Command::new("bwrap");
        command.args(
            "--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --dir /tmp/work --chdir /tmp/work"
                .split(' '),
        );
        command.arg("--bind").args([&self.folder; 2]);
        command.args([
            "--unshare-all",
            "--cap-drop",
            "ALL",
            "--new-session",
            "--die-with-parent",
            tool,
        ]);
        let switches = [
            "AFL_NO_UI",
            "AFL_NO_AFFINITY",
            "AFL_SKIP_CPUFREQ",
            "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
        ];
        command.env_clear().envs(switches.map(|name| (name, "1")));
        command.envs(&self.environment).env("AFL_TMPDIR", "/tmp");
        command
    }

    fn finish(&self, command: &mut Command, step: &str) -> Result<()> {
        let path = self.folder.join(format!("{step}.log"));
        let log = File::create(&path)?;
        let status = command.stdout(log.try_clone()?).stderr(log).status();
        let status = status.with_context(|| format!("starting {:?}", command.get_program()))?;
        ensure!(status.success(), "{status}; see {}", path.display());
        Ok(())
    }
}
