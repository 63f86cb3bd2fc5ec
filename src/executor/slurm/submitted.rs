//! What is known of one trial that Slurm has taken.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use tokio::sync::oneshot;

use super::commands::ListedJob;
use super::fate::{EndedJob, JobFate, JobState, JobVerdict, verdict};
use super::obstacle::QueueObstacle;
use super::submission::{claim_of, revalidate};
use crate::executor::ClusterJob;
use crate::run::RunFolder;
use crate::settings::SlurmSettings;

pub(super) struct SubmittedTrial {
    pub folder: RunFolder,
    pub job: ClusterJob,
    /// When Slurm first gave the reason that it gives now.
    reason_since: Instant,
    over: Option<JobEnd>,
    pub reply: oneshot::Sender<JobVerdict>,
}

struct JobEnd {
    fate: JobFate,
    account: String,
    since: Instant,
    ran_for: Duration,
}

impl SubmittedTrial {
    pub fn new(folder: RunFolder, id: Option<String>, reply: oneshot::Sender<JobVerdict>) -> Self {
        Self {
            folder,
            job: ClusterJob {
                id,
                ..ClusterJob::default()
            },
            reason_since: Instant::now(),
            over: None,
            reply,
        }
    }

    /// Takes in what `squeue` says of the job, if anything.
    pub fn hear(&mut self, listed: Option<ListedJob>, settings: &SlurmSettings) {
        let (fate, account) = match listed {
            None => (
                Some(JobFate::Forgotten),
                "Slurm had forgotten its job".to_owned(),
            ),
            Some(job) => {
                let has_started = self.job.node.is_some();
                let mut fate = JobFate::of(&job.state, &job.reason, has_started);
                let reason = Some(job.reason).filter(|reason| reason != "None");
                let mut account = format!("job {} was {}", job.id, job.state);
                account.extend(reason.iter().map(|reason| format!(" ({reason})")));
                account.extend((!job.nodes.is_empty()).then(|| format!(" on {}", job.nodes)));
                if job.state == "TIMEOUT" {
                    account += "; raise `time` under [executor]";
                }
                self.job.id = Some(job.id);
                self.note_reason(reason.filter(|_| !has_started));
                if JobState::named(&job.state) == JobState::Queued
                    && let Some(obstacle) = self.lasting_obstacle(settings)
                {
                    fate = Some(JobFate::Blocked);
                    account += &format!(" and would never start; {}", obstacle.remedy);
                }
                (fate, account)
            }
        };
        let (since, ran_for) = match &self.over {
            Some(over) => (over.since, over.ran_for),
            None => (Instant::now(), self.running_time().unwrap_or_default()),
        };
        // Slurm forgets a job in the end, and what it last said of it stands.
        if self.over.is_none() || fate != Some(JobFate::Forgotten) {
            self.over = fate.map(|fate| JobEnd {
                fate,
                account,
                since,
                ran_for,
            });
        }
    }

    fn note_reason(&mut self, reason: Option<String>) {
        if self.job.reason != reason {
            (self.job.reason, self.reason_since) = (reason, Instant::now());
        }
    }

    fn lasting_obstacle(&self, settings: &SlurmSettings) -> Option<QueueObstacle> {
        QueueObstacle::of(self.job.reason.as_ref()?, settings)
            .filter(|obstacle| self.reason_since.elapsed() >= obstacle.patience)
    }

    fn running_time(&self) -> Option<Duration> {
        // An adopted job may be over before its folder has been looked at.
        let began = self
            .job
            .started_at
            .or_else(|| Some(claim_of(&self.folder)?.1))?;
        Timestamp::now().duration_since(began).try_into().ok()
    }

    /// `patience` is the wait for a late result.
    pub fn look(
        &mut self,
        patience: Duration,
        log: impl Fn() -> Option<String>,
    ) -> Option<JobVerdict> {
        revalidate(self.folder.path());
        if self.job.node.is_none()
            && let Some((node, time)) = claim_of(&self.folder)
        {
            (self.job.node, self.job.started_at) = (Some(node), Some(time));
            self.job.reason = None;
        }
        let aftermath = self.over.as_ref().map(|over| EndedJob {
            fate: over.fate,
            account: match (over.fate, log()) {
                (JobFate::Failed, None) if over.account.contains("FAILED") => format!(
                    "{} and wrote no log, so the node may not see {}; see `shared_dir` under [executor]",
                    over.account,
                    self.folder.path().display()
                ),
                (_, Some(log)) if !log.is_empty() => format!("{}: {log}", over.account),
                _ => over.account.clone(),
            },
            ran_for: over.ran_for,
            is_overdue: over.since.elapsed() >= patience,
        });
        // A read that fails on a network file system may work the next time.
        verdict(self.folder.read_end().ok().flatten(), aftermath)
    }
}
