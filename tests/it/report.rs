//! `kleetune report`, its routes, and the price of a draft.

mod needs_shared;

use std::fmt::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{KLEETUNE, Project, succeed};

/// The import `c`: 48 trials, in which `dfs` fails, `optimize` adds 20 branches, and only `bfs`
/// reaches the branches 100 to 102.
fn planted() -> Project {
    let mut trials = "search,optimize,watchdog,Coverage\n".to_owned();
    let mut sets = String::new();
    for trial in 0..48 {
        let search = ["bfs", "dfs", "nurs:qc", "random-path"][trial % 4];
        let (optimize, watchdog) = (trial / 4 % 2 == 1, trial / 8 % 2 == 1);
        let common = 0..if optimize { 60 } else { 40 };
        let branches: Vec<u32> = match search {
            "dfs" => Vec::new(),
            "bfs" => common.chain(100..103).collect(),
            _ => common.collect(),
        };
        writeln!(trials, "{search},{optimize},{watchdog},{}", branches.len()).unwrap();
        writeln!(sets, "{{{}}}", itertools::join(branches, ", ")).unwrap();
    }
    let project = Project::new();
    project.write("trials.csv", &trials);
    project.write("coverage.txt", &sets);
    project.text("import c --trials trials.csv --coverage coverage.txt");
    project
}

fn names(report: &Value) -> Vec<&str> {
    let parameters = report["parameters"].as_array().unwrap().iter();
    parameters
        .map(|parameter| parameter["name"].as_str().unwrap())
        .collect()
}

fn suggestion<'a>(suggestions: &'a Value, action: &str, parameter: &str) -> Option<&'a Value> {
    let mut suggestions = suggestions.as_array().unwrap().iter();
    suggestions.find(|made| made["action"] == action && made["parameter"] == parameter)
}

/// Runs the `refine` commands in a report's text as they stand, and says how many there were.
fn paste_commands(project: &Project, report: &str) -> usize {
    let commands = report
        .split(['\n', '&'])
        .filter_map(|text| text.split_once("kleetune "));
    let paste = |(_, words): (&str, &str)| {
        let mut command = Command::new(KLEETUNE);
        let words = shlex::split(words).unwrap();
        succeed(command.args(words).current_dir(project.path("")));
    };
    commands.map(paste).count()
}

#[test]
fn a_report_ranks_the_parameters_and_names_what_fails() {
    let report = planted().json("report c");

    assert!(report["model"]["r2"].as_f64().unwrap() > 0.8);
    assert_eq!(names(&report), ["search", "optimize", "watchdog"]);
    assert_eq!(report["progress"]["figures"]["acc"], 63);
    assert_eq!(report["failures"]["patterns"][0]["label"], "search=dfs");
    let removal = suggestion(&report["suggestions"], "remove", "search").unwrap();
    assert_eq!(removal["value"], "dfs");
    assert_eq!(removal["price"]["trials"], 12);
    assert_eq!(removal["price"]["branches"]["owned"], 0);
}

#[test]
fn the_commands_of_a_report_can_be_pasted_and_are_then_not_suggested_again() {
    let project = planted();
    let report = project.text("report c");
    assert!(report.contains("12 of 12 trials with search=dfs failed, against 0 of 36 others."));

    let pasted = paste_commands(&project, &report);

    assert!(report.contains("refine c remove search dfs"), "{report}");
    assert_eq!(
        project.json("refine c show")["edits"]
            .as_array()
            .unwrap()
            .len(),
        pasted
    );
    assert_eq!(project.json("report c")["suggestions"], json!([]));
}

#[test]
fn a_draft_shows_the_branches_that_it_would_have_cost() {
    let project = planted();

    let said = project.text("refine c remove search bfs --default nurs:qc");

    assert!(
        said.contains("Rules out 12 of 48 trials so far; only they reached 3 branches"),
        "{said}"
    );
    assert_eq!(
        project.json("refine c show")["preview"]["price"]["branches"]["owned"],
        3
    );
}

#[test]
fn the_daemons_suggestions_and_preview_follow_the_draft() {
    let project = planted();
    let daemon = project.start("serve");
    let call = |method: &str, rest: &str, body: Value| {
        let (status, answer) = daemon.call(&format!("{method} /api/v1/campaigns/c/{rest}"), &body);
        assert_eq!(status, 200, "{answer}");
        answer
    };
    let get = |rest| call("GET", rest, json!({}));
    let suggestions = get("suggestions");
    let removal = suggestion(&suggestions, "remove", "search").unwrap();
    assert_eq!(get("draft/preview")["price"]["trials"], 0);

    call("POST", "draft/edits", json!({"edits": removal["edits"]}));

    assert_eq!(suggestion(&get("suggestions"), "remove", "search"), None);
    assert_eq!(get("draft/preview")["price"], removal["price"]);
    assert_eq!(get("failures")["overall"]["failed"], 12);
    // The shares of Acc add up to Acc.
    let mean_share = get("effects?objective=rarity&iteration=1")["mean"]
        .as_f64()
        .unwrap();
    assert!((mean_share * 48.0 - 63.0).abs() < 1e-9);
}

#[test]
fn what_cannot_be_reported_is_bad_input_with_its_reason() {
    let project = planted();
    project.text("import bare --trials trials.csv");

    project.says(
        "report bare --objective rarity",
        2,
        "needs each trial's branch set",
    );
    project.says(
        "report c --objective beyond-seed",
        2,
        "no trial has a recorded seed",
    );
    project.says("report c --iteration 2", 2, "c has no iteration 2");
    project.says("report d", 2, "no campaign named d");
}

#[test]
fn a_short_campaign_is_reported_whole_or_by_iteration_without_a_model() {
    let project = Project::with_campaign(
        "[budget]\ntrials_per_iteration = 3\niterations = 2\n[review]\nmode = 'continue'",
    );
    project.run();

    let (whole, second) = (
        project.json("report c"),
        project.json("report c --iteration 2"),
    );

    assert_eq!(
        (&whole["trials"], &second["trials"]),
        (&json!(6), &json!(3))
    );
    assert_eq!(
        whole["progress"]["figures"]["acc"],
        project.json("status c")["acc"]
    );
    assert_eq!(
        (&whole["model"]["r2"], &whole["suggestions"]),
        (&Value::Null, &json!([]))
    );
    assert!(
        project
            .text("report c")
            .contains("Too few trials to estimate effects: 6 of the 20")
    );
}
