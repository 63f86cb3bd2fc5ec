//! `sbatch`, `squeue` and `scancel`: their arguments, and what their answers mean.

use std::env;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use itertools::Itertools;
use rustix::process::getuid;
use tokio::process::Command;

use super::submission::{JobSlot, SCRIPT};
use crate::sandbox::own_executable;
use crate::settings::SlurmSettings;

/// Slurm's own time-out for a message is 10 s by default, and `sbatch` may retry for minutes.
const ANSWER_LIMIT: Duration = Duration::from_secs(45);

const BUSY: [&str; 7] = [
    "Socket timed out",
    "Unable to contact",
    "temporarily unable",
    "temporarily unavailable",
    "Zero Bytes were transmitted",
    "standby mode",
    "Transport endpoint",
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
    #[error("{program} gave no answer within {ANSWER_LIMIT:?}")]
    NoAnswer { program: String },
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
            Self::NoAnswer { .. } => SubmitRefusal::Busy,
            _ => SubmitRefusal::Wrong,
        }
    }
}

/// Why `sbatch` took no job.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum SubmitRefusal {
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
        } else if BUSY.iter().any(|text| words.contains(text)) {
            Self::Busy
        } else {
            Self::Wrong
        }
    }
}

/// A job array, or a single job, that is ready in its folder.
pub(super) struct JobBatch<'a> {
    pub folder: &'a Path,
    pub size: usize,
    /// What a job asks for, unless the settings say.
    pub time: Duration,
    pub memory_bytes: u64,
}

/// One line of `squeue`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct ListedJob {
    pub id: String,
    pub slot: JobSlot,
    pub state: String,
    pub nodes: String,
    pub reason: String,
}

/// The commands for the jobs of one name.
pub(super) struct SlurmCommands {
    pub settings: SlurmSettings,
    pub job_name: String,
}

impl SlurmCommands {
    /// Returns the id of the job or the array.
    pub async fn submit(&self, batch: &JobBatch<'_>) -> Result<String, SlurmError> {
        let kleetune = own_executable().map_err(SlurmError::OwnExecutable)?;
        let mut sbatch = command("sbatch");
        sbatch.args(self.options(batch)).arg("--chdir");
        sbatch.args([
            batch.folder,
            &batch.folder.join(SCRIPT),
            &kleetune,
            batch.folder,
        ]);
        let answer = ask(sbatch).await?;
        // A site's wrapper may print more, and a federation adds the cluster's name.
        let ids = answer.lines().filter_map(|line| line.split(';').next());
        ids.rev()
            .find(|id| id.parse::<u64>().is_ok())
            .map(str::to_owned)
            .ok_or_else(|| SlurmError::NoJobId(answer.clone()))
    }

    /// Later options overrule earlier ones, so those that tracking relies on come last.
    fn options(&self, batch: &JobBatch<'_>) -> Vec<String> {
        let settings = &self.settings;
        let time = settings.time.map_or(batch.time, |time| time.0);
        let memory = settings.memory.map_or(batch.memory_bytes, |it| it.0);
        let mut options = vec![
            "--ntasks=1".to_owned(),
            format!("--time={}", time.as_secs().div_ceil(60).max(1)),
        ];
        // Slurm refuses `--mem` beside `--mem-per-cpu`.
        if !settings.args.iter().any(|it| it.starts_with("--mem-per")) {
            options.push(format!("--mem={}M", memory.div_ceil(1 << 20)));
        }
        for (name, value) in [
            ("partition", &settings.partition),
            ("account", &settings.account),
            ("qos", &settings.qos),
        ] {
            options.extend(value.iter().map(|value| format!("--{name}={value}")));
        }
        options.extend_from_slice(&settings.args);
        options.extend([
            "--parsable".to_owned(),
            format!("--job-name={}", self.job_name),
        ]);
        // Slurm reads a `%` as a pattern in the folder's name too.
        let folder = batch.folder.to_string_lossy().replace('%', "%%");
        // Some clusters allow no arrays.
        options.extend(match batch.size {
            1 => vec![format!("--output={folder}/0.log")],
            size => vec![
                format!("--output={folder}/%a.log"),
                format!("--array=0-{}", size - 1),
            ],
        });
        options
    }

    /// Slurm lists a job for some minutes after its end, so this needs no accounting.
    pub async fn list(&self) -> Result<Vec<ListedJob>, SlurmError> {
        let mut squeue = command("squeue");
        squeue.args(["--noheader", "--all", "--array", "--states=all"]);
        squeue.arg("--format=%i|%K|%T|%N|%r|%Z").args(self.filter());
        Ok(ask(squeue)
            .await?
            .lines()
            .filter_map(ListedJob::parse)
            .collect())
    }

    /// Cancels those of the campaign's jobs that `selection` names, or with none all of them.
    pub async fn cancel(&self, selection: &[String]) -> Result<(), SlurmError> {
        let mut scancel = command("scancel");
        scancel.arg("--quiet").args(self.filter()).args(selection);
        ask(scancel).await.map(drop)
    }

    fn filter(&self) -> [String; 2] {
        [
            format!("--user={}", getuid().as_raw()),
            format!("--name={}", self.job_name),
        ]
    }
}

impl ListedJob {
    fn parse(line: &str) -> Option<Self> {
        let [id, index, state, nodes, reason, folder] = line.splitn(6, '|').collect_array()?;
        Some(Self {
            id: id.trim().to_owned(),
            slot: JobSlot {
                submission: folder.trim().rsplit('/').next()?.to_owned(),
                index: index.parse().unwrap_or(0),
            },
            state: state.to_owned(),
            nodes: nodes.to_owned(),
            reason: reason.to_owned(),
        })
    }
}

fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    // These would hide jobs from us, or make one take itself for a task of the daemon's own array.
    let is_misleading = |name: &str| {
        let prefixes = ["SQUEUE_", "SCANCEL_", "SLURM_ARRAY_", "SBATCH_WAIT"];
        prefixes.iter().any(|prefix| name.starts_with(prefix))
    };
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_misleading)) {
        command.env_remove(name);
    }
    command
        .stdin(Stdio::null())
        .process_group(0)
        .kill_on_drop(true);
    command
}

async fn ask(mut command: Command) -> Result<String, SlurmError> {
    let program = command.as_std().get_program().display().to_string();
    let output = match tokio::time::timeout(ANSWER_LIMIT, command.output()).await {
        Ok(Ok(output)) => output,
        Ok(Err(cause)) => return Err(SlurmError::NotRun { program, cause }),
        Err(_) => return Err(SlurmError::NoAnswer { program }),
    };
    let status = output.status;
    if status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(match String::from_utf8_lossy(&output.stderr).trim() {
        "" => SlurmError::FailedSilently { program, status },
        complaint => SlurmError::Complaint(complaint.lines().dedup().join("; ")),
    })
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
    fn a_job_is_known_by_its_folder_and_its_index() {
        let slot = |line| ListedJob::parse(line).map(|job| (job.slot.submission, job.slot.index));
        assert_eq!(
            slot("7_12|12|RUNNING|n1|None|/a|b c/s1"),
            Some(("s1".into(), 12))
        );
        assert_eq!(
            slot("8|N/A|PENDING||Resources|/jobs/s2"),
            Some(("s2".into(), 0))
        );
        assert_eq!(slot("CLUSTER: big"), None);
    }
}
