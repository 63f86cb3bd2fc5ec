//! The tools and files that trials run on, checked together.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::coverage::{Meter, MeterError};
use crate::executor::JobLimits;
use crate::generator::{GeneratorSpec, RecordingSpec};
use crate::klee::{KleeArguments, KleeSpec};
use crate::model::{Proposal, ReplayMode};
use crate::replay::ReplaySpec;
use crate::run::RunSpec;
use crate::sandbox::{self, SandboxError, SandboxSpec};
use crate::settings::{Places, Playback, Settings, SettingsError};
use crate::space::Space;
use crate::store::Fingerprint;
use crate::toolchain::{BitcodeError, Klee, KleeProbeError, KleeSource, file_hash};

/// A KLEE, a target and a sandbox that work and fit each other.
pub struct Toolchain {
    pub klee: Klee,
    pub meter: Meter,
    pub fingerprint: Fingerprint,
    /// When the bitcode, the binary and KLEE were last written.
    written: Vec<(PathBuf, Option<SystemTime>)>,
}

#[derive(Debug, thiserror::Error)]
pub enum ToolchainError {
    #[error(transparent)]
    Klee(#[from] KleeProbeError),
    #[error(transparent)]
    Bitcode(#[from] BitcodeError),
    #[error(transparent)]
    Binary(#[from] MeterError),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(
        "replay = \"klee-replay\" needs klee-replay; install it, or set `klee_replay` under [engine]"
    )]
    NoKleeReplay,
    #[error(
        "{} is not the build that the campaign began with, so its branches may differ; \
         put that build back, or start a campaign with another name",
        .0.display()
    )]
    Rebuilt(PathBuf),
    #[error(
        "KLEE has changed from {old} to {new}; to go on with it, \
         give the campaign file to `run` or `submit` with --accept-new-klee"
    )]
    NewKlee { old: String, new: String },
}

impl ToolchainError {
    /// The error at the line of the campaign file that names the thing at fault.
    pub fn in_file(self, places: &Places) -> SettingsError {
        let place = match self {
            Self::Klee(_) | Self::NewKlee { .. } => &places.klee,
            Self::Bitcode(_) => &places.bitcode,
            Self::Binary(_) => &places.binary,
            Self::Sandbox(_) | Self::Unreadable { .. } | Self::NoKleeReplay | Self::Rebuilt(_) => {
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
        let klee = Klee::of(engine)?;
        let executable = klee.command().map(|command| PathBuf::from(&command[0]));
        let written = [target.bitcode.clone(), target.binary.clone()]
            .into_iter()
            .chain(executable)
            .map(|path| (path.clone(), modified(&path)))
            .collect();
        klee.check_bitcode(&target.bitcode)?;
        let meter = Meter::for_binary(&target.binary, engine.gcov.as_deref())?;
        if engine.replay == ReplayMode::KleeReplay
            && engine.klee_replay.is_none()
            && klee.replay_command().is_none()
        {
            return Err(ToolchainError::NoKleeReplay);
        }
        let fingerprint = Fingerprint {
            bitcode_hash: hash(&target.bitcode)?,
            binary_hash: hash(&target.binary)?,
            klee: klee.identity(),
            protection: sandbox::choose(engine.sandbox)?,
        };
        Ok(Self {
            klee,
            meter,
            fingerprint,
            written,
        })
    }

    /// The file that was written or removed since the check, if any was.
    pub(super) fn touched_file(&self) -> Option<&Path> {
        self.written
            .iter()
            .find(|(path, time)| modified(path) != *time)
            .map(|(path, _)| path.as_path())
    }

    /// The spec of a trial. `seed` is where its seed's file will be.
    pub fn trial_spec(
        &self,
        settings: &Settings,
        space: &Space,
        proposal: &Proposal,
        seed: Option<PathBuf>,
        meter: &Path,
        hidden: &Path,
    ) -> RunSpec {
        let Settings { target, budget, .. } = settings;
        let arguments = KleeArguments::of(space, &proposal.configuration, &target.args);
        let time = proposal.time.unwrap_or(budget.trial_time.0);
        let generator = match &self.klee.source {
            KleeSource::Installed { command, .. } => GeneratorSpec::Klee(KleeSpec {
                command: command.clone(),
                version: self.klee.build.version.clone(),
                bitcode: target.bitcode.clone(),
                arguments,
                seed,
                time,
                exploring: proposal.exploring,
                startup_limit: budget.startup_time.0,
                grace: budget.grace_time.0,
                memory_bytes: budget.memory.0,
            }),
            KleeSource::Recorded(playback) => GeneratorSpec::Recording(RecordingSpec {
                arguments,
                time: match playback {
                    Playback::Instant => Duration::ZERO,
                    Playback::RealTime => time,
                },
            }),
        };
        RunSpec {
            generator,
            replay: ReplaySpec {
                hurried: proposal.exploring.is_some(),
                ..Self::replay_spec(settings, Some(&self.klee), meter)
            },
            sandbox: SandboxSpec {
                protection: self.fingerprint.protection,
                hidden: vec![hidden.to_owned()],
            },
        }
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
    pub fn replay_spec(settings: &Settings, klee: Option<&Klee>, meter: &Path) -> ReplaySpec {
        let Settings { target, engine, .. } = settings;
        ReplaySpec {
            binary: target.binary.clone(),
            meter: meter.to_owned(),
            mode: engine.replay,
            klee_replay: engine
                .klee_replay
                .clone()
                .or_else(|| klee?.replay_command()),
            timeout: engine.replay_timeout.0,
            hurried: false,
            files: target.files.clone(),
            environment: target.env.clone(),
        }
    }
}

/// Checks that trials on `new` can be counted together with those on `old`.
pub(super) fn check_continuity(
    old: &Fingerprint,
    new: &Fingerprint,
    settings: &Settings,
) -> Result<(), ToolchainError> {
    if old.bitcode_hash != new.bitcode_hash {
        Err(ToolchainError::Rebuilt(settings.target.bitcode.clone()))
    } else if old.binary_hash != new.binary_hash {
        Err(ToolchainError::Rebuilt(settings.target.binary.clone()))
    } else if old.klee != new.klee {
        Err(ToolchainError::NewKlee {
            old: old.klee.clone(),
            new: new.klee.clone(),
        })
    } else {
        Ok(())
    }
}

fn hash(path: &Path) -> Result<String, ToolchainError> {
    file_hash(path).map_err(|cause| ToolchainError::Unreadable {
        path: path.to_owned(),
        cause,
    })
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata()
        .and_then(|metadata| metadata.modified())
        .ok()
}
