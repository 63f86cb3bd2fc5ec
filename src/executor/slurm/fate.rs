//! From a job's state and what lies in its trial's folder, to how the trial ended.

use std::time::Duration;

use crate::executor::AttemptEnd;
use crate::model::{Outcome, RunEnd};

/// Why a job will do no more for its trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JobFate {
    Done,
    /// It ended, in whatever way, so long ago that Slurm no longer lists it.
    Forgotten,
    OutOfMemory,
    Displaced,
    Failed,
    /// It waits for something that will not happen.
    Blocked,
}

/// Slurm's many states of a job, as far as they are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JobState {
    Queued,
    /// Also while it is set up, and while it is cleared away.
    Running,
    /// Slurm keeps it, and it will do no more for its trial.
    Stalled(JobFate),
    Ended(JobFate),
}

impl JobState {
    pub fn named(state: &str) -> Self {
        match state {
            "PENDING" | "REQUEUED" | "REQUEUE_FED" => Self::Queued,
            // KLEE's time is wall time, so a trial that stood still has not had it.
            "SUSPENDED" | "STOPPED" => Self::Stalled(JobFate::Displaced),
            // These would wait for an operator.
            "REQUEUE_HOLD" | "SPECIAL_EXIT" => Self::Stalled(JobFate::Displaced),
            "RESV_DEL_HOLD" => Self::Stalled(JobFate::Failed),
            "COMPLETED" => Self::Ended(JobFate::Done),
            "OUT_OF_MEMORY" => Self::Ended(JobFate::OutOfMemory),
            "CANCELLED" | "PREEMPTED" | "NODE_FAIL" | "BOOT_FAIL" | "REVOKED" => {
                Self::Ended(JobFate::Displaced)
            }
            "FAILED" | "TIMEOUT" | "DEADLINE" | "LAUNCH_FAILED" | "RECONFIG_FAIL" => {
                Self::Ended(JobFate::Failed)
            }
            // A state of a later Slurm ends too, at the latest by leaving the list.
            _ => Self::Running,
        }
    }

    /// Whether the job holds a node or a place in the queue until it is cancelled.
    pub fn is_live(self) -> bool {
        !matches!(self, Self::Ended(_))
    }
}

impl JobFate {
    /// Absent for a job that waits or runs. `has_started` was known before Slurm was asked.
    pub fn of(state: &str, reason: &str, has_started: bool) -> Option<Self> {
        match JobState::named(state) {
            JobState::Stalled(fate) | JobState::Ended(fate) => Some(fate),
            JobState::Queued if has_started => Some(Self::Displaced),
            JobState::Queued if reason.replace('_', " ").ends_with("requeued held") => {
                Some(Self::Failed)
            }
            JobState::Queued if reason == "JobHoldMaxRequeue" => Some(Self::Failed),
            JobState::Queued | JobState::Running => None,
        }
    }
}

