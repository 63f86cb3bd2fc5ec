//! Gaps in words.

use itertools::Itertools;

use super::output::{or_dash, table};
use crate::query::{ExcerptLine, Gap, GapList, GapResult};

/// A list shows no more of a test than this. `show` has all of it.
const MOST_TEST_LETTERS: usize = 240;

pub fn list(name: &str, list: &GapList) -> String {
    let scope = list.scope.as_ref().map(|it| format!(" (scope: {it})"));
    let title = format!("{name}{}", scope.unwrap_or_default());
    let heading = match (list.total, list.uncovered) {
        (0, 0) => format!("{title} has no gap: every branch is covered."),
        (0, uncovered) => format!(
            "{title} has no gap: no test arrives at any of its {uncovered} uncovered branches."
        ),
        (total, uncovered) => format!(
            "{title}: {total} gaps, which hold {} of the {uncovered} uncovered branches. The largest:",
            list.attributed
        ),
    };
    let more = list.gaps.first().map(|first| {
        format!(
            "`kleetune gaps {name} show {}` has a gap's source and its other actions.",
            first.id.0
        )
    });
    let taken = (!list.results.is_empty()).then(|| results(&list.results));
    let shared = (!list.shared.is_empty()).then(|| {
        "These have little behind them alone, but share much with a few others:".to_owned()
    });
    let gaps = list
        .gaps
        .iter()
        .map(in_brief)
        .chain(shared)
        .chain(list.shared.iter().map(in_brief));
    [heading]
        .into_iter()
        .chain(gaps)
        .chain(taken)
        .chain(more)
        .join("\n\n")
}

pub fn hint(name: &str, list: &GapList) -> String {
    let rows = list.gaps.iter().chain(list.shared.first()).map(|gap| {
        let place = format!("{} in {}", gap.place, gap.function);
        [
            gap.behind.to_string(),
            gap.shared.to_string(),
            place,
            or_dash(destination(gap)),
        ]
    });
    format!(
        "The largest gaps\n{}\n`kleetune gaps {name}` has their causes, and what to do about each.",
        table(
            ["branches behind", "shared", "where", "no test goes to"],
            rows
        )
    )
}

fn in_brief(gap: &Gap) -> String {
    let script = gap.command.as_ref().map(|script| script.lines().join("; "));
    let test = gap.test.map(|test| match script {
        Some(script) if script.len() <= MOST_TEST_LETTERS && !script.contains('#') => {
            format!("{test}: {script}")
        }
        _ => test.to_string(),
    });
    let action = gap
        .actions
        .first()
        .map(|it| format!("{}: {}", it.label, it.command));
    let facts = [
        ("condition", gap.condition.clone()),
        ("never to", destination(gap)),
        ("cause", gap.cause.as_ref().map(|it| it.text.clone())),
        ("near test", test),
        ("action", action),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(name, fact)| Some((name, fact?)));
    let taken = gap.results.iter().map(|it| ("done", result(it)));
    let lines = facts
        .chain(taken)
        .map(|(name, fact)| format!("  {name:<10} {fact}"));
    [heading(gap)].into_iter().chain(lines).join("\n")
}

pub fn in_full(gap: &Gap) -> String {
    let indented = |text: &str| text.lines().map(|line| format!("  {line}")).join("\n");
    let target = gap.destination.as_ref();
    let test = gap.test.map(|test| {
        let script = indented(gap.command.as_deref().unwrap_or_default());
        format!("The nearest test is {test}:\n{script}")
    });
    let mut actions = gap
        .actions
        .iter()
        .map(|it| format!("{}:\n  {}", it.label, it.command));
    let paragraphs = [
        Some(format!(
            "{}\n{}",
            heading(gap),
            excerpt(&gap.source, gap.line)
        )),
        target.map(|to| {
            format!(
                "No test goes on to {}:\n{}",
                to.place,
                excerpt(&to.source, to.line)
            )
        }),
        gap.cause.as_ref().map(|it| it.text.clone()),
        test,
        Some(actions.join("\n")),
        Some(gap.results.iter().map(result).join("\n")),
    ];
    paragraphs
        .into_iter()
        .flatten()
        .filter(|it| !it.is_empty())
        .join("\n\n")
}

pub fn results(results: &[GapResult]) -> String {
    if results.is_empty() {
        return "No action has been taken on a gap.".to_owned();
    }
    let rows = results.iter().map(|it| {
        let gained = format!("{} of {}", it.gained, it.branches);
        [
            format!("{:.0}", it.made_at),
            it.place.clone(),
            it.action.clone(),
            gained,
        ]
    });
    table(["taken", "gap", "action", "branches gained"], rows)
}

fn heading(gap: &Gap) -> String {
    let shared = match gap.shared {
        0 => String::new(),
        more => format!(", and {more} more that it shares with a few others"),
    };
    format!(
        "gap {}: {} in {}, {} behind it{shared}",
        gap.id.0, gap.place, gap.function, gap.behind
    )
}

fn destination(gap: &Gap) -> Option<String> {
    let to = gap.destination.as_ref()?;
    if to.callee.is_none() && to.place == gap.place {
        return Some("the rest of that line".to_owned());
    }
    let text = to.source.iter().find(|it| it.line == to.line);
    let what = to.callee.as_deref().or(text.map(|it| it.text.trim()));
    Some(format!("{}  {}", to.place, what.unwrap_or_default()))
}

fn result(result: &GapResult) -> String {
    let GapResult {
        action,
        made_at,
        gained,
        branches,
        ..
    } = result;
    format!("{action}, at {made_at:.0}: {gained} of {branches} branches gained since")
}

fn excerpt(lines: &[ExcerptLine], marked: u32) -> String {
    let numbered = |ExcerptLine { line, text }: &ExcerptLine| {
        format!(
            "{} {line:>5}  {text}",
            if *line == marked { '>' } else { ' ' }
        )
    };
    lines.iter().map(numbered).join("\n")
}
