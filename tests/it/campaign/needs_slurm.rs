//! Campaigns on the real Slurm of `tests/slurm-cluster.sh`.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::{column, held_by};
use crate::support::{Gate, Project, sample_crash_line, succeed, wait_for};

/// The cluster, for one test at a time.
struct Cluster {
    home: PathBuf,
    _turn: File,
}

impl Cluster {
    fn take() -> Self {
        let conf = std::env::var("SLURM_CONF").unwrap();
        let text = fs::read_to_string(&conf).unwrap();
        assert!(
            text.starts_with("ClusterName=throwaway\n"),
            "these tests kill nodes"
        );
        let turn = File::open(&conf).unwrap();
        turn.lock().unwrap();
        let home = Path::new(&conf).parent().unwrap().to_owned();
        Self { home, _turn: turn }
    }

    /// The words that a command prints.
    fn run(&self, command: &str) -> Vec<String> {
        let words = shlex::split(command).unwrap();
        let printed = succeed(Command::new(&words[0]).args(&words[1..]));
        let printed = String::from_utf8(printed).unwrap();
        printed.split_whitespace().map(str::to_owned).collect()
    }

    fn live_jobs(&self) -> Vec<String> {
        self.run("squeue --noheader --array --all --states=PENDING,RUNNING --format=%i")
    }

