//! The task that submits a campaign's trials and follows their jobs.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use itertools::Itertools;
use tokio::sync::{mpsc, oneshot, watch};

use super::backoff::Backoff;
use super::commands::{JobBatch, SlurmCommands};
use super::error::{SlurmError, SubmitRefusal};
use super::fate::{JobState, JobVerdict};
use super::job_table::JobTable;
use super::submission::{JobSlot, Submissions};
use super::submitted::SubmittedTrial;
use crate::executor::{AttemptEnd, ClusterJob, ClusterJobs, Halt, JobWorkspace};
use crate::run::RunFolder;
use crate::settings::SlurmSettings;

/// Results are found in the trials' folders, which costs the controller nothing.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
/// The trials that gather meanwhile make one array.
const SUBMIT_INTERVAL: Duration = Duration::from_secs(5);
/// Slurm's default `MaxArraySize` allows one more.
const LARGEST_ARRAY: usize = 1000;

pub(super) enum TrackerMessage {
    Run(UnsubmittedTrial),
    Adopt(JobSlot, SubmittedTrial),
    WithdrawQueued,
}

/// A trial that Slurm has not taken yet.
pub(super) struct UnsubmittedTrial {
    pub folder: RunFolder,
    pub time: Duration,
    pub memory_bytes: u64,
    pub reply: oneshot::Sender<JobVerdict>,
}

pub(super) struct Tracker {
    workspace: JobWorkspace,
    commands: SlurmCommands,
    submissions: Submissions,
    waiting: VecDeque<UnsubmittedTrial>,
    /// Why they were not submitted the last time.
    refusal: Option<String>,
    array_size: usize,
    job_table: JobTable,
    submitted: HashMap<JobSlot, SubmittedTrial>,
    /// The live jobs of this name that had no trial at the last query.
    strays: HashSet<String>,
    submitting: Backoff,
    querying: Backoff,
    jobs: watch::Sender<ClusterJobs>,
}

impl Tracker {
    pub fn new(
        settings: &SlurmSettings,
        workspace: JobWorkspace,
        jobs: watch::Sender<ClusterJobs>,
    ) -> Self {
        let interval = settings.status_interval.0;
        Self {
            commands: SlurmCommands {
                settings: settings.clone(),
                job_name: workspace.job_name.clone(),
            },
            submissions: Submissions::new(workspace.submissions()),
            workspace,
            waiting: VecDeque::new(),
            refusal: None,
            array_size: LARGEST_ARRAY,
            job_table: JobTable::new(interval),
            submitted: HashMap::new(),
            strays: HashSet::new(),
            submitting: Backoff::new(SUBMIT_INTERVAL.min(interval)),
            querying: Backoff::new(interval),
            jobs,
        }
    }

    /// Whoever halts it waits until `halts` is dropped.
    pub async fn run(
        mut self,
        mut inbox: mpsc::UnboundedReceiver<TrackerMessage>,
        mut halts: watch::Receiver<Option<Halt>>,
    ) {
        let pause = LOOK_INTERVAL.min(self.commands.settings.status_interval.0);
        loop {
            let round = async {
                tokio::time::sleep(pause).await;
                self.take_a_round(&mut inbox).await;
            };
            tokio::select! {
                _ = halts.changed() => break,
                () = round => {}
            }
        }
        let how = *halts.borrow();
        if how == Some(Halt::Cancel) {
            self.read(&mut inbox);
            self.cancel_all().await;
        }
    }

    /// It is safe to cancel: a trial stays in `waiting` or `submitted` across every wait.
    async fn take_a_round(&mut self, inbox: &mut mpsc::UnboundedReceiver<TrackerMessage>) {
        if self.read(inbox) {
            self.withdraw_queued().await;
        }
        if !self.submitted.is_empty() && self.querying.is_due() {
            self.query().await;
        }
        if !self.waiting.is_empty() && self.submitting.is_due() {
            self.submit().await;
        }
        self.look();
    }

    /// Returns whether the queued trials are to be withdrawn.
    fn read(&mut self, inbox: &mut mpsc::UnboundedReceiver<TrackerMessage>) -> bool {
        let mut withdraws = false;
        while let Ok(message) = inbox.try_recv() {
            match message {
                TrackerMessage::Run(trial) => self.waiting.push_back(trial),
                TrackerMessage::Adopt(slot, trial) => drop(self.submitted.insert(slot, trial)),
                TrackerMessage::WithdrawQueued => withdraws = true,
            }
        }
        withdraws
    }

    async fn submit(&mut self) {
        let room = self.job_table.room(&self.commands).await;
        let size = self.waiting.len().min(self.array_size).min(room);
        if size == 0 {
            return self.note_refusal(self.job_table.to_string());
        }
        let error = match self.call_sbatch(size).await {
            Ok((submission, id)) => {
                let taken = self.waiting.drain(..size).collect_vec();
                for (index, UnsubmittedTrial { folder, reply, .. }) in taken.into_iter().enumerate()
                {
                    let id = if size == 1 {
                        id.clone()
                    } else {
                        format!("{id}_{index}")
                    };
                    let submission = submission.clone();
                    let trial = SubmittedTrial::new(folder, Some(id), reply);
                    self.submitted.insert(JobSlot { submission, index }, trial);
                }
                self.array_size = self
                    .array_size
                    .max(size + size.div_ceil(2))
                    .min(LARGEST_ARRAY);
                self.job_table.add(size);
                self.refusal = None;
                return self.submitting.succeeded();
            }
            Err(error) => error,
        };
        let words = error.to_string();
        self.submitting.failed();
        match error.refusal() {
            SubmitRefusal::Busy => {}
            SubmitRefusal::TooMany => self.array_size = size.div_ceil(2),
            SubmitRefusal::Wrong => {
                for trial in self.waiting.drain(..size) {
                    end(trial.reply, AttemptEnd::Failed(words.clone()));
                }
            }
        }
        self.note_refusal(words);
    }

