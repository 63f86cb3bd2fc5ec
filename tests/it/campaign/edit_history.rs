//! Edits as a form types them, their reasons, and what they changed.

use serde_json::{Value, json};

use super::{budget_with_reviews, column};
use crate::support::Project;

const SPACE: &str = "[space.parameters]
search = { values = ['dfs', 'bfs', 'random-path'], default = 'bfs' }
max-depth = { range = [1, 100], default = 50 }
sym-arg = { values = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], default = 2 }";

#[test]
fn the_history_has_each_edits_values_and_reason_beside_its_iterations_figures() {
    let project = Project::with_campaign(&format!("{}{SPACE}", budget_with_reviews(2, 2)));
    let daemon = project.start("serve");
    project.text("submit c.toml");
    project.wait_for_state("review");
    let typed = json!([
        {"action": "remove", "parameter": "search", "values": ["bfs"], "default": "dfs"},
        {"action": "remove", "parameter": "sym-arg", "values": ["7"]},
        {"action": "range", "parameter": "max-depth", "min": "10", "max": "60"},
        {"action": "forbid", "conditions": ["search=random-path", "max-depth=10..20"]},
        {"action": "fix", "option": "optimize", "value": "true"},
        {"action": "add-parameter", "parameter": "max-solver-time", "values": ["2s..9s"]},
        {"action": "exclude", "parameter": "max-depth"},
    ]);
    let edits = "POST /api/v1/campaigns/c/draft/edits";
    let (status, answer) = daemon.call(edits, &json!({"typed": typed}));
    assert_eq!(status, 200, "{answer}");
    project.text("refine c reason 3 'after the fact'");
    project.text("next c");
    let status = project.wait_for_state("finished");

    let history = project.list("refine c history");

    let edits = history[1]["edits"].as_array().unwrap();
    let sides = |edit: &Value| json!([edit["before"], edit["after"]]);
    assert_eq!(
        edits.iter().map(sides).collect::<Value>(),
        json!([
            ["dfs, bfs, random-path", "dfs, random-path"],
            ["bfs", "dfs"],
            ["12 values, with 7", "11 values, without 7"],
            ["1..100", "10..60"],
            ["allowed", "forbidden"],
            ["unset", "true"],
            ["unset", "2..9"],
            ["10..60", "held at 50"],
        ])
    );
    assert_eq!(column(edits, "reason"), ["after the fact"; 8]);
    for figure in ["acc", "acc_30", "n_failed"] {
        let iterations = status["iterations"].as_array().unwrap();
        assert_eq!(column(&history, figure), column(iterations, figure));
    }
    project.says("refine c reason 3 late", 2, "the draft has no edit 3");
    let reversal = project.json("refine c undo 3 --reason 'it hurt'");
    assert_eq!(reversal["edits"][0]["reason"], "it hurt (undoes edit 3)");
}
