//! Commands that meet each other, a pager, or a suspended daemon.

use std::io::Read;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::{budget, held_by, wait_for_two_running};
use crate::support::{Gate, Project, wait_for};

#[test]
fn a_command_that_waits_for_its_pager_does_not_hold_the_data_directory() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    // The draft is then more than a pipe holds.
    project.text(&format!(
        "refine c fix max-memory 5 --reason {}",
        "x".repeat(100_000)
    ));
    let mut paged = project
        .command("--json refine c")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    paged.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();

    let daemon = project.start("serve");

    assert!(!daemon.log().contains("waiting"), "{}", daemon.log());
    assert!(paged.try_wait().unwrap().is_none(), "it was not held up");
    drop(paged.stdout.take());
    assert!(paged.wait().unwrap().success());
}

#[test]
fn a_daemon_that_has_to_wait_for_the_data_directory_says_for_whom() {
    let project = Project::with_campaign("");
    project.text("status");
    let lock = std::fs::File::open(project.path("data/lock")).unwrap();
    lock.lock_shared().unwrap();
    let log = std::fs::File::create(project.path("log")).unwrap();
    let mut serve = project
        .command("serve --listen 127.0.0.1:0")
        .stderr(log)
        .spawn()
        .unwrap();

    let said = wait_for("a message", || {
        Some(project.read("log")).filter(|it| it.ends_with('\n'))
    });

    serve.kill().unwrap();
    serve.wait().unwrap();
    assert!(
        said.contains(&format!("(process {})", std::process::id())),
        "{said}"
    );
}

#[test]
fn every_verb_names_a_suspended_daemon_and_run_can_be_stopped() {
    let gate = Gate::closed();
    let project = Project::with_campaign(&(budget(4, 1) + &held_by(&gate)));
    let daemon = project.start("serve");
    let mut following = project.start("run c.toml");
    wait_for_two_running(&project);
    let message = format!("the daemon (process {}) is suspended", daemon.pid());

    kill(Pid::from_raw(daemon.pid().cast_signed()), Signal::SIGSTOP).unwrap();
    following.signal(Signal::SIGINT);

    thread::scope(|scope| {
        for verb in [
            "status",
            "trials c",
            "pause c",
            "submit c.toml",
            "run c.toml",
        ] {
            scope.spawn(|| project.says(verb, 1, &message));
        }
    });
    assert_eq!(following.wait().code(), Some(1));
    assert!(following.log().contains(&message), "{}", following.log());
}

#[test]
fn a_read_that_races_with_delete_gets_its_answer_or_404() {
    let project = Project::with_campaign(&budget(3, 1));
    project.run();
    project.text("export c --format symetra --out files");
    let daemon = project.start("serve");
    let is_done = AtomicBool::new(false);
    let import = "import d --trials files/trials.csv --parameters files/parameters.json";

    thread::scope(|scope| {
        for route in [
            "",
            "/d",
            "/d/trials",
            "/d/draft",
            "/d/spaces",
            "/d/groups",
            "/d/progress",
            "/d/report",
        ] {
            let (daemon, is_done) = (&daemon, &is_done);
            scope.spawn(move || {
                while !is_done.load(Ordering::Relaxed) {
                    let (status, answer) =
                        daemon.call(&format!("GET /api/v1/campaigns{route}"), &Value::Null);
                    assert!(
                        status == 200 || status == 404 && !route.is_empty(),
                        "{route}: {answer}"
                    );
                }
            });
        }
        let rounds = scope.spawn(|| {
            for _ in 0..25 {
                project.text(import);
                project.text("delete d");
            }
        });
        let rounds = rounds.join();
        is_done.store(true, Ordering::Relaxed);
        rounds.unwrap();
    });
}

#[test]
fn one_file_submitted_many_times_at_once_makes_one_campaign() {
    let project = Project::with_campaign(&budget(2, 1));
    let daemon = project.start("serve");
    let request = json!({"file": project.path("c.toml")});

    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let (status, answer) = daemon.call("POST /api/v1/campaigns", &request);
                assert_eq!(status, 200, "{answer}");
            });
        }
    });

    assert_eq!(project.wait_for_state("finished")["trials"], 2);
}
