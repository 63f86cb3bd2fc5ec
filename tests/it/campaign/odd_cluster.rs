//! What a small real cluster cannot be made to do, with scripts in place of Slurm's commands.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use super::column;
use crate::support::{Project, wait_for};

/// Notes each job in `jobs`, as a line of `squeue` and as the command that runs it.
const SBATCH: &str = r#"
    last=0
    for word; do case $word in --array=0-*) last=${word#*0-};; esac; done
    echo $((last + 1)) >> sizes
    if [ -s refusals ]; then head -n 1 refusals >&2; sed -i 1d refusals; exit 1; fi
    while [ "$1" != --chdir ]; do shift; done
    for index in $(seq 0 $last); do
        echo "$$_$index|$index|STATE|n1|None|$2" >> jobs
        echo "SLURM_ARRAY_TASK_ID=$index SLURMD_NODENAME=n1 bash $3 $4 $5" >> commands
    done
    if [ -e eager ]; then sh commands; rm commands; fi
    echo $$"#;
const SQUEUE: &str = r#"echo >> queries; sed "s/STATE/$(cat state)/" jobs"#;

/// With the campaign submitted, and its probe job forgotten.
fn project(trials: u32) -> Project {
    let project = Project::with_campaign(&format!(
        "[budget]\ntrials_per_iteration = {trials}\niterations = 1\n\
         [executor]\nkind = 'slurm'\nstatus_interval = '20ms'\n"
    ));
    for (name, script) in [("sbatch", SBATCH), ("squeue", SQUEUE), ("scancel", "")] {
        project.write(name, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    project.write("state", "RUNNING");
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
    let sizes: Vec<u32> = project
        .read("sizes")
        .lines()
        .map(|it| it.parse().unwrap())
        .collect();
    assert_eq!(sizes[7..].iter().sum::<u32>(), 8);
    assert!(sizes[7] <= 2, "{sizes:?}");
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
