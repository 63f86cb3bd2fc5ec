//! A report's curves as SVG, with a panel for each program.

use itertools::Itertools;

use crate::analytics::campaign_comparison::Spread;
use crate::analytics::study::{ArmResult, ProgramResult, StudyReport};
use crate::interchange::escaped::Escaped;

/// Okabe and Ito's, which the colour-blind can tell apart. Further arms repeat them with dashes.
const COLOURS: [&str; 7] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];
const DASHES: [&str; 3] = ["none", "6 3", "2 2"];
const COLUMNS: usize = 3;
const PANEL_WIDTH: usize = 340;
const PANEL_HEIGHT: usize = 250;
const PLOT_WIDTH: f64 = 265.0;
const PLOT_HEIGHT: f64 = 175.0;
const LINE_HEIGHT: usize = 18;
/// Of a letter, generously.
const LETTER_WIDTH: usize = 7;

pub fn svg(report: &StudyReport) -> String {
    let has_runs =
        |(_, arm): &(usize, &String)| report.programs.iter().any(|it| it.arm(arm).is_some());
    let arms = report.arms.iter().enumerate().filter(has_runs);
    let mut legend = arms
        .map(|(position, arm)| (Some(position), label(report, arm)))
        .collect_vec();
    legend.push((
        None,
        "Median of the runs, with their range shaded".to_owned(),
    ));

    let top = report.programs.len().div_ceil(COLUMNS) * PANEL_HEIGHT;
    let longest = legend
        .iter()
        .map(|(_, text)| text.chars().count())
        .max()
        .unwrap_or(0);
    let width =
        (report.programs.len().min(COLUMNS) * PANEL_WIDTH).max(100 + longest * LETTER_WIDTH);
    let height = top + (legend.len() + 1) * LINE_HEIGHT;
    let panels = report
        .programs
        .iter()
        .enumerate()
        .map(|(position, program)| {
            let (x, y) = (
                position % COLUMNS * PANEL_WIDTH + 60,
                position / COLUMNS * PANEL_HEIGHT + 35,
            );
            format!(
                "<g transform=\"translate({x} {y})\">\n{}</g>\n",
                panel(report, program)
            )
        });
    let legend = (1..).zip(&legend).map(|(line, (arm, text))| {
        let y = top + line * LINE_HEIGHT;
        let sample = arm.map(|arm| format!("<path d=\"M60 {} h24\" {}/>", y - 4, stroke(arm)));
        format!(
            "{}<text x=\"92\" y=\"{y}\">{}</text>\n",
            sample.unwrap_or_default(),
            Escaped(text)
        )
    });
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"sans-serif\" font-size=\"12\">\n<title>{}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
        Escaped(&report.name),
        panels.chain(legend).format("")
    )
}

fn label(report: &StudyReport, arm: &str) -> String {
    let mut results = report.programs.iter().filter_map(|it| it.arm(arm));
    match results.any(|it| it.origins.is_some()) {
        true => format!("{arm} (not all branches are KLEE's)"),
        false => arm.to_owned(),
    }
}

fn panel(report: &StudyReport, program: &ProgramResult) -> String {
    let end = report
        .steps
        .last()
        .copied()
        .unwrap_or_default()
        .max(f64::MIN_POSITIVE);
    let (unit, seconds) = match end {
        ..180.0 => ("Seconds", 1.0),
        ..10_800.0 => ("Minutes", 60.0),
        _ => ("Hours", 3600.0),
    };
    let highest = program.arms.iter().flat_map(|it| &it.acc).max();
    let highest = f64::from(highest.copied().unwrap_or(0).max(5));
    let x = |time: f64| time / end * PLOT_WIDTH;
    let y = |acc: f64| PLOT_HEIGHT * (1.0 - acc / highest / 1.05);
    let rows = ticks(highest).map(|acc| {
        let y = y(acc);
        format!("<path d=\"M0 {y:.1} h{PLOT_WIDTH}\" stroke=\"#ddd\"/><text x=\"-6\" y=\"{y:.1}\" dy=\"4\" text-anchor=\"end\">{acc}</text>\n")
    });
    let below = |x: f64, lines: f64, text: &str| {
        format!(
            "<text x=\"{x:.1}\" y=\"{}\" text-anchor=\"middle\">{text}</text>\n",
            PLOT_HEIGHT + 16.0 * lines
        )
    };
    let times = ticks(end / seconds).map(|time| below(x(time * seconds), 1.0, &time.to_string()));
    let stairs = |arm: &ArmResult, acc: fn(&Spread) -> f64| {
        let points = report
            .steps
            .iter()
            .zip(&arm.curve)
            .map(|(time, it)| (x(*time), y(acc(it))));
        let corners = points
            .tuple_windows()
            .flat_map(|(from, to)| [from, (to.0, from.1), to]);
        corners
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .dedup()
            .collect_vec()
    };
    let curves = report.arms.iter().enumerate().filter_map(|(position, name)| {
        let arm = program.arm(name)?;
        let lowest = stairs(arm, |it| it.min.into()).into_iter().rev();
        Some(format!(
            "<polygon points=\"{}\" fill=\"{}\" opacity=\"0.15\"/>\n<polyline points=\"{}\" {}/>\n",
            stairs(arm, |it| it.max.into()).into_iter().chain(lowest).join(" "),
            COLOURS[position % COLOURS.len()],
            stairs(arm, |it| it.median).join(" "),
            stroke(position)
        ))
    });
    format!(
        "<text y=\"-12\"><tspan font-weight=\"bold\">{}</tspan> ({})</text>\n\
         <text transform=\"translate(-46 {}) rotate(-90)\" text-anchor=\"middle\">Branches</text>\n{}{}",
        Escaped(&program.name),
        Escaped(&program.scope),
        PLOT_HEIGHT / 2.0,
        below(PLOT_WIDTH / 2.0, 2.0, unit),
        rows.chain(times).chain(curves).format("")
    )
}

/// Up to six round numbers, from 0 to at most `end`.
fn ticks(end: f64) -> impl Iterator<Item = f64> {
    let power = 10_f64.powf((end / 5.0).log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|it| it * power);
    let step = steps
        .into_iter()
        .find(|it| end / it < 6.0)
        .unwrap_or(10.0 * power);
    let all = (0..6).map(move |count| (f64::from(count) * step * 1e6).round() / 1e6);
    all.filter(move |tick| *tick <= end)
}

fn stroke(arm: usize) -> String {
    let (colour, dashes) = (
        COLOURS[arm % COLOURS.len()],
        DASHES[arm / COLOURS.len() % DASHES.len()],
    );
    format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.8\" stroke-dasharray=\"{dashes}\"")
}
