use rand::SeedableRng;
use rand_pcg::Pcg64;
use serde_json::json;

use super::*;

fn parameter(name: &str, definition: &str) -> Parameter {
    toml::from_str::<Definition>(definition)
        .unwrap()
        .into_parameter(name)
        .unwrap()
}

fn space() -> Space {
    Space {
        parameters: vec![
            parameter(
                "search",
                "values = ['dfs', 'bfs', 'nurs:qc']\ndefault = 'bfs'",
            ),
            parameter("optimize", "type = 'boolean'"),
            parameter("max-depth", "range = [10, 1000]\ndefault = 100"),
            parameter("batch-time", "values = ['1s', '2min']"),
            parameter("sym-arg", "values = [2, 4, 8]\nrepeat = [1, 3]"),
        ],
        ..Space::default()
    }
}

fn refined(edits: serde_json::Value) -> Result<Space, String> {
    let edits: Vec<Edit> = serde_json::from_value(edits).unwrap();
    space().refined(&edits).map_err(|error| error.to_string())
}

#[test]
fn types_are_inferred_from_the_values() {
    let kind = |definition| parameter("x", definition).kind;
    assert_eq!(kind("values = ['true', 'false', 'unset']"), Kind::Boolean);
    assert_eq!(kind("values = [0, 1]"), Kind::Integer);
    assert_eq!(kind("range = [0.5, 2]"), Kind::Float);
    assert_eq!(kind("range = ['1s', '2min']"), Kind::Duration);
    assert_eq!(kind("values = ['none', 'let']"), Kind::Categorical);
}

#[test]
fn the_baseline_leaves_options_out_but_gives_symbolic_inputs_their_middle_value() {
    assert_eq!(
        json!(space().baseline()),
        json!({"search": "bfs", "optimize": null, "max-depth": 100, "batch-time": null, "sym-arg": [4, 4]})
    );
}

#[test]
fn edits_that_would_break_the_space_are_refused_with_the_reason() {
    let refusals = [
        (
            json!([{"action": "remove", "parameter": "search", "value": "bfs"}]),
            "the default of search",
        ),
        (
            json!([{"action": "remove", "parameter": "sym-arg", "value": 4}]),
            "the default of sym-arg",
        ),
        (
            json!([{"action": "range", "parameter": "max-depth", "min": 200, "max": 300}]),
            "the default of max-depth",
        ),
        (
            json!([{"action": "range", "parameter": "max-depth", "min": 9, "max": 3}]),
            "empty range",
        ),
        (
            json!([
                {"action": "remove", "parameter": "optimize", "value": "TRUE"},
                {"action": "remove", "parameter": "optimize", "value": false},
            ]),
            "no value left",
        ),
        (
            json!([{"action": "default", "parameter": "search", "value": "bsf"}]),
            "not be among its values",
        ),
        (
            json!([{"action": "exclude", "parameter": "serach"}]),
            "did you mean search?",
        ),
        (
            json!([{"action": "add", "parameter": "sym-arg", "value": -1}]),
            "whole number from 0",
        ),
        (
            json!([{"action": "fix", "option": "sym-files", "value": "0 4"}]),
            "both above 0",
        ),
        (
            json!([{"action": "fix", "option": "max-time", "value": "4s"}]),
            "sets max-time itself",
        ),
        (
            json!([{"action": "forbid", "combination": {"search": {"is": "bfs"}}}]),
            "the baseline trial would run it",
        ),
    ];
    for (edits, reason) in refusals {
        let error = refined(edits).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn edits_cannot_grow_a_space_past_its_limits() {
    let forbid = |n| json!({"action": "forbid", "combination": {"max-depth": {"between": {"min": 2000, "max": 2000 + n}}}});

    assert!(refined((0..1000).map(forbid).collect()).is_ok());
    let refusal = refined((0..1001).map(forbid).collect()).unwrap_err();
    assert!(refusal.contains("the limit is 1000 forbidden"), "{refusal}");
}

#[test]
fn a_default_can_be_removed_together_with_its_replacement() {
    let space = refined(json!([
        {"action": "remove", "parameter": "search", "value": "bfs"},
        {"action": "default", "parameter": "search", "value": "dfs"},
    ]));
    assert_eq!(
        space.unwrap().parameters[0].summary(),
        "dfs, nurs:qc; not bfs; default dfs"
    );
}

#[test]
fn only_an_explicit_null_drops_an_excluded_input() {
    let held = |edit| json!(refined(json!([edit])).unwrap().baseline().get("sym-arg"));
    assert_eq!(
        held(json!({"action": "exclude", "parameter": "sym-arg"})),
        json!([4, 4])
    );
    assert_eq!(
        held(json!({"action": "exclude", "parameter": "sym-arg", "value": "[2, 8]"})),
        json!([2, 8])
    );
    assert_eq!(
        held(json!({"action": "exclude", "parameter": "sym-arg", "value": null})),
        json!(null)
    );
}

#[test]
fn edits_that_reverse_each_other_leave_no_diff() {
    let rule = json!({"search": {"is": "dfs"}, "max-depth": {"between": {"min": 10, "max": 20}}});
    let reversed = refined(json!([
        {"action": "exclude", "parameter": "optimize"},
        {"action": "include", "parameter": "optimize"},
        {"action": "remove", "parameter": "batch-time", "value": "120s"},
        {"action": "add", "parameter": "batch-time", "value": 120},
        {"action": "forbid", "combination": rule},
        {"action": "allow", "combination": rule},
    ]));
    assert_eq!(space().diff(&reversed.unwrap()), []);
}

#[test]
fn a_diff_shows_each_changed_parameter_before_and_after() {
    let newer =
        refined(json!([{"action": "range", "parameter": "max-depth", "min": 50, "max": 5000}]))
            .unwrap();
    assert_eq!(
        json!(space().diff(&newer)),
        json!([{"subject": "max-depth", "before": "10..1000; default 100", "after": "50..5000; default 100"}])
    );
}

#[test]
fn a_log_range_draws_each_decade_equally_and_a_whole_range_reaches_both_ends() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut draws = |definition| {
        let parameter = parameter("x", definition);
        (0..3000)
            .map(|_| parameter.sample(&mut rng).as_f64().unwrap())
            .collect::<Vec<_>>()
    };
    let first_decade = draws("range = [0.001, 1]\nscale = 'log'")
        .iter()
        .filter(|x| **x < 0.01)
        .count();
    assert!((900..1100).contains(&first_decade), "{first_decade}");
    let top = draws("range = [1, 3]")
        .iter()
        .filter(|x| **x == 3.0)
        .count();
    assert!((900..1100).contains(&top), "{top}");
}
