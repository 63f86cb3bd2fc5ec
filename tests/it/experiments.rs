//! Clones, and a draft beside a control.

use serde_json::{Value, json};

use crate::support::{Project, wait_for};

/// With its `max-depth`, the stand-in writes one test in a trial, which covers little.
const TABLES: &str = "[budget]\niterations = 2\ntrials_per_iteration = 2\ncpu_time = '1h'\n\
    [review]\nmode = 'continue'\n[tuner]\nkind = 'random'\n\
    [space.parameters]\nsearch.values = ['dfs', 'bfs', 'random-path']\n\
    [space.fixed]\nsym-arg = 4\nsym-stdin = 16\nmax-depth = 5\n";

/// The finished campaign `c`: two trials, an edit, and two more.
fn campaign() -> Project {
    let project = Project::with_campaign(&TABLES.replace("'continue'", "'wait'"));
    let mut daemon = project.start("run c.toml");
    project.wait_for_state("review");
    project.text("refine c remove search bfs --reason slow");
    project.text("next c");
    daemon.wait();
    project
}

/// Returns its number.
fn add_example(project: &Project) -> Value {
    project.write("script.txt", "# all four\n12+3*d-9/ 0/ 55555");
    project.text("examples c add -- --sum -mx script.txt");
    project.list("examples c")[0]["id"].clone()
}

fn edits_by_iteration(project: &Project, name: &str) -> Value {
    let texts = |iteration: &Value| -> Value {
        let edits = iteration["edits"].as_array().unwrap().iter();
        edits.map(|edit| edit["text"].clone()).collect()
    };
    let history = project.list(&format!("refine {name} history"));
    history.iter().map(texts).collect()
}

#[test]
fn a_clone_starts_fresh_or_from_the_tests_with_the_edits_the_examples_and_its_own_clock() {
    let project = campaign();
    add_example(&project);
    project.text("refine c fix max-depth 50");
    let source = project.json("status c");
    project.says("clone c c", 2, "exists already");
    project.says("clone c ../d", 2, "cannot name a campaign");

    let (fresh, further) = (
        project.json("clone c fresh"),
        project.json("clone c further --with-tests"),
    );

    let of_example = &project.list("examples c")[0]["coverage"];
    assert_eq!(
        (&fresh["state"], &fresh["trials"]),
        (&json!("paused"), &json!(0))
    );
    assert_eq!(
        fresh["acc_by_origin"],
        json!({"klee": 0, "examples": of_example, "mutation": 0})
    );
    for field in ["acc_by_origin", "trials", "bugs", "draft_edits"] {
        assert_eq!(further[field], source[field], "{field}");
    }
    assert!(source["acc_by_origin"]["klee"].as_u64() > Some(0));
    assert_eq!(project.json("tests further"), project.json("tests c"));
    assert_eq!(
        [&further["elapsed"], &further["plan"]["cpu_seconds"]],
        [0.0, 0.0]
    );

    project.text("delete c");
    project.text("refine fresh fix sym-arg 6");
    let _daemon = project.start("serve");
    for name in ["fresh", "further"] {
        project.text(&format!("resume {name}"));
        wait_for("the clone's review", || {
            (project.json(&format!("status {name}"))["state"] == "review").then_some(())
        });
    }

    assert_eq!(
        edits_by_iteration(&project, "fresh"),
        json!([["remove search bfs", "fix max-depth 50", "fix sym-arg 6"]])
    );
    assert_eq!(
        edits_by_iteration(&project, "further"),
        json!([[], ["remove search bfs"], ["fix max-depth 50"]])
    );
    assert!(project.text("trials fresh 1").contains("--sym-arg 6"));
    let further = project.json("status further");
    assert_eq!(
        [&further["trials"], &further["plan"]["budget"]["iterations"]],
        [6, 4]
    );
    assert!(
        project
            .text("refine fresh undo 1")
            .contains("add search bfs")
    );
}

#[test]
fn an_experiment_gives_a_verdict_only_on_all_its_runs_and_keeps_an_example_from_the_control() {
    let project = campaign();
    project.says("experiment c start --detach", 1, "nothing to test");
    project.says(
        "experiment c start --detach --example 999",
        2,
        "no example 999",
    );
    project.says(
        "experiment c start --detach --repeats 0",
        2,
        "from 1 to 20 repeats",
    );
    let before = project.json("status c")["acc"].clone();
    let example = add_example(&project);
    project.text("refine c fix max-depth 6");
    let source = project.json("status c");

    let start = format!(
        "experiment c start --example {example} --time 1s --listen 127.0.0.1:0 --workers 3"
    );
    let mut report = project.json(&start);

    assert_eq!(report["start_acc"], before);
    assert_eq!(project.json("status c"), source);
    for (side, examples, edits) in [
        (
            "draft",
            &source["acc_by_origin"]["examples"],
            json!(["fix max-depth 6"]),
        ),
        ("control", &json!(0), json!([])),
    ] {
        let runs = report[side]["runs"].as_array().unwrap();
        assert_eq!(runs.len(), 3);
        assert!(
            runs.iter()
                .all(|run| run["acc_by_origin"]["examples"] == *examples)
        );
        let last = runs[2]["campaign"].as_str().unwrap();
        assert_eq!(edits_by_iteration(&project, last)[2], edits);
    }
    // On a busy machine no trial may fit into the second, and then there must be no verdict.
    let has_trials = |side| {
        report[side]["runs"]
            .as_array()
            .unwrap()
            .iter()
            .any(|run| run["trials"] != 0)
    };
    let expected = if has_trials("draft") && has_trials("control") {
        "better"
    } else {
        "too_short"
    };
    assert_eq!(report["verdict"], expected, "{report}");

    project.text("repeats c-e1-control.1 --apart");
    assert_eq!(project.json("experiment c show 1"), report);
    project.text("delete c-e1-control.1");
    report = project.json("experiment c show 1");
    assert_eq!(report["verdict"], "spoiled");
    assert_eq!(report["difference"]["interval"], Value::Null);

    project.text("experiment c delete 1");
    assert_eq!(project.list("status").len(), 1);
    project.says("experiment c show 1", 2, "no experiment 1");
}
