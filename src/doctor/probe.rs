//! One trial of a campaign file, where its trials will run, that is not stored.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use tokio::sync::watch;

use super::checked::CheckedCampaign;
use crate::campaign::{RemediedCopies, Toolchain};
use crate::executor::{AttemptEnd, ClusterJobs, Halt, JobWorkspace, executor};
use crate::model::{Proposal, RunResult};
use crate::run::{RunFolder, RunSpec};
use crate::settings::{ExecutorSettings, Settings, Span};
use crate::space::Configuration;

/// Someone is waiting for this one job.
const STATUS_INTERVAL: Span = Span(Duration::from_secs(3));

pub struct ProbeTrial {
    /// How long it explores from its first fork on, if not for all of the trial time.
    pub exploring: Option<Duration>,
    /// How long it may wait in a cluster's queue.
    pub patience: Duration,
}

pub struct Probed {
    pub spec: RunSpec,
    pub result: RunResult,
    pub node: Option<String>,
    /// Has KLEE's output for as long as `scratch` lives.
    pub folder: RunFolder,
    pub scratch: TempDir,
}

#[derive(Debug, thiserror::Error)]
pub enum ProbeTrialError {
    #[error("the probe job was still waiting after {0} ({1})")]
    Queued(Span, String),
    #[error("{0:#}")]
    Failed(#[from] anyhow::Error),
}

impl ProbeTrial {
    pub async fn run_defaults(
        &self,
        checked: &CheckedCampaign,
        data_dir: &Path,
    ) -> Result<Probed, ProbeTrialError> {
        self.run(checked.file.space.space.baseline(), checked, data_dir)
            .await
    }

    pub async fn run(
        &self,
        configuration: Configuration,
        checked: &CheckedCampaign,
        data_dir: &Path,
    ) -> Result<Probed, ProbeTrialError> {
        let executor = checked.file.settings.executor.clone();
        self.run_on(executor, configuration, checked, data_dir)
            .await
    }

    pub(super) async fn run_on(
        &self,
        mut settings: ExecutorSettings,
        configuration: Configuration,
        checked: &CheckedCampaign,
        data_dir: &Path,
    ) -> Result<Probed, ProbeTrialError> {
        let (scratch, folder, spec) = self.prepare(configuration, checked, data_dir)?;
        if let ExecutorSettings::Slurm(slurm) = &mut settings {
            slurm.status_interval = slurm.status_interval.min(STATUS_INTERVAL);
        }
        let workspace = JobWorkspace {
            folder: scratch.path().to_owned(),
            job_name: scratch
                .path()
                .file_name()
                .unwrap_or_default()
                .display()
                .to_string(),
        };
        let executor = executor(&settings, workspace);
        let mut node = None;
        let ending = tokio::select! {
            ending = executor.run(folder.clone(), Toolchain::job_limits(&spec)) => Ok(ending),
            reason = self.overdue(executor.jobs(), &mut node) => Err(reason),
        };
        executor.halt(Halt::Cancel).await;
        let reason = match ending.map_err(|it| ProbeTrialError::Queued(Span(self.patience), it))? {
            AttemptEnd::Finished(result) => {
                return Ok(Probed {
                    spec,
                    result: *result,
                    node,
                    folder,
                    scratch,
                });
            }
            AttemptEnd::Failed(reason)
            | AttemptEnd::Blocked(reason)
            | AttemptEnd::Displaced(reason) => reason,
            AttemptEnd::Cancelled | AttemptEnd::Detached => "it was cancelled".to_owned(),
        };
        Err(anyhow::anyhow!(reason).into())
    }

    fn prepare(
        &self,
        configuration: Configuration,
        CheckedCampaign { file, toolchain }: &CheckedCampaign,
        data_dir: &Path,
    ) -> anyhow::Result<(TempDir, RunFolder, RunSpec)> {
        // A probe is KLEE's, since an outside command would take all its time.
        let settings = Settings {
            single_run: None,
            ..file.settings.clone()
        };
        let slurm = settings.executor.slurm();
        let parent = slurm
            .and_then(|it| it.shared_dir.as_deref())
            .unwrap_or(data_dir);
        let scratch = TempDir::with_prefix_in("kleetune-probe-", parent)?;
        let meter = scratch.path().join("meter");
        toolchain.meter.save(&meter)?;
        let space = &file.space.space;
        let trial_time = file.settings.budget.trial_time.0;
        let proposal = Proposal {
            exploring: self.exploring.map(|time| time.min(trial_time)),
            ..configuration.into()
        };
        let mut spec = toolchain.trial_spec(&settings, space, &proposal, None, &meter, data_dir);
        let remedies = space.remedies_of(&proposal.configuration);
        RemediedCopies::within(scratch.path()).apply(
            &mut spec,
            &remedies,
            toolchain.engine_for(&proposal.configuration),
            &[],
        )?;
        let folder = RunFolder::new(scratch.path().join("trial"));
        folder.create(&spec)?;
        Ok((scratch, folder, spec))
    }

    /// Ends with Slurm's reason if the job is not started in time, and else notes its node.
    async fn overdue(
        &self,
        jobs: Option<watch::Receiver<ClusterJobs>>,
        node: &mut Option<String>,
    ) -> String {
        if let Some(mut jobs) = jobs {
            let start = async {
                let started = jobs.wait_for(|jobs| jobs.values().any(|job| job.node.is_some()));
                started
                    .await
                    .ok()?
                    .values()
                    .find_map(|job| job.node.clone())
            };
            match tokio::time::timeout(self.patience, start).await {
                Ok(started_on) => *node = started_on,
                Err(_) => {
                    let reason = jobs.borrow().values().find_map(|job| job.reason.clone());
                    return reason.unwrap_or_else(|| "Slurm gives no reason".to_owned());
                }
            }
        }
        std::future::pending().await
    }
}
