//! What a small real cluster cannot be made to do, with scripts in place of Slurm's commands.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use super::column;
use crate::support::{Project, wait_for};

/// Notes each job in `jobs`, as a line of `squeue` and as the command that runs it.
const SBATCH: &str = r#"
    last=0
    for word; do case $word in --array=0-*) last=${word#*0-};; esac; done
    echo $((last + 1)) >> sizes
    if [ -e room ] && [ $last -ge $(cat room) ]; then
        echo 'sbatch: error: Slurm job queue full, sleeping and retrying' >&2
        exec sleep 120
    fi
    if [ -s refusals ]; then head -n 1 refusals >&2; sed -i 1d refusals; exit 1; fi
    while [ "$1" != --chdir ]; do shift; done
    for index in $(seq 0 $last); do
        echo "$$_$index|$index|STATE|n1|REASON|$2" >> jobs
        echo "SLURM_ARRAY_TASK_ID=$index SLURMD_NODENAME=n1 bash $3 $4 $5" >> commands
    done
    if [ -e eager ]; then sh commands; rm commands; fi
    echo $$"#;
const SQUEUE: &str = r#"
    case "$*" in *--format=%j*) echo someone-elses; touch jobs; exec sed 's/.*/kleetune-any/' jobs;; esac
    echo >> queries
    sed "s/STATE/$(cat state)/; s/REASON/$(cat reason)/" jobs"#;