/// A job that is over.
pub(super) struct EndedJob {
    pub fate: JobFate,
    /// What Slurm and the job's log say.
    pub account: String,
    pub ran_for: Duration,
    /// Whether a result has had its time to show on a network file system.
    pub is_overdue: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum JobVerdict {
    Ended(AttemptEnd),
    /// The trial's own process went down with KLEE, whose tests are yet to be measured.
    KilledForMemory {
        after: Duration,
    },
}

/// Absent while it is too early to tell.
pub(super) fn verdict(end: Option<RunEnd>, job: Option<EndedJob>) -> Option<JobVerdict> {
    // KLEE may have been the first process that Slurm or the kernel struck.
    let (end, job) = match end {
        Some(RunEnd::Finished(result)) if !result.outcome.is_a_kill() => {
            return Some(JobVerdict::Ended(AttemptEnd::Finished(result)));
        }
        end => (end, job?),
    };
    Some(JobVerdict::Ended(match (job.fate, end) {
        // Nothing tells any more whether the kill was the configuration's fault.
        (JobFate::Displaced, _) | (JobFate::Forgotten, Some(RunEnd::Finished(_))) => {
            AttemptEnd::Displaced(job.account)
        }
        (JobFate::Blocked, _) => AttemptEnd::Blocked(job.account),
        (JobFate::Failed, _) => AttemptEnd::Failed(job.account),
        (_, None) if !job.is_overdue => return None,
        (JobFate::Done | JobFate::Forgotten, None) => {
            AttemptEnd::Failed(format!("no result appeared after {}", job.account))
        }
        (JobFate::Done | JobFate::Forgotten, Some(end)) => end.into(),
        (JobFate::OutOfMemory, Some(RunEnd::Finished(mut result))) => {
            result.outcome = Outcome::OutOfMemory;
            AttemptEnd::Finished(result)
        }
        (JobFate::OutOfMemory, _) => {
            return Some(JobVerdict::KilledForMemory { after: job.ran_for });
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::RunResult;

    /// Checks what becomes of a started trial whose job is in each of `states`.
    #[track_caller]
    fn check(states: &str, end: Option<RunEnd>, is_overdue: bool, expected: &str) {
        for state in states.split(' ') {
            let job = match state {
                "unlisted" => Some(JobFate::Forgotten),
                _ => JobFate::of(state, "None", true),
            };
            let job = job.map(|fate| EndedJob {
                fate,
                account: String::new(),
                ran_for: Duration::ZERO,
                is_overdue,
            });
            let found = match verdict(end.clone(), job) {
                None => "waits".to_owned(),
                Some(JobVerdict::Ended(AttemptEnd::Finished(result))) => result.outcome.to_string(),
                Some(other) => format!("{other:?}"),
            };
            assert!(found.contains(expected), "{state}: {found}");
        }
    }

    fn finished(outcome: Outcome) -> Option<RunEnd> {
        Some(RunEnd::Finished(Box::new(RunResult {
            machine: None,
            written_after: Default::default(),
            mutation: None,
            reach: None,
            outcome,
            command: Vec::new(),
            times: Default::default(),
            log_tail: String::new(),
            stats: None,
            measurement: Default::default(),
            klee: None,
        })))
    }

    #[test]
    fn every_state_in_the_manual_of_squeue_is_handled() {
        let alive = "CONFIGURING COMPLETING RUNNING RESIZING SIGNALING STAGE_OUT";
        let displaced = "BOOT_FAIL CANCELLED NODE_FAIL PENDING PREEMPTED REQUEUE_FED REQUEUE_HOLD \
                         REQUEUED REVOKED SPECIAL_EXIT STOPPED SUSPENDED";
        let failed = "COMPLETED DEADLINE FAILED RESV_DEL_HOLD TIMEOUT";
        check(alive, None, true, "waits");
        check(displaced, None, true, "Displaced");
        check(failed, None, true, "Failed");
        check("OUT_OF_MEMORY", None, true, "KilledForMemory");
        for states in [alive, displaced, failed, "OUT_OF_MEMORY"] {
            check(states, finished(Outcome::NoTests), false, "no tests");
        }
        assert_eq!(JobFate::of("PENDING", "Priority", false), None);
        let held = JobFate::of("PENDING", "user env retrieval failed requeued held", false);
        assert_eq!(held, Some(JobFate::Failed));
    }

    #[test]
    fn a_late_result_is_waited_for() {
        check("COMPLETED OUT_OF_MEMORY unlisted", None, false, "waits");
    }

    #[test]
    fn a_klee_that_was_killed_is_judged_by_what_became_of_its_job() {
        let killed = finished(Outcome::Crashed {
            signal: 9,
            frames: Vec::new(),
        });
        check("RUNNING", killed.clone(), true, "waits");
        check("OUT_OF_MEMORY", killed.clone(), false, "out of memory");
        check("PREEMPTED unlisted", killed.clone(), false, "Displaced");
        check("COMPLETED", killed, false, "crashed with signal 9");
    }
}
