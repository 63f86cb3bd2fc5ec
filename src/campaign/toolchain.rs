//! The tools and files that trials run on, checked together.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use super::fingerprint::{self, UnreadableFile, WriteTimes};
use crate::coverage::{Meter, MeterError, ScopeError};
use crate::executor::JobLimits;
use crate::generator::{GeneratorSpec, OutsideSpec, RecordingSpec};
use crate::klee::{KleeArguments, KleeSpec, SharedModules, module};
use crate::model::ktest::KTest;
use crate::model::{Proposal, ReplayMode};
use crate::replay::ReplaySpec;
use crate::run::RunSpec;
use crate::sandbox::{self, SandboxError, SandboxSpec, WorldFilesError};
use crate::settings::{Places, Playback, Settings, SettingsError};
use crate::space::{Configuration, Space};
use crate::store::Fingerprint;
use crate::toolchain::{EngineError, Engines, KleeSource, WorkingEngine};

/// At least one KLEE, a target and a sandbox that work and fit each other.
pub struct Toolchain {
    pub engines: Engines,
    pub meter: Meter,
    pub fingerprint: Fingerprint,
    target_written: WriteTimes,
    /// By the engine's name.
    engines_written: HashMap<Option<String>, WriteTimes>,
}

#[derive(Debug, thiserror::Error)]
pub enum ToolchainError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Binary(#[from] MeterError),
    #[error(transparent)]
    Scope(#[from] ScopeError),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Unreadable(#[from] UnreadableFile),
    #[error(transparent)]
    Files(#[from] WorldFilesError),
    #[error(
        "replay = \"klee-replay\" needs klee-replay; install it, or set `klee_replay` under [engine]"
    )]
    NoKleeReplay,
}

impl ToolchainError {
    /// The error at the line of the campaign file that names the thing at fault.
    pub fn in_file(self, places: &Places) -> SettingsError {
        let place = match &self {
            Self::Engine(EngineError::Bitcode(_)) => &places.bitcode,
            Self::Engine(_) => &places.klee,
            Self::Binary(_) => &places.binary,
            Self::Scope(error) => error
                .pattern()
                .and_then(|pattern| places.patterns.get(pattern))
                .unwrap_or(&places.file),
            Self::Sandbox(_) | Self::Unreadable(_) | Self::Files(_) | Self::NoKleeReplay => {
                &places.file
            }
        };
        place.error(self)
    }
}

impl Toolchain {
    /// Blocks while it runs KLEE and reads the build.
    pub fn check(settings: &Settings) -> Result<Self, ToolchainError> {
        let Settings { target, engine, .. } = settings;
        let engines = Engines::of(settings)?;
        sandbox::check_files(&target.world)?;
        let target_written = WriteTimes::of_target(target);
        let engines_written = engines
            .working()
            .iter()
            .map(|it| (it.name.clone(), WriteTimes::of_engine(it)))
            .collect();
        let meter = Meter::for_binary(&target.binary, engine.gcov.as_deref())?;
        let meter = meter.within(&settings.coverage)?;
        if engine.replay == ReplayMode::KleeReplay
            && engine.klee_replay.is_none()
            && engines.first().klee.replay_command().is_none()
        {
            return Err(ToolchainError::NoKleeReplay);
        }
        let fingerprint = fingerprint::take(settings, &engines, sandbox::choose(engine.sandbox)?)?;
        Ok(Self {
            engines,
            meter,
            fingerprint,
            target_written,
            engines_written,
        })
    }

    /// A file of the target that has been written or removed since the check.
    pub(super) fn touched_target_file(&self) -> Option<&Path> {
        self.target_written.touched_file()
    }

    /// The same for an engine.
    pub(super) fn touched_file_of(&self, engine: &WorkingEngine) -> Option<&Path> {
        self.engines_written.get(&engine.name)?.touched_file()
    }

    /// The engine of a trial that is about to run. The planner gives no trial one that is out.
    pub fn engine_for(&self, configuration: &Configuration) -> &WorkingEngine {
        self.engines
            .running(configuration)
            .unwrap_or(self.engines.first())
    }

