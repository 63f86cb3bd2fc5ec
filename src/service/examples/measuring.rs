//! Running new examples on the target, in the sandbox, on this machine.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::campaign::Toolchain;
use crate::interchange::examples::{ExampleError, NewExample};
use crate::model::{ExampleFacts, ExampleOutcome, KeptTest, MeasuredExample, ReplaySample};
use crate::replay::{
    CrashLocator, Replay, ReplayCounters, ReplayEnding, ReplayPurpose, ReplaySession, ReplaySpec,
};
use crate::run::measure::ASSUMPTION;
use crate::sandbox::SandboxSpec;
use crate::settings::Settings;

/// A campaign's target, ready for replays.
pub(super) struct ExampleTarget {
    spec: ReplaySpec,
    sandbox: SandboxSpec,
    scratch: TempDir,
}

impl ExampleTarget {
    pub fn new(
        settings: &Settings,
        toolchain: &Toolchain,
        data_dir: &Path,
    ) -> anyhow::Result<Self> {
        let scratch = TempDir::with_prefix("kleetune-examples-")?;
        let meter = scratch.path().join("meter");
        toolchain.meter.save(&meter)?;
        Ok(Self {
            spec: Toolchain::replay_spec(settings, Some(&toolchain.engines), &meter),
            sandbox: SandboxSpec {
                protection: toolchain.fingerprint.protection,
                hidden: vec![data_dir.to_owned()],
            },
            scratch,
        })
    }

    /// Those that ran, and why the others did not. An error means that the machine failed.
    pub fn measure(
        &self,
        examples: Vec<NewExample>,
        abandoned: &CancellationToken,
    ) -> anyhow::Result<(Vec<MeasuredExample>, Vec<ExampleError>)> {
        let Self {
            spec,
            sandbox,
            scratch,
        } = self;
        let file = scratch.path().join("example.ktest");
        let mut session =
            ReplaySession::new(spec, sandbox, ReplayPurpose::Measure, scratch.path())?;
        let mut crashes = CrashLocator::new(&spec.binary, session.meter().sources());
        let (mut measured, mut refusals) = (Vec::new(), Vec::new());
        for example in examples {
            anyhow::ensure!(!abandoned.is_cancelled(), "the daemon is shutting down");
            fs::write(&file, &example.ktest)?;
            let replay = session.replay(&file)?;
            if let ReplayEnding::NotRun(reason) = replay.ending {
                let name = example.name;
                refusals.push(ExampleError::NotRun { name, reason });
                continue;
            }
            let bug = crashes.report(&replay);
            measured.push(MeasuredExample {
                hash: example.hash,
                facts: ExampleFacts {
                    command: example.command,
                    files: example.files,
                    size: example.size,
                    outcome: outcome_of(&replay),
                    replay: ReplaySample {
                        ending: replay.ending.to_string(),
                        last_line: replay.last_line,
                    },
                },
                test: KeptTest {
                    name: example.name,
                    ktest: example.ktest,
                    branches: replay.counters.into_branches(),
                    bug: bug.filter(|bug| bug.function != ASSUMPTION),
                },
            });
        }
        Ok((measured, refusals))
    }
}

fn outcome_of(replay: &Replay) -> ExampleOutcome {
    match (&replay.ending, &replay.counters) {
        (ReplayEnding::Crashed(_), _) => ExampleOutcome::Crashed,
        (ReplayEnding::Stopped(_), _) => ExampleOutcome::Stopped,
        (ReplayEnding::Exited(0), ReplayCounters::Read(_)) => ExampleOutcome::Measured,
        (_, ReplayCounters::Read(_)) => ExampleOutcome::Complained,
        _ => ExampleOutcome::NoCounters,
    }
}
