//! What a gap's cause and the order of its actions rest on.

use kleetune::analytics::costs::{FunctionCost, SummedLine};
use kleetune::analytics::gaps::FileShare;
use kleetune::analytics::remedies::mends_line;
use kleetune::model::Cost;
use serde_json::{from_value, json};

#[test]
fn a_file_is_mostly_a_gap_only_if_little_is_covered_and_the_gap_holds_most_of_the_rest() {
    for (covered, of_gap, expected) in [(1, 90, true), (1, 2, false), (80, 20, false)] {
        let share = FileShare {
            branches: 100,
            covered,
            of_gap,
        };
        assert_eq!(share.is_mostly_the_gap(), expected, "{share:?}");
    }
}

#[test]
fn a_remedy_mends_only_its_own_line_and_never_by_skipping_the_function() {
    let function = FunctionCost {
        function: "scan".to_owned(),
        file: "/src/a.c".to_owned(),
        in_target: true,
        share: 1.0,
        cost: Cost::default(),
        lines: Vec::new(),
    };
    for (remedy, callee, expected) in [
        (json!({"kind": "skip", "function": "scan"}), None, false),
        (
            json!({"kind": "skip", "function": "log"}),
            Some("log"),
            true,
        ),
        (
            json!({"kind": "skip", "function": "log"}),
            Some("pow"),
            false,
        ),
        (
            json!({"kind": "model", "functions": ["pow"]}),
            Some("pow"),
            true,
        ),
        (json!({"kind": "split", "place": "a.c:7"}), None, true),
        (json!({"kind": "split", "place": "a.c:9"}), None, false),
        (json!({"kind": "split", "place": "scan"}), None, true),
        (
            json!({"kind": "split", "place": "scan"}),
            Some("pow"),
            false,
        ),
    ] {
        let line = SummedLine {
            line: 7,
            callee: callee.map(str::to_owned),
            trials: 1,
            share: 1.0,
            cost: Cost::default(),
        };
        let mends = mends_line(&from_value(remedy.clone()).unwrap(), &function, &line);
        assert_eq!(mends, expected, "{remedy} for a call of {callee:?}");
    }
}
