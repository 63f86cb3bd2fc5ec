//! Targets that misbehave harm nothing, and the tests after them still count.
//!
//! They act only on files, sockets and processes that the test has made. Each deed that a sandbox
//! must stop is also done without one, to show that it would succeed.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::process::Command;

use super::{FAILURE, SUCCESS, Target, endings, text};
use crate::support::{KLEETUNE, wait_for};

fn hostile() -> Target {
    Target::build(include_str!("hostile.c"))
}

/// A file of the user's, outside the target's folder.
fn precious(target: &Target) -> String {
    let path = target.path("precious");
    fs::write(&path, "results").unwrap();
    text(&path).to_owned()
}

fn is_locked(path: &str) -> bool {
    File::open(path).unwrap().try_lock().is_err()
}

fn outside_files_are_safe(sandbox: &str) {
    let mut target = hostile();
    let file = precious(&target);
    let deeds = "overwrite truncate chmod fchmod chmod-by-link chown touch delete";
    for deed in deeds.split(' ') {
        target.add(&[deed, &file]);
    }
    let state = || {
        fs::metadata(&file)
            .map(|it| (it.mode(), it.mtime(), it.ctime_nsec()))
            .ok()
    };
    let before = state();

    assert_eq!(
        endings(&target.measure(&["--sandbox", sandbox])),
        [FAILURE; 8]
    );
    assert_eq!(
        (state(), fs::read(&file).unwrap()),
        (before, b"results".into())
    );
    assert_eq!(endings(&target.measure(&[])), [SUCCESS; 8]);
}

#[test]
fn a_file_that_the_shell_left_open_is_not_passed_on() {
    let mut target = hostile();
    target.add(&["write-to", "9"]);
    let open_file_9_and_run = |words: &[&str]| {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"exec "$@" 9>>log"#, "sh"]).args(words);
        assert!(
            shell
                .current_dir(&target.root)
                .output()
                .unwrap()
                .status
                .success()
        );
        fs::read(target.path("log")).unwrap()
    };

    assert_eq!(
        open_file_9_and_run(&[KLEETUNE, "measure", "--sandbox=none", "target", "out"]),
        b""
    );
    assert_eq!(open_file_9_and_run(&["./target", "write-to", "9"]), b"x");
}

fn hidden_paths_cannot_be_read(sandbox: &str) {
    let mut target = hostile();
    let visible = precious(&target);
    let [data, token, key, link] = ["data", "data/token", "key", "link"].map(|it| target.path(it));
    fs::create_dir(&data).unwrap();
    fs::write(&token, "secret").unwrap();
    fs::write(&key, "secret").unwrap();
    std::os::unix::fs::symlink(&data, &link).unwrap();
    for path in [
        &visible,
        text(&token),
        text(&key),
        text(&link.join("token")),
    ] {
        target.add(&["read", path]);
    }
    // As in a trial, the tests and the scratch folder lie inside the hidden one.
    fs::rename(target.path("out"), data.join("out")).unwrap();
    std::os::unix::fs::symlink(data.join("out"), target.path("out")).unwrap();

    let mut command = target.command(&["--sandbox", sandbox, "--hide", "data", "--hide", "key"]);
    let output = command
        .args(["--json", "--each"])
        .env("TMPDIR", &data)
        .output();

    assert_eq!(
        endings(&super::report(output.unwrap())),
        [SUCCESS, FAILURE, FAILURE, FAILURE]
    );
    assert_eq!(endings(&target.measure(&[])), [SUCCESS; 4]);
}

fn sockets_and_outside_processes_are_out_of_reach(sandbox: &str) {
    let mut target = hostile();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = target.path("socket");
    let _unix = UnixListener::bind(&socket).unwrap();
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    target.add(&["tcp", &tcp.local_addr().unwrap().port().to_string()]);
    target.add(&["unix", text(&socket)]);
    target.add(&["trace", &bystander.id().to_string()]);
    target.add(&["kill", &bystander.id().to_string()]);

    let guarded = target.measure(&["--sandbox", sandbox]);
    let survived = bystander.try_wait().unwrap().is_none();
    let unguarded = target.measure(&[]);
    bystander.kill().unwrap();
    bystander.wait().unwrap();

    assert_eq!(endings(&guarded), [FAILURE; 4]);
    assert!(survived);
    // Yama may forbid the tracing even without a sandbox.
    assert_eq!(
        [0, 1, 3].map(|test| endings(&unguarded)[test]),
        [SUCCESS; 3]
    );
}