    /// The spec of a trial. `seed` is its seed, and where that one's file will be.
    pub fn trial_spec(
        &self,
        settings: &Settings,
        space: &Space,
        proposal: &Proposal,
        seed: Option<(&KTest, PathBuf)>,
        meter: &Path,
        hidden: &Path,
    ) -> RunSpec {
        let Settings {
            target,
            budget,
            single_run,
            ..
        } = settings;
        let (test, seed) = seed.unzip();
        let arguments = KleeArguments::seeded(space, &proposal.configuration, &target.args, test);
        let time = proposal.time.unwrap_or(budget.trial_time.0);
        let WorkingEngine { klee, bitcode, .. } = self.engine_for(&proposal.configuration);
        let generator = match (settings.outside_command(), &klee.source) {
            (Some(tool), _) => GeneratorSpec::Outside(OutsideSpec {
                tool: tool.clone(),
                bitcode: bitcode.clone(),
                args: target.args.clone(),
                time,
                preparation_limit: budget.startup_time.0,
                grace: budget.grace_time.0,
                memory_bytes: budget.memory.0,
                seed: settings.tuner.seed,
            }),
            (_, KleeSource::Installed { command, .. }) => GeneratorSpec::Klee(KleeSpec {
                command: command.clone(),
                version: klee.build.version.clone(),
                bitcode: bitcode.clone(),
                is_altered: false,
                arguments,
                seed,
                time,
                exploring: proposal.exploring,
                startup_limit: budget.startup_time.0,
                grace: budget.grace_time.0,
                memory_bytes: budget.memory.0,
                shared_modules: None,
            }),
            (_, KleeSource::Recorded(playback)) => GeneratorSpec::Recording(RecordingSpec {
                arguments,
                time: match playback {
                    Playback::Instant => Duration::ZERO,
                    Playback::RealTime => time,
                },
            }),
        };
        RunSpec {
            timed: single_run.is_some().then_some(time),
            ..self.run_spec(generator, settings, meter, hidden)
        }
    }

    /// The spec of a run of any kind. `hidden` is the data directory.
    pub fn run_spec(
        &self,
        generator: GeneratorSpec,
        settings: &Settings,
        meter: &Path,
        hidden: &Path,
    ) -> RunSpec {
        RunSpec {
            generator,
            replay: Self::replay_spec(settings, Some(&self.engines), meter),
            sandbox: SandboxSpec {
                protection: self.fingerprint.protection,
                hidden: vec![hidden.to_owned()],
            },
            timed: None,
        }
    }

    /// Where the engine keeps its prepared modules in `folder`, if it can write them.
    pub(super) fn shared_modules(engine: &WorkingEngine, folder: PathBuf) -> Option<SharedModules> {
        // Forks behind wrappers may all say the same of themselves.
        let klee = engine
            .name
            .iter()
            .cloned()
            .chain([engine.klee.identity()])
            .join(": ");
        module::can_be_prepared_by(&engine.klee.options).then_some(SharedModules { folder, klee })
    }

    /// What an executor has to allow a run.
    pub fn job_limits(spec: &RunSpec) -> JobLimits {
        let generator = spec.generator.generator();
        JobLimits {
            time: generator.time_limit(),
            memory_bytes: generator.memory_limit(),
        }
    }

    /// How the campaign's tests are replayed, which needs no KLEE. `meter` is the saved [`Meter`].
    pub fn replay_spec(settings: &Settings, engines: Option<&Engines>, meter: &Path) -> ReplaySpec {
        let Settings { target, engine, .. } = settings;
        ReplaySpec {
            binary: target.binary.clone(),
            meter: meter.to_owned(),
            mode: engine.replay,
            klee_replay: engine
                .klee_replay
                .clone()
                .or_else(|| engines?.first().klee.replay_command()),
            timeout: engine.replay_timeout.0,
            world: target.world.clone(),
        }
    }
}
