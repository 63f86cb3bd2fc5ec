//! A report as tables of plain text, which every format shows alike.

use itertools::Itertools;

use crate::analytics::study::{ArmResult, CorrectedPair, ProgramResult, StudyReport};

pub struct StudyTable {
    pub caption: String,
    pub header: Vec<&'static str>,
    /// How many of the first columns hold words. The others hold figures.
    pub labels: usize,
    pub rows: Vec<Vec<String>>,
}

/// Those that have rows.
pub fn tables(report: &StudyReport) -> Vec<StudyTable> {
    let all = [
        medians(report),
        pairs(report),
        ranks(report),
        ratios(report),
        unique_bugs(report),
    ];
    all.into_iter().filter(|it| !it.rows.is_empty()).collect()
}

/// What the figures are of, as in `after 10m`.
pub(super) fn moment(report: &StudyReport) -> String {
    let span = |at| humantime::format_duration(std::time::Duration::from_secs_f64(at));
    report.at.map_or("at each run's end".to_owned(), |at| {
        format!("after {}", span(at))
    })
}

pub(super) fn cells(report: &StudyReport) -> impl Iterator<Item = (&ProgramResult, &ArmResult)> {
    let programs = report.programs.iter();
    programs.flat_map(|program| program.arms.iter().map(move |arm| (program, arm)))
}

pub(super) fn origins(arm: &ArmResult) -> &str {
    arm.origins.as_deref().unwrap_or("KLEE")
}

fn medians(report: &StudyReport) -> StudyTable {
    let row = |(program, arm): (&ProgramResult, &ArmResult)| {
        vec![
            program.name.clone(),
            arm.name.clone(),
            origins(arm).to_owned(),
            arm.acc.len().to_string(),
            arm.median.to_string(),
            match arm.acc.len() {
                1 => "-".to_owned(),
                _ => format!(
                    "{}-{} ({}%)",
                    arm.low,
                    arm.high,
                    (100.0 * arm.confidence + 1e-9).floor()
                ),
            },
            arm.unique_branches
                .map_or("-".to_owned(), |it| it.to_string()),
            arm.bugs.to_string(),
            arm.unique_bugs.len().to_string(),
        ]
    };
    let scopes = report.programs.iter().map(|it| &it.scope).all_equal_value();
    let each = || {
        report
            .programs
            .iter()
            .map(|it| format!("{} in {}", it.scope, it.name))
            .join("; ")
    };
    let scope = scopes.map_or_else(|_| each(), String::clone);
    StudyTable {
        caption: format!(
            "Branches covered {}, with the median's interval and its confidence. Scope: {scope}.",
            moment(report)
        ),
        header: vec![
            "Program",
            "Arm",
            "Origins",
            "Runs",
            "Median",
            "Interval",
            "Unique",
            "Bugs",
            "Unique bugs",
        ],
        labels: 3,
        rows: cells(report).map(row).collect(),
    }
}

fn pairs(report: &StudyReport) -> StudyTable {
    let row = |program: &ProgramResult, CorrectedPair { pair, p_corrected }: &CorrectedPair| {
        vec![
            program.name.clone(),
            pair.a.clone(),
            pair.b.clone(),
            ratio(pair.ratio),
            format!("{:.2}", pair.a12),
            pair.u.to_string(),
            chance(pair.p),
            chance(*p_corrected),
        ]
    };
    let programs = report.programs.iter();
    StudyTable {
        caption: "Mann-Whitney's U, two-sided, with Holm's correction for each program's pairs."
            .to_owned(),
        header: vec![
            "Program",
            "Arm",
            "Against",
            "Ratio",
            "A12",
            "U",
            "p",
            "Corrected p",
        ],
        labels: 3,
        rows: programs
            .flat_map(|it| it.pairs.iter().map(move |pair| row(it, pair)))
            .collect(),
    }
}

fn ranks(StudyReport { overall, .. }: &StudyReport) -> StudyTable {
    let friedman = overall
        .friedman_p
        .map(|p| format!(" Friedman's p: {}.", chance(p)));
    let arms = overall
        .arms
        .iter()
        .sorted_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank));
    StudyTable {
        caption: format!(
            "Across the programs that have every arm ({}).{}",
            overall.programs,
            friedman.unwrap_or_default()
        ),
        header: vec!["Arm", "Geometric mean", "Mean rank"],
        labels: 1,
        rows: arms
            .map(|it| {
                vec![
                    it.name.clone(),
                    format!("{:.1}", it.geometric_mean),
                    format!("{:.2}", it.mean_rank),
                ]
            })
            .collect(),
    }
}

fn ratios(StudyReport { overall, .. }: &StudyReport) -> StudyTable {
    let rows = overall.pairs.iter().map(|it| {
        let counts = [it.programs, it.wins, it.losses].map(|count| count.to_string());
        [[it.a.clone(), it.b.clone(), ratio(it.ratio)], counts].concat()
    });
    StudyTable {
        caption: "The geometric mean of the ratios of two arms' medians.".to_owned(),
        header: vec!["Arm", "Against", "Ratio", "Programs", "Wins", "Losses"],
        labels: 2,
        rows: rows.collect(),
    }
}

fn unique_bugs(report: &StudyReport) -> StudyTable {
    let rows = cells(report).flat_map(|(program, arm)| {
        let places = arm.unique_bugs.iter();
        places.map(|place| vec![program.name.clone(), arm.name.clone(), place.clone()])
    });
    StudyTable {
        caption: "Bugs that only one arm found.".to_owned(),
        header: vec!["Program", "Arm", "Place"],
        labels: 3,
        rows: rows.collect(),
    }
}

fn ratio(ratio: Option<f64>) -> String {
    ratio.map_or("-".to_owned(), |it| format!("{it:.2}"))
}

fn chance(p: f64) -> String {
    if p < 0.001 {
        "<0.001".to_owned()
    } else {
        format!("{p:.3}")
    }
}
