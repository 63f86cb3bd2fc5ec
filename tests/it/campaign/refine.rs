//! Edits, the draft, and reviews.

use serde_json::{Value, json};

use super::{budget, budget_with_reviews, column};
use crate::support::Project;

#[test]
fn the_next_iteration_obeys_the_edits_and_the_earlier_one_stays_as_it_was() {
    for tuner in ["random", "symtuner"] {
        let project = Project::with_campaign(&format!(
            "{}[tuner]\nkind = '{tuner}'",
            budget_with_reviews(12, 2)
        ));
        let mut run = project.start("run c.toml");
        project.wait_for_state("review");
        let before = project.list("trials c");

        project.text("refine c exclude sym-stdin 16");
        project.text("refine c remove sym-arg 1 3 5 7 9 --reason 'odd; \"lengths\"'");
        project.text("refine c default max-memory 500");
        project.text("refine c forbid optimize=true switch-type=simple");
        project.text("refine c add-parameter max-solver-time 2s..9s --default 3s");
        project.text("next c");
        assert!(run.wait().success());

        let trials = project.list("trials c");
        assert_eq!(trials[..12], before);
        let breaks = |configuration: &Value| {
            let lengths = configuration["sym-arg"].as_array().unwrap();
            [
                configuration["sym-stdin"] != 16,
                lengths
                    .iter()
                    .any(|length| length.as_u64().unwrap() % 2 == 1),
                configuration["optimize"] == true && configuration["switch-type"] == "simple",
            ]
        };
        let configurations = column(&trials, "configuration");
        assert!((0..3).all(|edit| {
            configurations[..12]
                .iter()
                .any(|earlier| breaks(earlier)[edit])
        }));
        assert!(
            configurations[12..]
                .iter()
                .all(|later| breaks(later) == [false; 3])
        );
        let command = project.json("trials c 13")["details"]["command"].to_string();
        assert!(
            command.contains("\"--max-memory=500\"")
                && command.contains("\"--max-solver-time=3s\""),
            "{command}"
        );
        assert_eq!(
            project.json("status c")["iterations"][1]["edits"][1]["reason"],
            "odd; \"lengths\""
        );
    }
}

fn finished_campaign() -> Project {
    let project = Project::with_campaign(&(budget(1, 1) + "[tuner]\nkind = 'symtuner'"));
    project.run();
    project
}

#[test]
fn the_draft_shows_as_a_diff_and_is_undone_without_a_daemon() {
    let project = finished_campaign();
    project.text("refine c remove switch-type internal --default simple");
    project.text("refine c add sym-stdin 32");
    project.text("refine c default sym-stdin 32");

    let shown = project.text("refine c");
    assert!(shown.contains("- switch-type: internal, simple; default internal\n+ switch-type: simple; not internal; default simple"), "{shown}");

    project.says("refine c undo 3", 2, "a later edit rests on edit 3");
    project.says(
        "refine c undo 1",
        0,
        "undid edit 2: default switch-type simple",
    );
    project.text("refine c undo");
    assert_eq!(
        column(
            project.json("refine c")["edits"].as_array().unwrap(),
            "text"
        ),
        ["add sym-stdin 32"]
    );

    project.text("next c");
    project.run();
    assert_eq!(project.json("refine c")["edits"], json!([]));
    assert_eq!(column(&project.list("trials c"), "iteration"), [1, 2]);
}

#[test]
fn a_refused_edit_says_why_and_leaves_the_draft_alone() {
    let project = finished_campaign();

    project.says(
        "refine c remove switch-type internal",
        2,
        "the default of switch-type",
    );
    project.says(
        "refine c remove optimize true false --default unset",
        2,
        "no value left",
    );
    project.says("refine c exclude optimise", 2, "did you mean optimize?");
    project.says("refine c add search sideways", 2, "takes one of dfs, bfs");
    project.says(
        "refine c add-parameter max-fork 1..9",
        2,
        "no option --max-fork (did you mean max-forks?)",
    );
    project.says(
        "refine c default max-memory lots",
        2,
        "takes a whole number",
    );
    project.says("refine d exclude optimize", 2, "no campaign named d");

    assert_eq!(project.json("refine c")["revision"], 0);
}

#[test]
fn one_persons_edit_never_silently_replaces_anothers() {
    let project = finished_campaign();
    let daemon = project.start("serve");
    let edit = |value| json!({"revision": 0, "edits": [{"action": "default", "parameter": "search", "value": value}]});

    assert_eq!(
        daemon
            .call("POST /api/v1/campaigns/c/draft/edits", &edit("bfs"))
            .0,
        200
    );
    assert_eq!(
        daemon
            .call("POST /api/v1/campaigns/c/draft/edits", &edit("dfs"))
            .0,
        409
    );
    project.says("next c --revision 0", 1, "someone else changed the draft");
    project.says("refine c default search dfs", 0, "this overrides edit 1");

    std::thread::scope(|scope| {
        for length in 21..27 {
            let project = &project;
            scope.spawn(move || project.text(&format!("refine c add sym-stdin {length}")));
        }
    });
    assert_eq!(project.json("status c")["draft_edits"], 8);
}

#[test]
fn a_review_that_times_out_goes_on_by_itself() {
    let project = Project::with_campaign(&format!(
        "{}[review]\ntimeout = '50ms'",
        budget_with_reviews(1, 2)
    ));

    let printed = project.run();

    assert!(printed.contains("c awaits your review"), "{printed}");
    assert_eq!(column(&project.list("trials c"), "iteration"), [1, 2]);
}
