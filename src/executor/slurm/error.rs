//! Why a call to Slurm failed, and whether that will pass.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

/// Parts of Slurm's messages for trouble that passes by itself.
const PASSING: &[&str] = &[
    "Socket timed out",
    "Unable to contact",
    "Communication connection failure",
    "temporarily unavailable",
    "Zero Bytes were transmitted",
    "standby mode",
    "Transport endpoint",
    "Rate limit exceeded",
    "System submissions disabled",
    "Required partition not available",
    "Required node not available",
    "Requested nodes are busy",
];

/// Why a call to Slurm came to nothing.
#[derive(Debug, thiserror::Error)]
pub(super) enum SlurmError {
    #[error("cannot write the job's files: {0}")]
    JobFiles(io::Error),
    #[error(transparent)]
    OwnExecutable(io::Error),
    #[error("cannot run {program}: {cause}; is Slurm on PATH?")]
    NotRun { program: String, cause: io::Error },
    #[error("{program} gave no answer within {limit:?}")]
    NoAnswer { program: String, limit: Duration },
    /// What `sbatch` printed before it began to retry.
    #[error("{0}")]
    JobTableFull(String),
    #[error("{program} failed ({status})")]
    FailedSilently { program: String, status: ExitStatus },
    /// What the command printed on standard error.
    #[error("{0}")]
    Complaint(String),
    #[error("sbatch named no job: {0}")]
    NoJobId(String),
}

impl SlurmError {
    pub fn refusal(&self) -> SubmitRefusal {
        match self {
            Self::Complaint(words) => SubmitRefusal::of(words),
            Self::JobTableFull(_) => SubmitRefusal::TooMany,
            Self::NoAnswer { .. } => SubmitRefusal::Busy,
            _ => SubmitRefusal::Wrong,
        }
    }
}

/// Why `sbatch` took no job.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum SubmitRefusal {
    /// It passes by itself.
    Busy,
    /// A limit on the jobs in the queue or on an array's size, which fewer may stay under.
    TooMany,
    Wrong,
}

impl SubmitRefusal {
    fn of(words: &str) -> Self {
        // One sentence serves for every limit, after a line that names it on most clusters.
        let limit = words
            .split(|it: char| !it.is_alphanumeric())
            .find(|word| *word != "QOS" && (word.starts_with("QOS") || word.starts_with("Assoc")));
        let is_on_queue = words.contains("accounting/QOS policy")
            && limit.is_none_or(|name| name.contains("Submit"));
        if is_on_queue || words.contains("Invalid job array specification") {
            Self::TooMany
        } else if PASSING.iter().any(|text| words.contains(text)) {
            Self::Busy
        } else {
            Self::Wrong
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_told_by_slurms_words() {
        let policy =
            "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
        for (words, expected) in [
            (
                &*format!("QOSMaxSubmitJobPerUserLimit; {policy}"),
                SubmitRefusal::TooMany,
            ),
            (policy, SubmitRefusal::TooMany),
            (&format!("QOSMinGRES; {policy}"), SubmitRefusal::Wrong),
            ("Invalid job array specification", SubmitRefusal::TooMany),
            (
                &format!("QOSMaxWallDurationPerJobLimit; {policy}"),
                SubmitRefusal::Wrong,
            ),
            (
                "Invalid account or account/partition combination specified",
                SubmitRefusal::Wrong,
            ),
            (
                "Socket timed out on send/recv operation",
                SubmitRefusal::Busy,
            ),
            (
                "Unable to contact slurm controller (connect failure)",
                SubmitRefusal::Busy,
            ),
        ] {
            assert_eq!(SubmitRefusal::of(words), expected, "{words}");
        }
    }

    #[test]
    fn a_refusal_that_passes_by_itself_is_waited_out() {
        for words in [
            "Required partition not available (inactive or drain)",
            "Required node not available (down, drained or reserved)",
            "System submissions disabled",
            "Rate limit exceeded, please retry momentarily",
            "Requested nodes are busy",
        ] {
            let complaint = format!("sbatch: error: Batch job submission failed: {words}");
            assert_eq!(
                SubmitRefusal::of(&complaint),
                SubmitRefusal::Busy,
                "{words}"
            );
        }
    }
}
