//! One campaign through kills, freezes, a broken KLEE and a full disk.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use nix::sys::signal::Signal;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::broken::project_with_wrapper;
use super::column;
use crate::support::{Daemon, Project, scratch, succeed, wait_for};

/// Set inside the namespace, to the folder on which a small disk is mounted.
const SMALL_DISK: &str = "KLEETUNE_SMALL_DISK";
const FREEZE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug)]
enum Fault {
    Freeze,
    BrokenKlee,
    FullDisk,
}

/// Stops the daemon and every process of its trials, as a suspended job is stopped.
fn freeze(project: &Project, daemon: &Daemon) {
    let signal_trials = |signal| {
        Command::new("pkill")
            .args([signal, "-f"])
            .arg(project.path("data").canonicalize().unwrap())
            .status()
            .unwrap()
    };
    daemon.signal(Signal::SIGSTOP);
    signal_trials("-STOP");
    // This is the fault itself, and no wait for something to happen.
    thread::sleep(FREEZE);
    signal_trials("-CONT");
    daemon.signal(Signal::SIGCONT);
}

fn status(daemon: &Daemon) -> Value {
    daemon.call("GET /api/v1/campaigns/c", &Value::Null).1
}

fn wait_for_more_trials(daemon: &Daemon, more: u64) {
    let wanted = status(daemon)["trials"].as_u64().unwrap() + more;
    wait_for("more trials", || {
        (status(daemon)["trials"].as_u64() >= Some(wanted)).then_some(())
    });
}

fn wait_for_pause(daemon: &Daemon) {
    wait_for("a pause", || {
        (status(daemon)["state"] == "paused").then_some(())
    });
}

#[test]
fn a_freeze_is_not_charged_to_the_campaigns_time() {
    let project = project_with_wrapper(100_000);
    let began = Instant::now();
    let daemon = project.start("run c.toml");
    wait_for_more_trials(&daemon, 2);

    freeze(&project, &daemon);

    let status = status(&daemon);
    let could_run = began.elapsed() - FREEZE;
    assert!(
        status["elapsed"].as_f64().unwrap() <= could_run.as_secs_f64(),
        "{status}"
    );
    assert_eq!(status["n_failed"], 0);
}

/// `KLEETUNE_KILLS=200` runs the long version.
#[test]
#[ignore = "needs user namespaces, to mount a small file system"]
fn needs_sandbox_a_daemon_killed_at_any_moment_among_other_faults_loses_and_miscounts_nothing() {
    if let Some(disk) = env::var_os(SMALL_DISK) {
        return inject_faults(disk.as_ref());
    }
    let disk = scratch();
    let mount = format!(r#"mount -t tmpfs -o size=256m none "${SMALL_DISK}" && exec "$@" >&2"#);
    succeed(
        Command::new("unshare")
            .args(["-Urm", "sh", "-c", &mount, "sh"])
            .arg(env::current_exe().unwrap())
            .args(["--ignored", "--exact", thread::current().name().unwrap()])
            .env(SMALL_DISK, disk.path()),
    );
    assert!(
        disk.path().with_extension("done").exists(),
        "the inner test did not run"
    );
    fs::remove_file(disk.path().with_extension("done")).unwrap();
}

fn inject_faults(disk: &Path) {
    let rounds = env::var("KLEETUNE_KILLS").map_or(6, |kills| kills.parse().unwrap());
    let rng = &mut rand_pcg::Pcg64::seed_from_u64(11);
    let mut faults = [Fault::Freeze, Fault::BrokenKlee, Fault::FullDisk].repeat(rounds / 3);
    faults.shuffle(rng);
    let project = project_with_wrapper(100_000);
    project.write(
        "c.toml",
        &(project.read("c.toml") + "budget.disk_reserve = '16MiB'"),
    );
    std::os::unix::fs::symlink(disk, project.path("data")).unwrap();
    project.text("submit c.toml");
    let mut known = Vec::new();

    for fault in faults {
        let mut daemon = project.start("serve");
        wait_for_more_trials(&daemon, rng.random_range(1..6));
        match fault {
            Fault::Freeze => freeze(&project, &daemon),
            Fault::BrokenKlee => {
                project.write("broken", "1");
                // The daemon dies too, before or while it finds that out.
                thread::sleep(Duration::from_millis(rng.random_range(0..300)));
                drop(daemon);
                daemon = project.start("serve");
                wait_for_pause(&daemon);
                fs::remove_file(project.path("broken")).unwrap();
                project.text("resume c");
            }
            Fault::FullDisk => {
                let mut ballast = File::create(disk.join("ballast")).unwrap();
                while ballast.write_all(&[0; 1 << 16]).is_ok() {}
                wait_for_pause(&daemon);
                drop(ballast);
                fs::remove_file(disk.join("ballast")).unwrap();
            }
        }
        wait_for_more_trials(&daemon, rng.random_range(1..6));
        drop(daemon);

        let trials = project.list("trials c");
        assert!(
            known.iter().all(|trial| trials.contains(trial)),
            "{fault:?} lost or changed a trial"
        );
        let outcomes = column(&trials, "outcome");
        assert!(
            outcomes.iter().all(|it| it == "finished"),
            "{fault:?}: {outcomes:?}"
        );
        assert_eq!(project.json("status c")["n_failed"], 0, "{fault:?}");
        known = trials;
    }

    let total = known.last().unwrap()["id"].as_u64().unwrap() + 5;
    project.text(&format!("budget c --trials-per-iteration {total}"));
    project.run();
    let ids: Vec<_> = (1..=total).map(Value::from).collect();
    assert_eq!(column(&project.list("trials c"), "id"), ids);
    fs::write(disk.with_extension("done"), "").unwrap();
}