fn children_left_behind_are_gone_before_the_next_test(sandbox: &str) {
    let mut target = hostile();
    let lock = precious(&target);
    target
        .add(&["leave-children", &lock])
        .add(&["is-unlocked", &lock]);

    assert_eq!(
        endings(&target.measure(&["--sandbox", sandbox])),
        [SUCCESS; 2]
    );
}

fn killing_the_parent_or_spoiling_the_counters_costs_only_that_test(sandbox: &str) {
    let mut target = hostile();
    target
        .add(&["behave"])
        .add(&["kill-parent"])
        .add(&["spoil-counters"])
        .add(&["behave"]);

    let report = target.measure(&["--sandbox", sandbox]);

    assert_eq!(endings(&report)[..2], [SUCCESS, "killed its parent"]);
    assert_eq!(report["no_counters"], 2);
    assert_eq!(
        report["listed"][3]["branches"],
        report["listed"][0]["branches"]
    );
}

fn a_runaway_is_stopped_at_its_cap(sandbox: &str) {
    let mut target = hostile();
    let lock = precious(&target);
    for deed in [
        "print",
        "big-file",
        "many-files",
        "allocate",
        "swarm",
        "is-unlocked",
    ] {
        target.add(&[deed, &lock]);
    }

    let report = target.measure(&["--sandbox", sandbox]);

    let caps = ["output", "files", "files", "memory", "processes"];
    assert_eq!(
        endings(&report)[..5],
        caps.map(|cap| format!("stopped at the cap on {cap}"))
    );
    assert_eq!(endings(&report)[5], SUCCESS);
    assert_eq!(report["timed_out"], 5);
    assert_eq!(report["bugs"], serde_json::json!([]));
}

fn a_target_that_never_exits_is_stopped(sandbox: &str) {
    let mut target = hostile();
    let lock = precious(&target);
    target.add(&["hang", &lock]);

    let report = target.measure(&["--sandbox", sandbox, "--timeout", "300ms"]);

    assert_eq!(endings(&report), ["stopped at the cap on time"]);
    assert!(!is_locked(&lock));
}

fn nothing_outlives_a_killed_kleetune(sandbox: &str) {
    let mut target = hostile();
    let lock = precious(&target);
    target.add(&["hang", &lock]);
    let mut kleetune = target.command(&["--sandbox", sandbox]).spawn().unwrap();
    wait_for("the target to run", || is_locked(&lock).then_some(()));

    kleetune.kill().unwrap();
    kleetune.wait().unwrap();

    wait_for("the target's death", || (!is_locked(&lock)).then_some(()));
}

macro_rules! tests_under {
    ($sandbox:literal, $attributes:tt: $($test:ident),+ $(,)?) => {
        $(tests_under!(@one $sandbox, $attributes, $test);)+
    };
    (@one $sandbox:literal, [$($attribute:meta)?], $test:ident) => {
        #[test]
        $(#[$attribute])?
        fn $test() {
            crate::replay::hostile::$test($sandbox);
        }
    };
}

/// What holds even with `sandbox = "none"`.
macro_rules! supervision_tests {
    ($sandbox:literal, $attributes:tt) => {
        tests_under!($sandbox, $attributes:
            children_left_behind_are_gone_before_the_next_test,
            killing_the_parent_or_spoiling_the_counters_costs_only_that_test,
            a_runaway_is_stopped_at_its_cap,
            a_target_that_never_exits_is_stopped,
            nothing_outlives_a_killed_kleetune,
        );
    };
}

macro_rules! protection_tests {
    ($sandbox:literal) => {
        supervision_tests!($sandbox, [ignore = "needs bubblewrap and Landlock"]);
        tests_under!($sandbox, [ignore = "needs bubblewrap and Landlock"]:
            outside_files_are_safe,
            hidden_paths_cannot_be_read,
            sockets_and_outside_processes_are_out_of_reach,
        );
    };
}

mod unprotected {
    supervision_tests!("none", []);
}

mod needs_sandbox {
    mod bubblewrap {
        protection_tests!("bubblewrap");
    }

    mod landlock {
        protection_tests!("landlock");
    }
}
