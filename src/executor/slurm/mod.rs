//! Runs trials as Slurm jobs, over a shared file system.
//!
//! One task, the [`Tracker`], speaks to Slurm for a campaign. It keeps nothing that the folders of
//! its submissions and one `squeue` would not give again.

mod backoff;
mod commands;
mod error;
mod fate;
mod job_table;
mod obstacle;
mod submission;
mod submitted;
mod tracker;

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use fate::JobVerdict;
use futures_util::future::BoxFuture;
use submission::Submissions;
use submitted::SubmittedTrial;
use tokio::sync::{mpsc, oneshot, watch};
use tracker::{Tracker, TrackerMessage, UnsubmittedTrial};

use super::local::LocalExecutor;
use super::{AttemptEnd, ClusterJobs, Executor, Halt, JobLimits, JobWorkspace, RunningAttempt};
use crate::run::RunFolder;
use crate::settings::SlurmSettings;

/// Room for the trial's own process and its replays, so that KLEE meets its cap before the job does.
const MEMORY_MARGIN_BYTES: u64 = 1 << 30;
/// For the set-up lines and the replays.
const TIME_MARGIN: Duration = Duration::from_mins(10);

pub(super) struct SlurmExecutor {
    /// There are never more of them under way than trials.
    messages: mpsc::UnboundedSender<TrackerMessage>,
    halts: watch::Sender<Option<Halt>>,
    jobs: watch::Receiver<ClusterJobs>,
    submissions: Submissions,
    /// Measures what a job left that was killed whole.
    local: LocalExecutor,
}

impl SlurmExecutor {
    pub fn start(settings: &SlurmSettings, workspace: JobWorkspace) -> Self {
        let (messages, inbox) = mpsc::unbounded_channel();
        let (halts, halted) = watch::channel(None);
        let (publisher, jobs) = watch::channel(ClusterJobs::new());
        let submissions = Submissions::new(workspace.submissions());
        let tracker = Tracker::new(settings, workspace, publisher);
        tokio::spawn(tracker.run(inbox, halted));
        Self {
            messages,
            halts,
            jobs,
            submissions,
            local: LocalExecutor::default(),
        }
    }

    fn expect(&self, folder: RunFolder) -> (oneshot::Sender<JobVerdict>, RunningAttempt) {
        let (reply, verdict) = oneshot::channel();
        let local = self.local.clone();
        let running = async move {
            match verdict.await {
                Ok(JobVerdict::Ended(ending)) => ending,
                Ok(JobVerdict::KilledForMemory { after }) => match folder.mark_out_of_memory(after)
                {
                    Ok(()) => local.start(folder).await,
                    Err(error) => AttemptEnd::Failed(format!("cannot use its folder: {error}")),
                },
                // The tracker drops what it leaves for the next daemon.
                Err(_) => AttemptEnd::Detached,
            }
        };
        (reply, Box::pin(running))
    }

    fn tell(&self, message: TrackerMessage) {
        // After a halt, dropping the message ends its trials.
        let _ = self.messages.send(message);
    }
}

impl Executor for SlurmExecutor {
    fn run(&self, folder: RunFolder, limits: JobLimits) -> RunningAttempt {
        let (reply, running) = self.expect(folder.clone());
        self.tell(TrackerMessage::Run(UnsubmittedTrial {
            folder,
            time: limits.time + TIME_MARGIN,
            memory_bytes: limits.memory_bytes.saturating_add(MEMORY_MARGIN_BYTES),
            reply,
        }));
        running
    }

    fn halt(&self, how: Halt) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            self.halts.send_replace(Some(how));
            self.halts.closed().await;
            self.local.halt(how).await;
        })
    }

    fn adopt(&self, unfinished: &[RunFolder]) -> io::Result<HashMap<RunFolder, RunningAttempt>> {
        let mut adopted = HashMap::new();
        for (slot, folder) in self.submissions.slots()? {
            if unfinished.contains(&folder) && !adopted.contains_key(&folder) {
                let (reply, running) = self.expect(folder.clone());
                self.tell(TrackerMessage::Adopt(
                    slot,
                    SubmittedTrial::new(folder.clone(), None, reply),
                ));
                adopted.insert(folder, running);
            } else {
                self.submissions.release(&slot);
            }
        }
        Ok(adopted)
    }

    fn jobs(&self) -> Option<watch::Receiver<ClusterJobs>> {
        Some(self.jobs.clone())
    }

    fn withdraw_queued(&self) {
        self.tell(TrackerMessage::WithdrawQueued);
    }
}
