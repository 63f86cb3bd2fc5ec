//! `sbatch`, `squeue`, `scancel` and `scontrol`: their arguments, and what their answers mean.

use std::env;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use futures_util::future::try_join;
use itertools::Itertools;
use rustix::process::getuid;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStderr, Command};

use super::error::SlurmError;
use super::submission::{JobSlot, SCRIPT};
use crate::executor::JobWorkspace;
use crate::sandbox::own_executable;
use crate::settings::SlurmSettings;

/// Slurm's own time-out for a message is 10 s by default, and a command may send several.
const ANSWER_LIMIT: Duration = Duration::from_secs(45);

/// Makes `squeue` print one line for each job and each task of an array, in any state.
const EVERY_JOB: [&str; 4] = ["--noheader", "--all", "--array", "--states=all"];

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
        squeue.args(EVERY_JOB);
        squeue.arg("--format=%i|%K|%T|%N|%r|%Z").args(self.filter());
        Ok(ask(squeue)
            .await?
            .lines()
            .filter_map(ListedJob::parse)
            .collect())
    }

    /// The jobs of all the user's campaigns that Slurm lists, ended ones included.
    pub async fn count_jobs_of_all_campaigns(&self) -> Result<usize, SlurmError> {
        let mut squeue = command("squeue");
        squeue.args(EVERY_JOB).arg("--format=%j").arg(own_jobs());
        let names = ask(squeue).await?;
        let is_ours = |name: &&str| name.starts_with(JobWorkspace::JOB_NAME_PREFIX);
        Ok(names.lines().filter(is_ours).count())
    }

    /// The most jobs that the controller holds for all users, if it says.
    pub async fn max_job_count(&self) -> Option<usize> {
        let mut scontrol = command("scontrol");
        scontrol.args(["show", "config"]);
        ask(scontrol).await.ok()?.lines().find_map(|line| {
            let (_, value) = line.strip_prefix("MaxJobCount")?.split_once('=')?;
            value.trim().parse().ok()
        })
    }

    /// Cancels those of the campaign's jobs that `selection` names, or with none all of them.
    pub async fn cancel(&self, selection: &[String]) -> Result<(), SlurmError> {
        let mut scancel = command("scancel");
        scancel.arg("--quiet").args(self.filter()).args(selection);
        ask(scancel).await.map(drop)
    }

    fn filter(&self) -> [String; 2] {
        [own_jobs(), format!("--name={}", self.job_name)]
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

fn own_jobs() -> String {
    format!("--user={}", getuid().as_raw())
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
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .kill_on_drop(true);
    command
}

async fn ask(mut command: Command) -> Result<String, SlurmError> {
    let program = command.as_std().get_program().display().to_string();
    let not_run = |cause| SlurmError::NotRun {
        program: program.clone(),
        cause,
    };
    let mut child = command.spawn().map_err(not_run)?;
    let stderr = child.stderr.take().expect("it is piped");
    let output = async { child.wait_with_output().await.map_err(not_run) };
    let both = try_join(output, read_complaint(stderr));
    let Ok(answer) = tokio::time::timeout(ANSWER_LIMIT, both).await else {
        let limit = ANSWER_LIMIT;
        return Err(SlurmError::NoAnswer { program, limit });
    };
    let (Output { status, stdout, .. }, complaint) = answer?;
    if status.success() {
        Ok(String::from_utf8_lossy(&stdout).into_owned())
    } else if complaint.is_empty() {
        Err(SlurmError::FailedSilently { program, status })
    } else {
        Err(SlurmError::Complaint(complaint))
    }
}

/// When the controller has no room for its jobs, `sbatch` says so and offers the same jobs again
/// for two minutes. That ends the call, since fewer might fit and results go unread meanwhile.
async fn read_complaint(stderr: ChildStderr) -> Result<String, SlurmError> {
    let mut stream = BufReader::new(stderr).split(b'\n');
    let mut lines = Vec::new();
    while let Ok(Some(line)) = stream.next_segment().await {
        let line = String::from_utf8_lossy(&line).trim().to_owned();
        if let Some((cause, _)) = line.split_once(", sleeping and retrying") {
            return Err(SlurmError::JobTableFull(cause.to_owned()));
        }
        lines.push(line);
    }
    Ok(lines.iter().filter(|it| !it.is_empty()).dedup().join("; "))
}

#[cfg(test)]
mod tests {
    use super::*;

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
