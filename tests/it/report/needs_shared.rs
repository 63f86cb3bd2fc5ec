//! Reports on real campaigns, against their known figures and XGBoost's.

use serde_json::{Value, json};

use super::{names, paste_commands, suggestion};
use crate::support::Project;

/// Imports these options' files as the campaign `c`.
fn import(files: &[(&str, &str)]) -> Project {
    let data = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data");
    let options = files
        .iter()
        .map(|(option, file)| format!("--{option} '{data}/{file}'"));
    let project = Project::new();
    project.text(&format!("import c {}", itertools::join(options, " ")));
    project
}

#[track_caller]
fn assert_near(actual: &Value, expected: f64, tolerance: f64) {
    assert!(
        (actual.as_f64().unwrap() - expected).abs() <= tolerance,
        "{actual} is not {expected}"
    );
}

fn failed_of(rate: &Value) -> [&Value; 2] {
    [&rate["failed"], &rate["trials"]]
}

#[test]
#[ignore = "needs ../shared/data"]
fn gawk_gives_the_papers_figures_and_its_removal() {
    let report = import(&[("trials", "symetra/gawk-800.csv")]).json("report c");

    assert_eq!(
        report["progress"]["figures"],
        json!({
            "trials": 800, "acc": 3832, "acc_30": 3411, "n_failed": 128,
            "acc_by_origin": {"klee": 3832, "examples": 0, "mutation": 0},
        })
    );
    // XGBoost's, on the same features: benches/effects_xgboost.py.
    assert_near(&report["model"]["r2"], 0.577, 0.02);
    assert_eq!(
        names(&report)[..3],
        ["sym-arg", "readable-posix-inputs", "switch-type"]
    );
    assert_near(&report["parameters"][0]["importance"], 298.0, 20.0);
    assert_near(&report["parameters"][1]["importance"], 191.0, 20.0);
    let removal = suggestion(&report["suggestions"], "remove", "readable-posix-inputs").unwrap();
    assert_eq!(removal["value"], true);
    assert_eq!(failed_of(&removal["evidence"]["matching"]), [103, 402]);
    assert_eq!(failed_of(&removal["evidence"]["others"]), [25, 398]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn on_gawk_each_staged_suggestion_leaves_the_others_and_the_prices_add_up() {
    let project = import(&[("trials", "symetra/gawk-800.csv")]);
    let daemon = project.start("serve");
    let call = |method: &str, rest: &str, body: Value| {
        let (status, answer) = daemon.call(&format!("{method} /api/v1/campaigns/c/{rest}"), &body);
        assert_eq!(status, 200, "{answer}");
        answer
    };
    let listed = || {
        call("GET", "suggestions", Value::Null)
            .as_array()
            .cloned()
            .unwrap()
    };
    let edits = |list: &[Value]| list.iter().map(|it| it["edits"].clone()).collect::<Value>();
    let set = call("GET", "suggestions/set", Value::Null);

    let (mut left, mut shown) = (listed(), 0);
    while !left.is_empty() {
        let staged = left.remove(0);
        shown += staged["price"]["trials"].as_u64().unwrap();
        call("POST", "draft/edits", json!({"edits": staged["edits"]}));
        let now = listed();
        assert_eq!(edits(&now), edits(&left));
        assert_eq!(
            call("GET", "draft/preview", Value::Null)["price"]["trials"],
            shown
        );
        left = now;
    }

    assert_eq!(set["price"]["trials"], shown);
}

#[test]
#[ignore = "needs ../shared/data"]
fn grep_is_modelled_as_well_as_by_xgboost() {
    let project = import(&[
        ("trials", "symetra/grep-2200.csv"),
        ("parameters", "symetra/parameters.json"),
    ]);

    let report = project.json("report c");

    assert_near(&report["model"]["r2"], 0.693, 0.02);
    assert_eq!(
        names(&report)[..3],
        ["seed-file", "use-independent-solver", "watchdog"]
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn gcals_two_fatal_pairs_are_forbidden_and_none_of_their_values_is_removed() {
    let project = import(&[
        ("trials", "gcal-klee32/trials.csv"),
        ("parameters", "gcal-klee32/parameters.json"),
        ("coverage", "gcal-klee32/coverage.txt"),
    ]);

    let suggestions = &project.json("report c")["suggestions"];

    let crash = &suggestion(suggestions, "forbid", "search").unwrap()["evidence"];
    assert_eq!(
        crash["combination"],
        json!({"search": {"is": "nurs:cpicnt"}, "use-call-paths": {"is": false}})
    );
    assert_eq!(failed_of(&crash["matching"]), [9, 9]);
    let timeout = &suggestion(suggestions, "forbid", "optimize").unwrap()["evidence"];
    assert_eq!(timeout["combination"]["watchdog"], json!({"is": true}));
    assert_eq!(failed_of(&timeout["matching"]), [23, 39]);
    assert!(
        suggestions
            .as_array()
            .unwrap()
            .iter()
            .all(|made| made["action"] != "remove")
    );

    let pasted = paste_commands(&project, &project.text("report c"));
    assert!(pasted >= suggestions.as_array().unwrap().len());
}

#[test]
#[ignore = "needs ../shared/data"]
fn chance_explains_the_price_of_gcals_watchdog() {
    let project = import(&[
        ("trials", "gcal-klee32/trials.csv"),
        ("parameters", "gcal-klee32/parameters.json"),
        ("coverage", "gcal-klee32/coverage.txt"),
    ]);

    let preview = &project.json("refine c remove watchdog true")["preview"];

    // By set operations on the files, with 2,000 random groups.
    assert_eq!(preview["price"]["branches"]["owned"], 346);
    assert_near(&preview["price"]["branches"]["expected"], 246.0, 10.0);
    assert_near(&preview["chance"]["share"], 0.2, 0.08);
}
