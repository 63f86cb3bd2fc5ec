//! The trial process, from a spec in a folder to a result.

mod freezes;
mod interruptions;
mod needs_klee;
mod needs_targets;
mod outcomes;
mod prepared_modules;
mod toolchain;

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use kleetune::coverage::Meter;
use kleetune::generator::GeneratorSpec;
use kleetune::klee::{KleeArguments, KleeSpec};
use kleetune::model::{ReplayMode, RunEnd, RunResult, World};
use kleetune::replay::ReplaySpec;
use kleetune::run::{RunFolder, RunSpec};
use kleetune::sandbox::SandboxSpec;

use crate::support::{self, KLEETUNE, processes_naming, wait_for};

/// A limit that no test is meant to reach.
const NEVER: Duration = Duration::from_secs(3600);

const SYMBOLIC_INPUTS: &str = "--sym-arg 5 --sym-args 0 2 3 --sym-files 1 6 --sym-stdin 6";

/// A trial of the sample target, in a folder that is hidden from it as the data directory is.
struct Trial {
    klee: KleeSpec,
    replay: ReplaySpec,
    sandbox: SandboxSpec,
    folder: RunFolder,
    seed: Option<Vec<u8>>,
    home: tempfile::TempDir,
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

impl Trial {
    /// On the stand-in.
    fn with(options: &str) -> Self {
        let home = support::scratch();
        let meter = home.path().join("meter");
        let binary = support::sample_binary();
        Meter::for_binary(&binary, None)
            .unwrap()
            .save(&meter)
            .unwrap();
        Self {
            klee: KleeSpec {
                is_altered: false,
                command: vec![support::stand_in().display().to_string()],
                version: "3.2".to_owned(),
                bitcode: support::sample_bitcode(),
                arguments: KleeArguments {
                    options: words(options),
                    program: words(SYMBOLIC_INPUTS),
                    ..KleeArguments::default()
                },
                seed: None,
                time: NEVER,
                exploring: None,
                startup_limit: NEVER,
                grace: NEVER,
                memory_bytes: u64::MAX,
                shared_modules: None,
            },
            replay: ReplaySpec {
                binary,
                meter,
                mode: ReplayMode::Direct,
                klee_replay: None,
                timeout: NEVER,
                world: World::default(),
            },
            sandbox: SandboxSpec {
                protection: support::protection(),
                hidden: vec![home.path().to_owned()],
            },
            folder: RunFolder::new(home.path().join("trial 1")),
            seed: None,
            home,
        }
    }

    fn given(mut self, program: &str) -> Self {
        self.klee.arguments.program = words(program);
        self
    }

    fn klee(mut self, change: impl FnOnce(&mut KleeSpec)) -> Self {
        change(&mut self.klee);
        self
    }

    fn seeded(mut self, ktest: &[u8]) -> Self {
        self.klee.seed = Some(self.folder.seed_path());
        self.seed = Some(ktest.to_vec());
        self
    }

    fn create(&self) {
        let spec = RunSpec {
            timed: None,
            generator: GeneratorSpec::Klee(self.klee.clone()),
            replay: self.replay.clone(),
            sandbox: self.sandbox.clone(),
        };
        self.folder.create(&spec).unwrap();
        if let Some(seed) = &self.seed {
            fs::write(self.folder.seed_path(), seed).unwrap();
        }
    }

    fn spawn(&self) -> Child {
        Command::new(KLEETUNE)
            .args(self.folder.arguments())
            .spawn()
            .unwrap()
    }

    fn output(&self, name: &str) -> PathBuf {
        self.folder.path().join("klee/out").join(name)
    }

    fn wait_until_exploring(&self) {
        wait_for("KLEE to start", || {
            let info = fs::read_to_string(self.output("info")).ok()?;
            info.contains("Started").then_some(())
        });
    }

    fn wait_until_nothing_runs(&self) {
        wait_for("every process to end", || {
            (processes_naming(self.home.path()) == 0).then_some(())
        });
    }

    fn end_of(&self, mut process: Child) -> RunEnd {
        let status = wait_for("the trial to end", || process.try_wait().unwrap());
        assert!(status.success(), "{status}");
        self.wait_until_nothing_runs();
        self.folder.read_end().unwrap().unwrap()
    }

    fn end(&self) -> RunEnd {
        self.create();
        self.end_of(self.spawn())
    }

    #[track_caller]
    fn result(&self) -> RunResult {
        finished(self.end())
    }
}

#[track_caller]
fn finished(end: RunEnd) -> RunResult {
    match end {
        RunEnd::Finished(result) => *result,
        RunEnd::Interrupted { reason } => panic!("interrupted: {reason}"),
    }
}