/// With the campaign submitted, and its probe job forgotten.
fn project(trials: u32) -> Project {
    let project = Project::with_campaign(&format!(
        "[budget]\ntrials_per_iteration = {trials}\niterations = 1\n\
         [executor]\nkind = 'slurm'\nstatus_interval = '20ms'\n"
    ));
    for (name, script) in [
        ("sbatch", SBATCH),
        ("squeue", SQUEUE),
        ("scancel", ""),
        ("scontrol", "cat config"),
    ] {
        project.write(name, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    project.write("state", "RUNNING");
    project.write("reason", "None");
    project.write("config", "MaxJobCount             = 10000\n");
    project.write("eager", "");
    assert!(
        command(&project, "submit c.toml")
            .output()
            .unwrap()
            .status
            .success()
    );
    project.write("sizes", "");
    project
}

fn command(project: &Project, words: &str) -> Command {
    let mut command = project.command(words);
    let path = format!(
        "{}:{}",
        project.path("").display(),
        std::env::var("PATH").unwrap()
    );
    command.env("PATH", path);
    command
}

const RUN: &str = "run c.toml --listen 127.0.0.1:0";

/// How many jobs each call of `sbatch` offered.
fn array_sizes(project: &Project) -> Vec<u32> {
    let sizes = project.read("sizes");
    sizes.lines().map(|it| it.parse().unwrap()).collect()
}

fn run_queued_job(project: &Project) {
    let job = wait_for("a job", || {
        fs::read_to_string(project.path("commands"))
            .ok()
            .filter(|it| it.ends_with('\n'))
    });
    assert!(
        Command::new("sh")
            .args(["-c", &job])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_busy_controller_and_a_submit_limit_are_waited_out() {
    let project = project(8);
    let busy = "Socket timed out on send/recv operation\n";
    let limit = "QOSMaxSubmitJobPerUserLimit; Job violates accounting/QOS policy\n";
    project.write("refusals", &(busy.repeat(5) + &limit.repeat(2)));

    assert!(
        project
            .start_command(command(&project, RUN))
            .wait()
            .success()
    );

    assert_eq!(project.list("trials c").len(), 8);
    let sizes = array_sizes(&project);
    assert_eq!(sizes[7..].iter().sum::<u32>(), 8);
    assert!(sizes[7] <= 2, "{sizes:?}");
}

#[test]
fn refusals_that_pass_by_themselves_do_not_pause_the_campaign() {
    let project = project(1);
    let refusals = "Required partition not available (inactive or drain)\n\
                    System submissions disabled\n\
                    Rate limit exceeded, please retry momentarily\n";
    project.write("refusals", &refusals.repeat(2));

    let _daemon = project.start_command(command(&project, RUN));

    let has_ended = |state: &Value| state == "finished" || state == "paused";
    let status = project.wait_until("its end", |status| has_ended(&status["state"]));
    assert_eq!(status["state"], "finished", "{status}");
    assert_eq!(array_sizes(&project), [1; 7]);
}

#[test]
fn a_full_job_table_is_offered_fewer_jobs() {
    let project = project(8);
    project.write("room", "2");

    let mut daemon = project.start_command(command(&project, RUN));

    assert!(daemon.wait().success());
    assert_eq!(project.list("trials c").len(), 8);
    assert!(daemon.log().contains("job queue full"), "{}", daemon.log());
}

#[test]
fn campaigns_take_a_quarter_of_the_job_table_and_wait_for_slurm_to_forget_ended_jobs() {
    let project = project(6);
    project.write("config", "MaxJobCount             = 16\nMaxJobId = 99\n");
    let mut daemon = project.start_command(command(&project, RUN));

    let status = project.wait_until("its share to be used up", |status| {
        let held_back = status["running"].to_string().contains("MaxJobCount");
        status["state"] == "finished" || held_back && status["trials"] == 3
    });

    // The probe job is the fourth.
    assert_eq!(project.read("jobs").lines().count(), 4, "{status}");
    project.write("jobs", "");
    assert!(daemon.wait().success());
    assert_eq!(project.list("trials c").len(), 6);
}

#[test]
fn a_job_that_can_never_start_pauses_the_campaign_and_names_the_setting() {
    let project = project(3);
    fs::remove_file(project.path("eager")).unwrap();
    project.write("state", "PENDING");
    project.write("reason", "QOSMaxMemoryPerJob");

    let _daemon = project.start_command(command(&project, RUN));

    let status = project.wait_for_state("paused");
    let reason = status["reason"].as_str().unwrap();
    assert!(reason.contains("QOSMaxMemoryPerJob"), "{reason}");
    assert!(reason.contains("`memory` under [executor]"), "{reason}");
    assert_eq!(status["trials"], 0);
}

#[test]
fn a_wrong_account_is_refused_at_first_and_pauses_the_campaign_later() {
    let project = project(3);
    let words = "Invalid account or account/partition combination specified";
    project.write("refusals", &format!("{words}\n").repeat(50));

    project.write(
        "d.toml",
        &project.read("c.toml").replace("name = 'c'", "name = 'd'"),
    );
    let refused = command(&project, "submit d.toml").output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains(words));

    let _daemon = project.start_command(command(&project, RUN));
    let status = project.wait_for_state("paused");
    assert!(
        status["reason"].as_str().unwrap().contains(words),
        "{status}"
    );
    assert_eq!(status["trials"], 0);
}

#[test]
fn a_result_that_shows_after_its_job_has_completed_is_waited_for() {
    let project = project(1);
    fs::remove_file(project.path("eager")).unwrap();
    project.write("state", "COMPLETED");
    project.write("queries", "");
    let mut daemon = project.start_command(command(&project, RUN));
    wait_for("some queries", || {
        (project.read("queries").len() > 5).then_some(())
    });

    run_queued_job(&project);

    assert!(daemon.wait().success());
    assert_eq!(project.read("sizes"), "1\n");
    assert_eq!(project.list("trials c").len(), 1);
}

#[test]
fn a_job_that_is_killed_whole_for_memory_has_that_outcome_and_its_tests_count() {
    let project = project(1);
    fs::remove_file(project.path("eager")).unwrap();
    let daemon = project.start_command(command(&project, RUN));
    wait_for("a job", || project.path("commands").exists().then_some(()));
    drop(daemon);
    run_queued_job(&project);
    let result = project.path("data/campaigns/c/trials/1-1-1/result.json");
    fs::write(
        result,
        json!({"interrupted": {"reason": "told to stop"}}).to_string(),
    )
    .unwrap();
    project.write("state", "OUT_OF_MEMORY");

    assert!(
        project
            .start_command(command(&project, RUN))
            .wait()
            .success()
    );

    let trials = project.list("trials c");
    assert_eq!(column(&trials, "outcome"), [json!("out_of_memory")]);
    assert!(trials[0]["coverage"].as_u64() > Some(0));
}
