//! The comparison of two groups, A and B, in words and tables.

use std::iter;

use itertools::Itertools;

use super::text::figures;
use crate::analytics::code::{FileDifference, HotSpot, RegionHits};
use crate::analytics::comparison::{GroupComparison, ParameterDifference, TestStatistic};
use crate::analytics::stats::Proportion;
use crate::cli::output::{or_dash, table};
use crate::query::{CodeFile, CodeLine};

const FUNCTIONS_PER_FILE: usize = 3;
const VALUES_PER_SIDE: usize = 2;

pub fn comparison(comparison: &GroupComparison, [a, b]: [&str; 2]) -> String {
    let mut lines = vec![
        format!("A, {a}: {}", figures(&comparison.a)),
        format!("B, {b}: {}", figures(&comparison.b)),
        format!("merged: {}", figures(&comparison.merged)),
    ];
    if let Some(branches) = &comparison.branches {
        lines.push(format!(
            "{} branches only in A, {} only in B; complementarity {}",
            branches.only_a,
            branches.only_b,
            or_dash(comparison.complementarity)
        ));
    }
    if comparison.shared_trials > 0 {
        lines.push(format!(
            "{} trials are in both, and the tests count them for the smaller group only",
            comparison.shared_trials
        ));
    }
    let sizes = [comparison.a.size, comparison.b.size];
    let differing = comparison
        .parameters
        .iter()
        .filter(|it| it.is_significant());
    let rows = differing
        .filter_map(|it| parameter(it, sizes))
        .collect_vec();
    lines.push(format!(
        "\n{} of {} parameters differ, at a false discovery rate of 5%",
        rows.len(),
        comparison.parameters.len()
    ));
    if !rows.is_empty() {
        lines.push(table(
            ["parameter", "in A", "in B", "effect", "adjusted p"],
            rows,
        ));
    }
    lines.join("\n")
}

fn parameter(difference: &ParameterDifference, sizes: [u32; 2]) -> Option<[String; 5]> {
    let test = difference.test.as_ref()?;
    let shares = difference.bins.iter().map(|bin| {
        let shares = [(bin.a, sizes[0]), (bin.b, sizes[1])];
        (
            &bin.condition,
            shares.map(|(hits, size)| Proportion::new(hits, size).rate()),
        )
    });
    let share = |value: &_, share: f64| format!("{value} {:.0}%", share * 100.0);
    let ([in_a, in_b], effect) = match &test.statistic {
        TestStatistic::Welch { cohens_d, .. } => (
            [difference.mean_a?, difference.mean_b?].map(|mean| format!("mean {mean:.2}")),
            format!("d {cohens_d:.2}"),
        ),
        TestStatistic::Fisher {
            condition,
            odds_ratio,
        } => {
            let (_, shares) = shares.clone().find(|(value, _)| *value == condition)?;
            (
                shares.map(|it| share(condition, it)),
                format!("odds ratio {odds_ratio:.3}"),
            )
        }
        TestStatistic::ChiSquare { cramers_v, .. } => {
            let commonest = |side: usize| {
                shares
                    .clone()
                    .k_smallest_by(VALUES_PER_SIDE, |(_, a), (_, b)| {
                        b[side].total_cmp(&a[side])
                    })
                    .map(|(value, shares)| share(value, shares[side]))
                    .join(", ")
            };
            ([0, 1].map(commonest), format!("V {cramers_v:.2}"))
        }
    };
    let adjusted_p = format!("{:.1e}", test.adjusted_p);
    Some([difference.name.clone(), in_a, in_b, effect, adjusted_p])
}

pub fn files(files: &[FileDifference]) -> String {
    if files.is_empty() {
        return "The campaign was imported without its branches' places; see --branches."
            .to_owned();
    }
    let row = |name: String, hits: &RegionHits| {
        [
            name,
            hits.branches.to_string(),
            hits.covered_a.to_string(),
            hits.covered_b.to_string(),
            hits.only_a.to_string(),
            hits.only_b.to_string(),
            format!("{:.1}", hits.difference),
        ]
    };
    let rows = files.iter().flat_map(|file| {
        let functions = file.functions.iter().filter(|it| it.hits.difference > 0.0);
        let functions = functions.take(FUNCTIONS_PER_FILE);
        iter::once(row(file.file.clone(), &file.hits))
            .chain(functions.map(|it| row(format!("  {}", it.name), &it.hits)))
    });
    let header = [
        "file",
        "branches",
        "by A",
        "by B",
        "only A",
        "only B",
        "difference",
    ];
    table(header, rows)
}

/// The lines that have a branch, with the share of each group that reached them.
pub fn file(code: &CodeFile) -> String {
    let text = code
        .text
        .as_deref()
        .unwrap_or_default()
        .lines()
        .collect_vec();
    let rate = |hits, size| format!("{:.0}%", Proportion::new(hits, size).rate() * 100.0);
    let rows = code.lines.iter().map(|line| {
        let spot = code.hot_spots.iter().find(|spot| spot.line == line.line);
        let missed = line.branches.iter().filter(|it| it.hits_a + it.hits_b == 0);
        let source = (line.line as usize)
            .checked_sub(1)
            .and_then(|at| text.get(at));
        [
            line.line.to_string(),
            rate(line.hits_a, code.size_a),
            rate(line.hits_b, code.size_b),
            format!("{} of {}", missed.count(), line.branches.len()),
            spot.map_or_else(String::new, |it| format!("{}, {}", it.forks_a, it.forks_b)),
            source.map_or("", |source| source.trim()).to_owned(),
        ]
    });
    let lines = table(["line", "A", "B", "uncovered", "forks", &code.file], rows);
    format!("{lines}\n\n{}", code.notice.as_deref().unwrap_or_default())
}

pub fn hot_spots(spots: &[HotSpot]) -> String {
    if spots.is_empty() {
        return "No trial of these groups has KLEE's statistics.".to_owned();
    }
    let rows = spots.iter().map(|spot| {
        let place = format!("{}:{}", spot.file, spot.line);
        [spot.forks_a.to_string(), spot.forks_b.to_string(), place]
    });
    table(["forks in A", "forks in B", "line"], rows)
}

pub fn line(line: &CodeLine) -> String {
    let rows = line.branches.iter().map(|branch| {
        let test = branch.test.as_ref();
        [
            branch.branch.0.to_string(),
            or_dash(test.map(|test| test.id)),
            or_dash(test.and_then(|test| test.trial)),
        ]
    });
    format!(
        "{}\n\n{} trials reached the line\n{}",
        table(["branch", "test", "of trial"], rows),
        line.trials.len(),
        line.trials.iter().format(",")
    )
}
