//! What a search may say of a goal.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::reach::{BoundsLadder, ReachBounds, ReachSearch, SearchEnd};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "lowercase")]
pub enum ReachVerdict {
    /// A test from `main` passes the line in a native replay.
    Reached,
    /// A path from another function comes there. Its callers may rule it out.
    Feasible,
    /// No path within the bounds comes there.
    Infeasible,
    Unknown,
}

#[derive(Debug)]
pub struct Judgement {
    pub verdict: ReachVerdict,
    /// In whole sentences.
    pub explanation: String,
    /// The function that a path or a proof starts at, unless that is `main`.
    pub function: Option<String>,
    pub bounds: Option<ReachBounds>,
}

pub fn judge(search: &ReachSearch, goal: usize) -> Judgement {
    let (asked, standing) = (&search.goals[goal], &search.standings[goal]);
    // The linker gives a number to a static function whose name is taken.
    let function = asked
        .function
        .as_deref()
        .and_then(|it| it.split('.').next());
    let there = match asked.route.len() {
        0 | 1 => "this line".to_owned(),
        count => format!("the {count} lines of its code flow in order"),
    };
    let checked = |ladder: &BoundsLadder| {
        ladder
            .proof
            .as_ref()
            .filter(|it| it.is_checked)
            .map(|it| it.bounds)
    };
    let inside = checked(&standing.from_function).filter(|_| !standing.from_main.has_witness);
    let bounds = checked(&standing.from_main).or(inside);
    let name = function.unwrap_or_default();
    let (verdict, explanation, function, bounds) = match bounds {
        _ if search.is_reached(goal) => (
            ReachVerdict::Reached,
            format!("A native replay of the test passes {there}."),
            None,
            None,
        ),
        _ if standing.values.is_some() => {
            let text = format!("A path from `{name}` passes {there}. Its callers may rule it out.");
            (ReachVerdict::Feasible, text, function, None)
        }
        Some(ReachBounds::Inputs(inputs)) => {
            let text = format!("No path from `main` passes {there}, with {inputs}.");
            (ReachVerdict::Infeasible, text, None, bounds)
        }
        Some(ReachBounds::Pointers(pointers)) => {
            let text = format!("No path from `{name}` passes {there}, with {pointers}.");
            (ReachVerdict::Infeasible, text, function, bounds)
        }
        None => (ReachVerdict::Unknown, why_unknown(search, goal), None, None),
    };
    Judgement {
        verdict,
        explanation,
        function: function.map(str::to_owned),
        bounds,
    }
}

/// How near it came, and what stopped it.
fn why_unknown(search: &ReachSearch, goal: usize) -> String {
    let (asked, standing) = (&search.goals[goal], &search.standings[goal]);
    let steps = (asked.route.len() > 1).then(|| {
        format!(
            "a test passes {} of the {} lines of its code flow",
            standing.steps,
            asked.route.len()
        )
    });
    let nearest = standing.nearest.as_ref().map(|it| {
        let file = it.file.rsplit('/').next().unwrap_or_default();
        match it.decisions {
            0 => format!(
                "test {} comes to {file}:{}, and no decision lies between",
                it.test, it.line
            ),
            1 => format!(
                "test {} turns away at {file}:{}, the last decision",
                it.test, it.line
            ),
            count => format!(
                "test {} turns away at {file}:{}, {count} decisions before",
                it.test, it.line
            ),
        }
    });
    let is_cut_short = [&standing.from_main, &standing.from_function]
        .iter()
        .any(|it| it.timeouts > 0);
    let end = match &search.progress.end {
        _ if asked.obstacle.is_some() => asked.obstacle.clone(),
        None => Some("the search goes on".to_owned()),
        Some(SearchEnd::TimeOver) if is_cut_short => {
            Some("the time ran out with paths left to explore".to_owned())
        }
        Some(SearchEnd::TimeOver) => Some("the time ran out".to_owned()),
        Some(SearchEnd::Stopped) => Some("the search was stopped".to_owned()),
        Some(SearchEnd::Failed { reason }) => Some(format!("the search failed: {reason}")),
        Some(SearchEnd::Done) => None,
    };
    let hindrances = standing.hindrances.iter().map(ToString::to_string);
    let parts = steps
        .into_iter()
        .chain(nearest)
        .chain(hindrances)
        .chain(end);
    let mut text = parts.collect_vec().join("; ") + ".";
    if let Some(first) = text.get_mut(..1).filter(|_| asked.obstacle.is_none()) {
        first.make_ascii_uppercase();
    }
    text
}