    fn note_refusal(&mut self, words: String) {
        if self.refusal.as_ref() != Some(&words) {
            tracing::warn!("no jobs were submitted: {words}");
        }
        self.refusal = Some(words);
    }

    /// Returns the submission's name and Slurm's id for it.
    async fn call_sbatch(&self, size: usize) -> Result<(String, String), SlurmError> {
        let trials = self.waiting.range(..size);
        let folders = trials.clone().map(|trial| &trial.folder);
        let submission = self
            .submissions
            .create(&self.commands.settings.setup, folders)
            .map_err(SlurmError::JobFiles)?;
        let batch = JobBatch {
            folder: &self.submissions.path(&submission),
            size,
            time: trials.clone().map(|it| it.time).max().unwrap_or_default(),
            memory_bytes: trials.map(|it| it.memory_bytes).max().unwrap_or_default(),
        };
        match self.commands.submit(&batch).await {
            Ok(id) => Ok((submission, id)),
            Err(error) => {
                // After a time-out Slurm may have taken the jobs all the same.
                self.submissions.remove(&submission);
                Err(error)
            }
        }
    }

    async fn query(&mut self) {
        let mut listed: HashMap<_, _> = match self.commands.list().await {
            Ok(jobs) => jobs.into_iter().map(|it| (it.slot.clone(), it)).collect(),
            Err(error) => {
                tracing::warn!("cannot list the jobs: {error}");
                return self.querying.failed();
            }
        };
        self.querying.succeeded();
        for (slot, trial) in &mut self.submitted {
            trial.hear(listed.remove(slot), &self.commands.settings);
        }
        // A job that has just written its result is still listed once.
        let strays = listed
            .into_values()
            .filter(|job| JobState::named(&job.state).is_live());
        let strays: HashSet<_> = strays.map(|job| job.id).collect();
        let stubborn = strays.intersection(&self.strays).cloned().collect_vec();
        self.strays = strays;
        if !stubborn.is_empty() {
            self.cancel(&stubborn).await;
        }
    }

    /// Ends the trials that can be judged, and publishes where the others stand.
    fn look(&mut self) {
        let patience = self.commands.settings.result_wait.0;
        let verdicts = self
            .submitted
            .iter_mut()
            .filter_map(|(slot, trial)| {
                let verdict = trial.look(patience, || self.submissions.log(slot))?;
                Some((slot.clone(), verdict))
            })
            .collect_vec();
        let ended = verdicts
            .into_iter()
            .filter_map(|(slot, verdict)| Some((self.submitted.remove_entry(&slot)?, verdict)))
            .collect_vec();
        self.publish();
        let in_use: HashSet<_> = self.submitted.keys().map(|it| &it.submission).collect();
        for ((slot, trial), verdict) in ended {
            match in_use.contains(&slot.submission) {
                true => self.submissions.release(&slot),
                false => self.submissions.remove(&slot.submission),
            }
            let _ = trial.reply.send(verdict);
        }
    }

    fn publish(&self) {
        let unsubmitted = ClusterJob {
            reason: self.refusal.clone(),
            ..ClusterJob::default()
        };
        let waiting = self.waiting.iter().map(|it| (&it.folder, &unsubmitted));
        let submitted = self.submitted.values().map(|it| (&it.folder, &it.job));
        let jobs: ClusterJobs = waiting
            .chain(submitted)
            .map(|(folder, job)| (folder.clone(), job.clone()))
            .collect();
        self.jobs
            .send_if_modified(|known| std::mem::replace(known, jobs) != *known);
    }

    async fn withdraw_queued(&mut self) {
        self.cancel(&["--state=PENDING".to_owned()]).await;
        self.look();
        for (slot, trial) in self.submitted.extract_if(|_, it| it.job.node.is_none()) {
            self.submissions.release(&slot);
            end(trial.reply, AttemptEnd::Cancelled);
        }
        for trial in self.waiting.drain(..) {
            end(trial.reply, AttemptEnd::Cancelled);
        }
    }

    async fn cancel_all(mut self) {
        if self.workspace.may_have_jobs() {
            self.cancel(&[]).await;
            // A busy controller is slow to answer, and trials go on finishing meanwhile.
            self.look();
            self.submissions.remove_all();
        }
        let waiting = self.waiting.into_iter().map(|trial| trial.reply);
        for reply in waiting.chain(self.submitted.into_values().map(|trial| trial.reply)) {
            end(reply, AttemptEnd::Cancelled);
        }
    }

    async fn cancel(&self, selection: &[String]) {
        if let Err(error) = self.commands.cancel(selection).await {
            let name = &self.commands.job_name;
            tracing::warn!("cannot cancel the jobs named {name}, which will end unheeded: {error}");
        }
    }
}

fn end(reply: oneshot::Sender<JobVerdict>, ending: AttemptEnd) {
    // A campaign that has stopped listening needs no answer.
    let _ = reply.send(JobVerdict::Ended(ending));
}
