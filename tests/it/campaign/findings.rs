//! Bugs, tests that reach a line, and `doctor`.

use super::budget;
use crate::support::{self, Project};

#[test]
fn a_bug_is_listed_once_with_a_command_that_reproduces_it() {
    let project = Project::with_campaign(&format!(
        "{}[space.fixed]\nstand-in = 'bug'\nsym-arg = 4\nseed-part = 'unset'",
        budget(3, 1)
    ));
    project.run();

    let bugs = project.list("bugs c");

    let reported: Vec<_> = bugs.iter().filter(|bug| bug["kind"] == "ptr").collect();
    let [bug] = reported.as_slice() else {
        panic!("{bugs:?}")
    };
    assert!(bug["file"].as_str().unwrap().ends_with("sample.c"));
    assert_eq!(bug["line"], support::sample_crash_line());
    assert!(bug["reproduces"] == true && bug["trials"] == 3, "{bug}");
    let words = shlex::split(bug["command"].as_str().unwrap()).unwrap();
    let printed = support::succeed(std::process::Command::new(support::KLEETUNE).args(&words[1..]));
    assert!(String::from_utf8_lossy(&printed).contains("crashed with SIGSEGV"));
    assert_ne!(
        project.json("trials c 1")["details"]["replays"]["crashed"],
        0
    );
}

#[test]
fn the_test_named_for_a_branch_does_take_it() {
    let project = Project::with_campaign(&budget(3, 1));
    project.run();
    let source = std::fs::read_to_string(support::sample_source()).unwrap();
    let line = 1 + source
        .lines()
        .position(|line| line.contains("< argc"))
        .unwrap();

    let branches = project.list(&format!("tests c --reach sample.c:{line} --out found"));

    let named = branches
        .iter()
        .filter(|branch| branch["test"].is_object())
        .count();
    let sandbox = serde_json::json!(support::protection());
    let measured = project.json(&format!(
        "measure {:?} found --sandbox {sandbox} --reach sample.c:{line}",
        support::sample_binary()
    ));
    assert!(named >= 2, "{branches:?}");
    assert_eq!(
        measured["reach"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|branch| branch["test"].is_string())
            .count(),
        named
    );
    project.says("tests c --reach sample.c:1", 2, "no branch at sample.c:1");
}

#[test]
fn doctor_runs_a_trial_and_compares_its_coverage_with_gcovs() {
    let project = Project::with_campaign("");
    assert!(
        project
            .text("doctor c.toml")
            .contains("kleetune and gcov agree on all")
    );

    project.write_campaign("c", "[space.fixed]\nstand-in = 'reject'");
    project.says("doctor c.toml", 1, "a problem with the trial");
}
