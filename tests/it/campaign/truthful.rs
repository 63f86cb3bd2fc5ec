//! What the daemon tells a page about its token, its commands and its trials is so.

use std::io::{BufRead, read_to_string};
use std::process::Command;

use serde_json::{Value, json};

use super::{budget, budget_with_reviews};
use crate::support::{Project, succeed};

#[test]
fn each_token_learns_its_right() {
    let project = Project::new();
    let daemon = project.start("serve");
    let watcher = project.read("data/token-read-only");

    let request = format!("GET /api/v1/access?token={}", watcher.trim());
    let answer = read_to_string(daemon.open(&request, &[], "").1).unwrap();
    assert_eq!(answer, r#"{"right":"watch"}"#);
    let answer = daemon.call("GET /api/v1/access", &Value::Null).1;
    assert_eq!(answer, json!({ "right": "steer" }));
}

#[test]
fn a_reply_says_whether_the_command_changed_anything() {
    let project = Project::with_campaign(&budget_with_reviews(1, 2));
    let _daemon = project.start("serve");
    assert_eq!(project.json("submit c.toml")["changed"], true);
    project.wait_for_state("review");

    for (command, changed, resumable) in [
        ("resume c", false, false),
        ("budget c --iterations 2", false, false),
        ("budget c --iterations 3", true, false),
        ("pause c", true, true),
        ("pause c", false, true),
        ("stop c", true, true),
        ("stop c", false, true),
        ("resume c", true, false),
        ("budget c --iterations 1", true, false),
        ("resume c", false, false),
    ] {
        let reply = project.json(command);
        assert_eq!(reply["changed"], changed, "{command}");
        assert_eq!(reply["resumable"], resumable, "{command}");
    }
}

#[test]
fn a_deletion_reaches_open_streams_and_those_that_reconnect() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    let daemon = project.start("serve");
    let open = |path: &str| {
        let request = format!("GET /api/v1/{path}");
        daemon.open(&request, &[daemon.authorization()], "").1
    };
    let streams = [open("events"), open("campaigns/c/events")];

    project.text("delete c");

    for stream in streams.into_iter().chain([open("events?after=0")]) {
        let mut lines = stream.lines().map(Result::unwrap);
        let event = lines.find_map(|line| Some(line.strip_prefix("data:")?.to_owned()));
        let event: Value = serde_json::from_str(&event.unwrap()).unwrap();
        assert_eq!([&event["kind"], &event["campaign"]], ["deleted", "c"]);
    }
}

#[test]
fn a_wrong_field_is_named_without_the_parser_s_words() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    let daemon = project.start("serve");

    let change = json!({ "total_time": "soon" });
    let (status, answer) = daemon.call("PATCH /api/v1/campaigns/c/budget", &change);

    let error = answer["error"].as_str().unwrap();
    assert_eq!(status, 400);
    assert!(error.starts_with("`total_time`: "), "{error}");
    assert!(
        error.contains("soon") && !error.contains("column"),
        "{error}"
    );
}

#[test]
fn a_trial_s_command_runs_as_pasted_and_again() {
    let project = Project::with_campaign(&budget(1, 1));
    project.run();
    let trial = project.json("trials c 1");
    let folders = project.path("pasted");
    std::fs::create_dir(&folders).unwrap();

    for _ in 0..2 {
        let mut shell = Command::new("sh");
        shell.args(["-c", trial["rerun"].as_str().unwrap()]);
        succeed(shell.current_dir("/").env("TMPDIR", &folders));
    }

    let outputs = folders.read_dir().unwrap().map(Result::unwrap);
    let first_tests = outputs.map(|it| it.path().join("klee-trial-1/test000001.ktest"));
    assert_eq!(first_tests.filter(|test| test.exists()).count(), 2);
}
