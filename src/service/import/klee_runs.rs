//! Measures the tests in KLEE's output folders, so that each folder becomes a trial.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use utoipa::ToSchema;

use crate::campaign::Claim;
use crate::coverage::{CoverageScope, Meter};
use crate::interchange::{Archive, Imported, KleeRuns};
use crate::klee::reports::error_reports;
use crate::model::{
    FinishedTrial, IterationNumber, KeptTest, Measurement, ReplayedTarget, SandboxChoice, TrialId,
    World, WorldFile,
};
use crate::replay::ReplaySpec;
use crate::run::measure::measure;
use crate::sandbox::{self, SandboxSpec};
use crate::service::{Result, Service, ServiceError};
use crate::settings::WorldOptions;
use crate::space::{ENV_FILE, RUN_IN_DIR, Space};
use crate::threads::unblock;

/// Runs of KLEE, and how to replay their tests.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KleeOutputs {
    /// KLEE's output folders, or folders that hold them, as SymTuner's does.
    #[schema(value_type = Vec<String>)]
    pub folders: Vec<PathBuf>,
    /// The target, built with `--coverage`.
    #[schema(value_type = String)]
    pub binary: PathBuf,
    /// The name that the target is started under, if not the binary's.
    #[serde(default)]
    pub program_name: Option<String>,
    /// Where relative paths start: those of `files`, and those in KLEE's commands that lead nowhere
    /// from around the output folders.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub directory: Option<PathBuf>,
    /// Files and folders that the target finds in its working folder.
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    pub files: Vec<PathBuf>,
    /// Variables added to the target's environment.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// The source files whose branches count.
    #[serde(default)]
    pub scope: CoverageScope,
    /// `auto`, `bubblewrap`, `landlock` or `none`.
    #[serde(default)]
    #[schema(value_type = String)]
    pub sandbox: SandboxChoice,
}

impl KleeOutputs {
    fn world(&self) -> Result<World> {
        let directory = self.directory.clone().unwrap_or_default();
        let file = |path: &PathBuf| WorldFile::written_as(path, directory.join(path));
        let name = self.program_name.as_deref().map(World::parse_name);
        Ok(World {
            name: name.transpose().map_err(ServiceError::ProgramName)?,
            variables: self.env.clone(),
            files: self.files.iter().map(file).collect(),
            ..World::default()
        })
    }
}

/// Adds what the runs' own options say of the world. One that cannot be used leaves the space, and
/// gets a notice.
fn add_world_options(world: &mut World, space: &mut Space, data_dir: &Path) -> Vec<String> {
    let mut notices = Vec::new();
    for option in [ENV_FILE, RUN_IN_DIR] {
        let mut alone = space.clone();
        alone.fixed.retain(|name, _| name == option);
        let mut extend = || {
            if space.parameter(option).is_some() {
                anyhow::bail!("it differs between the runs");
            }
            let mut extended = world.clone();
            WorldOptions::take_from(&mut alone).add_to(&mut extended)?;
            if extended.files != world.files {
                sandbox::check_files_apart(&extended, data_dir)?;
                sandbox::check_files(&extended)?;
            }
            Ok(extended)
        };
        match extend() {
            Ok(extended) => *world = extended,
            Err(error) => {
                space.fixed.remove(option);
                notices.push(format!(
                    "the tests were replayed without KLEE's --{option}: {error}"
                ));
            }
        }
    }
    notices
}

/// A target that is ready to replay tests.
struct ImportedTarget {
    meter: Meter,
    replay: ReplaySpec,
    sandbox: SandboxSpec,
    scratch: TempDir,
}

/// The tests that came with an import.
#[derive(Default)]
pub(super) struct ImportedTests {
    /// The kept tests of each trial, or nothing.
    pub by_trial: Vec<Vec<KeptTest>>,
    pub target: Option<ReplayedTarget>,
}

