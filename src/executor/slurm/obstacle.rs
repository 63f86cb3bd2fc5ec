//! The reasons for which Slurm accepts a job and then never starts it.

use std::time::Duration;

use crate::settings::SlurmSettings;

/// How long a reason must last if Slurm also gives it for trouble that passes.
const PATIENCE: Duration = Duration::from_hours(1);

/// Something in a job's request that keeps it in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct QueueObstacle {
    /// What to change in the campaign file.
    pub remedy: &'static str,
    /// How long to see whether it goes away.
    pub patience: Duration,
}

impl QueueObstacle {
    /// Absent if `squeue`'s reason is one that passes, such as a limit on a user's running jobs.
    pub fn of(reason: &str, settings: &SlurmSettings) -> Option<Self> {
        let is_limit_on_one_job = ["QOSMax", "AssocMax"]
            .iter()
            .any(|owner| reason.starts_with(owner))
            && ["PerJob", "PerNode"].iter().any(|it| reason.contains(it));
        let names = |words: &[&str]| words.iter().any(|word| reason.contains(word));
        let remedy = match reason {
            "PartitionTimeLimit" => "lower `time` under [executor], or choose another `partition`",
            "MaxMemPerLimit" => "lower `memory` under [executor], or choose another `partition`",
            // Until its scheduler has looked at a job, Slurm gives this for too long a time as well.
            "PartitionConfig" => {
                "lower `time` under [executor], or change `partition`, `memory` or `args`"
            }
            "PartitionNodeLimit" | "BadConstraints" => {
                "change `partition`, `memory` or `args` under [executor]"
            }
            "InvalidAccount" | "AccountNotAllowed" => "change `account` under [executor]",
            "InvalidQOS" | "QOSNotAllowed" => "change `qos` under [executor]",
            "DependencyNeverSatisfied" => "take the dependency out of `args` under [executor]",
            _ if is_limit_on_one_job && names(&["WallDuration", "Minutes"]) => {
                "lower `time` under [executor], or choose another `qos` or `account`"
            }
            _ if is_limit_on_one_job && names(&["Mem"]) => {
                "lower `memory` under [executor], or choose another `qos` or `account`"
            }
            _ if is_limit_on_one_job || reason.starts_with("QOSMin") => {
                "change `args`, `qos` or `account` under [executor]"
            }
            _ => return None,
        };
        // Nodes that are down, or an accounting database that is, can cause these.
        let may_pass = matches!(
            reason,
            "PartitionNodeLimit" | "BadConstraints" | "InvalidAccount" | "InvalidQOS"
        );
        // A job shows one reason, which may be that of only one of its partitions.
        let has_other_partition = settings.partition.iter().any(|it| it.contains(','));
        let patience = if may_pass || has_other_partition {
            PATIENCE
        } else {
            Duration::ZERO
        };
        Some(Self { remedy, patience })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn obstacle(reason: &str, partition: &str) -> Option<QueueObstacle> {
        let settings = json!({
            "partition": partition, "args": [], "setup": [], "status_interval": 1, "result_wait": 1,
        });
        QueueObstacle::of(reason, &serde_json::from_value(settings).unwrap())
    }

    #[test]
    fn a_limit_that_one_job_exceeds_names_the_setting_at_once() {
        for (reason, setting) in [
            ("PartitionTimeLimit", "`time`"),
            ("QOSMaxWallDurationPerJobLimit", "`time`"),
            ("AssocMaxCpuMinutesPerJobLimit", "`time`"),
            ("QOSMaxMemoryPerNode", "`memory`"),
            ("AssocMaxMemPerJob", "`memory`"),
            ("QOSMinGRES", "`args`"),
            ("QOSNotAllowed", "`qos`"),
            ("AccountNotAllowed", "`account`"),
        ] {
            let QueueObstacle { remedy, patience } = obstacle(reason, "batch").expect(reason);
            assert!(remedy.contains(setting), "{reason}: {remedy}");
            assert_eq!(patience, Duration::ZERO, "{reason}");
        }
    }

    #[test]
    fn a_busy_cluster_or_a_limit_on_all_of_a_users_jobs_is_no_obstacle() {
        let reasons = "None Priority Resources BeginTime Dependency PartitionDown ReqNodeNotAvail \
                       JobHeldUser QOSMaxJobsPerUserLimit QOSMaxNodePerUserLimit AssocMaxJobsLimit \
                       QOSMaxMemoryPerUser QOSGrpCpuLimit AssocGrpMemLimit MaxMemoryPerAccount";
        for reason in reasons.split(' ') {
            assert_eq!(obstacle(reason, "batch"), None, "{reason}");
        }
    }

    #[test]
    fn a_reason_that_may_pass_gets_an_hour() {
        let patience = |reason, partition| obstacle(reason, partition).unwrap().patience.as_secs();
        assert_eq!(patience("PartitionNodeLimit", "batch"), 3600);
        assert_eq!(patience("PartitionTimeLimit", "debug,batch"), 3600);
    }
}
