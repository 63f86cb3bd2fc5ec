//! What each engine covered, as `kleetune report` shows it.

use std::cmp::Reverse;

use itertools::Itertools;

use super::output::{rough_time, table};
use crate::analytics::engines::EngineShare;

/// The text names this many of an engine's functions, and as many lines of each. JSON has every branch.
const MOST_LISTED: usize = 8;

pub fn describe(shares: &[EngineShare]) -> Option<String> {
    let rows = shares.iter().map(|it| {
        [
            it.engine.clone(),
            it.trials.to_string(),
            it.failed.to_string(),
            rough_time(it.seconds),
            it.branches.to_string(),
            it.alone.len().to_string(),
        ]
    });
    let overview = table(
        ["engine", "trials", "N_failed", "time", "branches", "alone"],
        rows,
    );
    let heading = format!(
        "Engines\nEach has the branches that its trials covered beyond their seeds.\n\n{overview}"
    );
    let own = shares
        .iter()
        .filter(|it| !it.alone.is_empty())
        .map(describe_own);
    (!shares.is_empty()).then(|| [heading].into_iter().chain(own).join("\n\n"))
}

fn describe_own(EngineShare { engine, alone, .. }: &EngineShare) -> String {
    let functions = alone
        .iter()
        .into_group_map_by(|it| (&it.file, &it.function));
    let rest = match functions.len().saturating_sub(MOST_LISTED) {
        0 => String::new(),
        more => format!("\n{more} more functions; --json lists every branch."),
    };
    let largest = functions
        .into_iter()
        .k_smallest_by_key(MOST_LISTED, |(place, all)| (Reverse(all.len()), *place));
    let rows = largest.map(|((file, function), branches)| {
        let mut lines = branches
            .iter()
            .map(|it| it.line.to_string())
            .dedup()
            .collect_vec();
        if lines.len() > MOST_LISTED {
            lines.splice(MOST_LISTED.., ["…".to_owned()]);
        }
        [
            branches.len().to_string(),
            function.clone(),
            format!("{file}:{}", lines.join(", ")),
        ]
    });
    format!(
        "Only {engine} covered:\n{}{rest}",
        table(["branches", "function", "lines"], rows)
    )
}