impl Service {
    /// The runs as an archive, and each trial's kept tests.
    pub(super) async fn measure_runs(
        &self,
        outputs: KleeOutputs,
    ) -> Result<(Imported, ImportedTests)> {
        if outputs.folders.is_empty() {
            return Err(ServiceError::NoOutputFolders);
        }
        let folders = outputs.folders.clone();
        let directory = outputs.directory.clone();
        let scope = outputs.scope.clone();
        let KleeRuns {
            mut space,
            runs,
            mut notices,
        } = unblock(move || KleeRuns::read(&folders, directory.as_deref())).await?;
        let mut world = outputs.world()?;
        notices.extend(add_world_options(
            &mut world,
            &mut space,
            &self.host.data_dir,
        ));
        let hidden = self.host.data_dir.clone();
        let replayer =
            Arc::new(unblock(move || ImportedTarget::new(outputs, world, hidden)).await?);
        notices.extend(replayer.meter.notice());

        let (mut trials, mut tests) = (Vec::new(), Vec::new());
        let (mut replayed, mut uncounted) = (0, 0);
        for (id, run) in (1..).map(TrialId).zip(runs) {
            // Replays beside a full set of trials would slow those, and so change their results.
            let _worker = match &self.host.workers {
                Some(workers) => Some(workers.take(Claim::default()).await),
                None => None,
            };
            let replayer = Arc::clone(&replayer);
            let Measurement {
                coverage,
                replays,
                kept,
                ..
            } = unblock(move || replayer.measure(&run.folder)).await?;
            replayed += replays.tests;
            uncounted +=
                replays.crashed + replays.timed_out + replays.no_counters + replays.unreadable;
            tests.push(kept);
            trials.push(FinishedTrial {
                id,
                iteration: IterationNumber(1),
                baseline: false,
                configuration: run.configuration,
                outcome: run.outcome,
                coverage: coverage.len(),
                branches: Some(coverage),
                stated_acc: None,
                inherited: Default::default(),
                time: None,
                seed: None,
                finished_after: run.finished_after,
                seconds: run.seconds,
                exploring: None,
                times: None,
                solver: None,
            });
        }
        if uncounted > 0 {
            notices.push(format!(
                "{uncounted} of the {replayed} tests crashed, timed out or left no counters; \
                 `kleetune measure --each` says which"
            ));
        }
        let archive = Archive {
            contributions: Default::default(),
            space,
            earlier_spaces: Vec::new(),
            draft: Vec::new(),
            trials,
            branches: replayer.meter.table().clone(),
            scope,
            seed: Archive::DEFAULT_SEED,
        };
        let tests = ImportedTests {
            by_trial: tests,
            target: Some(ReplayedTarget {
                binary: replayer.replay.binary.clone(),
                world: replayer.replay.world.clone(),
                timeout: replayer.replay.timeout,
            }),
        };
        Ok((Imported { archive, notices }, tests))
    }
}

impl ImportedTarget {
    fn new(outputs: KleeOutputs, world: World, hidden: PathBuf) -> Result<Self> {
        let meter = Meter::for_binary(&outputs.binary, None).map_err(ServiceError::Binary)?;
        let meter = meter.within(&outputs.scope).map_err(ServiceError::Scope)?;
        let scratch = TempDir::with_prefix("kleetune-import-").map_err(failed)?;
        let saved_meter = scratch.path().join("meter");
        let replay =
            ReplaySpec::new(&outputs.binary, saved_meter, world).map_err(ServiceError::Target)?;
        meter.save(&replay.meter).map_err(failed)?;
        let sandbox = SandboxSpec {
            protection: sandbox::choose(outputs.sandbox).map_err(failed)?,
            hidden: vec![hidden],
        };
        Ok(Self {
            meter,
            replay,
            sandbox,
            scratch,
        })
    }

    fn measure(&self, folder: &Path) -> Result<Measurement> {
        let reports = error_reports(folder, self.meter.sources());
        measure(
            &self.replay,
            &self.sandbox,
            folder,
            self.scratch.path(),
            reports,
            &[],
        )
        .map_err(failed)
    }
}

fn failed(cause: impl Into<anyhow::Error>) -> ServiceError {
    ServiceError::Measuring(cause.into())
}