    /// As in a power cut: its daemon and its job's processes get no word in.
    fn kill_node(&self, node: &str, job: &str) {
        let slurmd = fs::read_to_string(self.home.join(format!("{node}.pid"))).unwrap();
        let id = self.run(&format!("squeue --noheader --jobs={job} --format=%A"));
        let step = self.run(&format!(r"pgrep -f 'slurmstepd: \[{}.batch'", id[0]));
        let trial = self.run(&format!("pgrep --parent {}", step[0]));
        for pid in [slurmd.trim(), &step[0], &trial[0]] {
            kill(Pid::from_raw(pid.parse().unwrap()), Signal::SIGKILL).unwrap();
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run("scancel --me");
    }
}

fn on_slurm(trials: u32, entries: &str) -> String {
    format!(
        "[tuner]\nkind = 'random'\n\
         [budget]\ntrial_time = '5m'\ntrials_per_iteration = {trials}\niterations = 1\nworkers = 6\n\
         [executor]\nkind = 'slurm'\nstatus_interval = '500ms'\n{entries}\n"
    )
}

/// A submitted campaign whose trials, unlike its probe job, wait for the gate.
fn held_campaign(trials: u32) -> (Project, Gate) {
    let gate = Gate::closed();
    let project = Project::with_campaign(&(on_slurm(trials, "") + &held_by(&gate)));
    gate.open();
    project.text("submit c.toml");
    gate.close();
    (project, gate)
}

fn jobs(status: &Value) -> Vec<Value> {
    column(status["running"].as_array().unwrap(), "job")
}

/// The six jobs, once Slurm has them all and runs two. Those two come first, by their nodes.
fn wait_for_full_queue(project: &Project) -> Vec<Value> {
    let status = project.wait_until("a full queue", |status| {
        let count = |field| {
            jobs(status)
                .iter()
                .filter(|job| job[field].is_string())
                .count()
        };
        (count("id"), count("node"), count("reason")) == (6, 2, 4)
    });
    let node = |job: &Value| job["node"].as_str().unwrap_or("z").to_owned();
    jobs(&status).into_iter().sorted_by_key(node).collect()
}

fn ids(jobs: &[Value]) -> Vec<String> {
    jobs.iter()
        .map(|job| job["id"].as_str().unwrap().to_owned())
        .sorted()
        .collect()
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn every_trial_is_stored_once_across_a_restart_a_cancel_a_requeue_and_a_dead_node() {
    let cluster = Cluster::take();
    let (project, gate) = held_campaign(10);
    let daemon = project.start("serve");
    let before = ids(&wait_for_full_queue(&project));

    drop(daemon);
    let daemon = project.start("serve");
    assert_eq!(ids(&wait_for_full_queue(&project)), before);
    assert_eq!(
        cluster.live_jobs().into_iter().sorted().collect_vec(),
        before
    );

    for (harm, state) in [("scancel", "CANCELLED"), ("scontrol requeue", "PENDING")] {
        let victim = ids(&wait_for_full_queue(&project)[..1]).remove(0);
        cluster.run(&format!("{harm} {victim}"));
        wait_for(state, || {
            daemon
                .log()
                .contains(&format!("job {victim} was {state}"))
                .then_some(())
        });
    }
    let victim = ids(&wait_for_full_queue(&project)[1..2]).remove(0);
    cluster.kill_node("n2", &victim);
    gate.open();

    project.wait_for_state("finished");
    cluster.run("/usr/sbin/slurmd -N n2");
    assert!(
        daemon.log().contains(&format!("job {victim} was ")),
        "{}",
        daemon.log()
    );
    let trials = project.list("trials c");
    assert_eq!(
        column(&trials, "id"),
        (1..=10).map(|id| json!(id)).collect_vec()
    );
    assert!(
        trials
            .iter()
            .all(|trial| trial["coverage"].as_u64() > Some(0))
    );
    wait_for("an empty queue", || {
        cluster.live_jobs().is_empty().then_some(())
    });
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn jobs_outlive_the_daemon_and_only_the_campaigns_own_are_cancelled() {
    let cluster = Cluster::take();
    let other = cluster.run("sbatch --parsable --hold --output=/dev/null --wrap=true");
    let only_the_other = || (cluster.live_jobs() == other).then_some(());
    let (project, gate) = held_campaign(10);
    let mut daemon = project.start("serve");
    wait_for_full_queue(&project);
    project.text("pause c");
    wait_for("the pause to cancel", only_the_other);

    project.text("resume c");
    wait_for_full_queue(&project);
    daemon.signal(Signal::SIGTERM);
    assert!(daemon.wait().success());
    assert_eq!(cluster.live_jobs().len(), 7);
    project.text("stop c");
    wait_for("a stop without a daemon to cancel", only_the_other);

    let _daemon = project.start("serve");
    project.text("resume c");
    wait_for_full_queue(&project);
    project.text("next c");
    project.wait_until("the queued trials to go", |status| jobs(status).len() == 2);
    gate.open();
    let status = project.wait_until("iteration 2", |status| status["iterations"][1].is_object());
    assert_eq!(status["iterations"][0]["trials"], 2);
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn a_job_that_was_submitted_as_the_daemon_died_is_found_and_not_run_twice() {
    let _cluster = Cluster::take();
    let project = Project::with_campaign(&on_slurm(1, "setup = ['echo run >> \"$RUNS\"']"));
    succeed(project.command("submit c.toml").env("RUNS", "/dev/null"));
    project.write(
        "sbatch",
        "#!/bin/sh\n/usr/bin/sbatch \"$@\" > /dev/null; kill -KILL $PPID\n",
    );
    fs::set_permissions(project.path("sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut doomed = project.command("serve --listen 127.0.0.1:0");
    doomed.env(
        "PATH",
        format!("{}:/usr/bin:/bin", project.path("").display()),
    );
    assert!(
        !doomed
            .env("RUNS", project.path("runs"))
            .output()
            .unwrap()
            .status
            .success()
    );

    succeed(
        project
            .command("run c.toml --listen 127.0.0.1:0")
            .env("RUNS", project.path("runs")),
    );

    assert_eq!(project.list("trials c").len(), 1);
    assert_eq!(project.read("runs"), "run\n");
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn time_in_the_queue_is_not_the_campaigns_and_the_reason_is_shown() {
    let cluster = Cluster::take();
    let (project, _gate) = held_campaign(3);
    cluster.run("scontrol update PartitionName=main State=DOWN");
    let _daemon = project.start("serve");
    let is_waiting = |status: &Value| column(&jobs(status), "reason") == ["PartitionDown"; 3];
    let first = project.wait_until("Slurm's reason", is_waiting);
    let text = project.text("status c");
    let later = project.json("status c");
    cluster.run("scontrol update PartitionName=main State=UP");

    assert!(text.contains("trials queued: 3 (PartitionDown)"), "{text}");
    assert_eq!(first["elapsed"], later["elapsed"]);
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn a_job_over_its_partitions_time_limit_is_refused_at_first_and_pauses_the_campaign_later() {
    let cluster = Cluster::take();
    cluster.run("scontrol create PartitionName=short Nodes=n1,n2 MaxTime=30");
    let too_long = Project::with_campaign(&on_slurm(2, "partition = 'short'\ntime = '1h'"));
    too_long.says("submit c.toml", 2, "lower `time` under [executor]");

    let project = Project::with_campaign(&on_slurm(2, "partition = 'short'\ntime = '20m'"));
    project.text("submit c.toml");
    cluster.run("scontrol update PartitionName=short MaxTime=10");
    let _daemon = project.start("serve");

    let reason = project.wait_for_state("paused")["reason"].to_string();
    // Slurm calls it PartitionConfig at first, and PartitionTimeLimit a moment later.
    assert!(
        reason.contains("PENDING (Partition") && reason.contains("lower `time`"),
        "{reason}"
    );
    wait_for("its jobs to go", || {
        cluster.live_jobs().is_empty().then_some(())
    });

    cluster.run("scontrol update PartitionName=short MaxTime=30");
    project.text("resume c");
    assert_eq!(project.wait_for_state("finished")["trials"], 2);
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn a_drained_partition_is_waited_for() {
    let cluster = Cluster::take();
    cluster.run("scontrol create PartitionName=drained Nodes=n1,n2");
    let project = Project::with_campaign(&on_slurm(2, "partition = 'drained'"));
    project.text("submit c.toml");
    cluster.run("scontrol update PartitionName=drained State=DRAIN");
    let daemon = project.start("serve");

    project.wait_until("Slurm's refusal", |status| {
        let running = status["running"].to_string();
        running.contains("Required partition not available")
    });
    cluster.run("scontrol update PartitionName=drained State=UP");

    assert_eq!(project.wait_for_state("finished")["trials"], 2);
    assert!(!daemon.log().contains("interrupted"), "{}", daemon.log());
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn settings_on_which_jobs_fail_are_refused_in_slurms_words_before_the_campaign_starts() {
    let _cluster = Cluster::take();
    for (entries, words) in [
        (
            "partition = 'nowhere'",
            "invalid partition specified: nowhere",
        ),
        (
            "memory = '1TiB'",
            "Memory specification can not be satisfied",
        ),
        ("setup = ['ls /no/such/module']", "/no/such/module"),
    ] {
        let project = Project::with_campaign(&on_slurm(1, entries));
        project.says("submit c.toml", 2, words);
        assert_eq!(project.json("status"), json!([]));
    }

    // What is mounted here, the nodes do not see.
    let project = Project::with_campaign(&on_slurm(1, "shared_dir = 'private'"));
    fs::create_dir(project.path("private")).unwrap();
    let submit = project.command("submit c.toml");
    let mut apart = Command::new("unshare");
    apart.args([
        "--mount",
        "sh",
        "-c",
        "mount -t tmpfs none private && exec \"$@\"",
        "sh",
    ]);
    apart.arg(submit.get_program()).args(submit.get_args());
    let said =
        String::from_utf8(apart.current_dir(project.path("")).output().unwrap().stderr).unwrap();
    assert!(
        said.contains("was FAILED") && said.contains("the node may not see"),
        "{said}"
    );
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn doctor_runs_its_trial_as_one_job_in_the_shared_folder() {
    let cluster = Cluster::take();
    let project = Project::with_campaign(&on_slurm(1, "shared_dir = 'a b%j'"));
    fs::create_dir(project.path("a b%j")).unwrap();
    let all_jobs = || {
        cluster
            .run("squeue --noheader --array --states=all --format=%i")
            .len()
    };
    let before = all_jobs();

    let report = project.text("doctor c.toml");

    assert!(
        report.contains("ran the probe job") && report.contains("gcov agree"),
        "{report}"
    );
    assert_eq!(all_jobs(), before + 1);
    assert_eq!(fs::read_dir(project.path("a b%j")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn a_mutation_run_is_a_job_that_the_next_daemon_adopts() {
    let _cluster = Cluster::take();
    let project = Project::with_campaign(&(on_slurm(2, "") + "[mutation]\nshare = 0.5\n"));
    project.text("submit c.toml");
    let daemon = project.start("serve");
    project.wait_until("a mutation job", |status| {
        status["mutation"]["running"][0]["job"]["node"].is_string()
    });

    drop(daemon);
    let daemon = project.start("serve");

    let status = project.wait_for_state("finished");
    assert!(status["mutation"]["runs"].as_u64() >= Some(1), "{status}");
    assert!(!daemon.log().contains("interrupted"), "{}", daemon.log());
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn a_search_replays_its_tests_in_a_job() {
    let cluster = Cluster::take();
    let project = Project::with_campaign(&on_slurm(1, ""));
    project.text("submit c.toml");
    project.text("examples c add -- -!");
    let jobs = || cluster.run("squeue --noheader --array --all --states=all --format=%i");
    let before = jobs();

    let answers = project.list(&format!(
        "reach c sample.c:{} --listen 127.0.0.1:0",
        sample_crash_line()
    ));

    assert_eq!(column(&answers, "verdict"), ["reached"]);
    assert!(jobs().iter().any(|job| !before.contains(job)));
}

#[test]
#[ignore = "needs tests/slurm-cluster.sh"]
fn a_study_runs_its_tuners_and_its_single_runs_as_jobs() {
    let _cluster = Cluster::take();
    let project = Project::new();
    let tables =
        on_slurm(2, "").replace("workers = 6\n", "") + "[arms.tuned]\n[arms.plain.single_run]\n";
    project.write_study("repeats = 2", &[("calc", "")], &tables);

    project.text("run s.toml --listen 127.0.0.1:0");

    let status = project.json("status s");
    assert_eq!((&status["done"], &status["failed"]), (&json!(4), &json!(0)));
    let report = project.json("compare s");
    for arm in [0, 1] {
        assert!(
            report["programs"][0]["arms"][arm]["median"].as_f64() > Some(0.0),
            "{report}"
        );
    }
}
