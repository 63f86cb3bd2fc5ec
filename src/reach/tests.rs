use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::verdict::Judgement;
use super::*;
use crate::coverage::{SourceLocation, SourceMismatch, closest_source};
use crate::model::PathLoss;
use crate::model::reach::*;

const MEANS: ReachMeans = ReachMeans {
    inputs: InputBounds {
        arguments: 0,
        argument_bytes: 0,
        files: 0,
        file_bytes: 0,
        stdin_bytes: 4,
    },
    has_seeds: false,
    has_unbounded_seeds: false,
};

fn search_for_a_line() -> ReachSearch {
    let place: SourceLocation = "a.c:3".parse().unwrap();
    ReachSearch {
        number: SearchNumber(1),
        order: ReachOrder {
            seconds: 300.0,
            from: None,
            depth: 3,
            has_sarif: false,
            started_at: jiff::Timestamp::UNIX_EPOCH,
        },
        goals: vec![ReachGoal {
            route: vec![place.clone()],
            place,
            function: None,
            warning: None,
            obstacle: None,
        }],
        standings: vec![GoalStanding::default()],
        progress: SearchProgress {
            has_looked: true,
            ..SearchProgress::default()
        },
    }
}

/// The verdict and its bound, where KLEE gives these results one after another.
fn after(runs: impl IntoIterator<Item = Exploration>) -> (ReachVerdict, Option<u32>) {
    let mut search = search_for_a_line();
    for run in runs {
        let Some(ReachStep::Exhaust {
            goal,
            bounds,
            seconds,
        }) = next_step(&search, MEANS)
        else {
            break;
        };
        learn(
            &mut search,
            &ReachAim::Exhaust { goal, bounds },
            &[],
            Some(run),
            (seconds, 0),
        );
    }
    let Judgement {
        verdict, bounds, ..
    } = judge(&search, 0);
    let bytes = bounds.map(|it| match it {
        ReachBounds::Inputs(inputs) => inputs.stdin_bytes,
        ReachBounds::Pointers(_) => panic!("it has no function"),
    });
    (verdict, bytes)
}

#[test]
fn infeasible_needs_every_path_and_larger_inputs_that_open_no_code() {
    let whole = |instructions| Exploration {
        instructions,
        ..Exploration::default()
    };
    let cut = |instructions| Exploration {
        is_cut_short: true,
        ..whole(instructions)
    };
    let killed = |instructions| Exploration {
        was_killed: true,
        ..cut(instructions)
    };
    let lossy = |instructions| Exploration {
        hindrances: vec![ReachHindrance::Lost(PathLoss::ConcretizedValues)],
        ..whole(instructions)
    };
    let seen = Exploration {
        witness: Some(Witness::default()),
        ..whole(9)
    };
    let (unknown, within) = ((ReachVerdict::Unknown, None), |bytes| {
        (ReachVerdict::Infeasible, Some(bytes))
    });

    assert_eq!(after(vec![whole(9); 9]), within(256));
    assert_eq!(after([whole(9), whole(9), cut(9), cut(9)]), within(16));
    assert_eq!(after([whole(9), lossy(9)]), within(4));
    assert_eq!(after([whole(9), whole(9), cut(9)]), unknown);
    assert_eq!(after([whole(9), cut(8), cut(9)]), unknown);
    assert_eq!(after([whole(9), cut(9), whole(9), cut(9)]), unknown);
    assert_eq!(after([whole(9), killed(9), killed(9)]), unknown);
    assert_eq!(after([whole(9), cut(9), cut(9), killed(10)]), unknown);
    assert_eq!(after([whole(9)]), unknown);
    assert_eq!(after([whole(9), cut(10)]), unknown);
    assert_eq!(after([whole(9), cut(8), cut(8), cut(8), cut(8)]), unknown);
    assert_eq!(after([whole(9), lossy(10), lossy(10), lossy(10)]), unknown);
    assert_eq!(after(vec![lossy(9); 9]), unknown);
    assert_eq!(after(vec![cut(9); 9]), unknown);
    assert_eq!(after([seen, whole(9), whole(9), whole(9)]), unknown);
}

#[test]
fn a_file_is_the_source_that_ends_most_like_it() {
    let sources = ["/w/src/io.c", "/w/lib/io.c", "/w/lib/stdio.c"].map(Arc::<str>::from);
    let found = |path| closest_source(Path::new(path), &sources).map(|it| &**it);
    assert_eq!(found("/ci/job/obj/../lib/io.c"), Ok("/w/lib/io.c"));
    assert_eq!(found("./stdio.c"), Ok("/w/lib/stdio.c"));
    assert_eq!(found("o.c"), Err(SourceMismatch::Unknown));
    let twice = found("io.c").unwrap_err().to_string();
    assert_eq!(
        twice,
        "matches /w/src/io.c and /w/lib/io.c; give more of its path"
    );
}

#[test]
fn sarif_is_read_through_its_indices_and_bases_and_alternative_flows_leave_their_common_lines() {
    let at = |line| json!({"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": line}}});
    let flow = |lines: &[u32]| {
        let steps = lines
            .iter()
            .map(|it| json!({"location": at(*it)}))
            .chain([json!({"index": 0})]);
        json!({"threadFlows": [{"locations": steps.collect_vec()}]})
    };
    let log = json!({"version": "2.1.0", "runs": [{"results": null}, {
        "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///my%20tree/"}},
        "artifacts": [{"location": {"uri": "a.c", "uriBaseId": "SRC"}}],
        "threadFlowLocations": [{"location": at(9)}],
        "results": [{"rule": {"id": "cpp/null"}, "locations": [at(9)], "codeFlows": [flow(&[2, 4, 7]), flow(&[2, 5, 7])]}],
    }]});
    let log = SarifLog::parse(&log.to_string()).unwrap();
    let result = log.results().exactly_one().ok().unwrap();
    assert_eq!(result.place.unwrap().to_string(), "/my tree/src/a.c:9");
    assert_eq!(
        result.flow.iter().map(|it| it.line).collect_vec(),
        [2, 7, 9]
    );
    assert_eq!(
        (result.warning.run, result.warning.rule.as_deref()),
        (1, Some("cpp/null"))
    );
}
