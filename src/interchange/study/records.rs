//! A study's figures for programs to read: CSV, and the archive from which all can be recomputed.

use itertools::Itertools;
use serde::Serialize;

use super::tables::{cells, origins};
use super::{latex, markdown, svg};
use crate::analytics::study::{ArmResult, CountedRun, ProgramResult, StudyReport};
use crate::coverage::BranchSet;
use crate::interchange::cell::write_text;
use crate::interchange::exported_file::ExportedFile;
use crate::model::AccByOrigin;

/// A row for each program and arm.
pub fn csv(report: &StudyReport) -> Vec<u8> {
    let row = |(program, arm): (&ProgramResult, &ArmResult)| {
        vec![
            write_text(&program.name),
            write_text(&arm.name),
            or_empty(report.at),
            arm.acc.len().to_string(),
            arm.median.to_string(),
            arm.low.to_string(),
            arm.high.to_string(),
            format!("{:.4}", arm.confidence),
            or_empty(arm.unique_branches),
            arm.bugs.to_string(),
            arm.unique_bugs.len().to_string(),
            origins(arm).to_owned(),
            write_text(&program.scope),
        ]
    };
    let header = "program,arm,seconds,runs,median,low,high,confidence,unique_branches,bugs,unique_bugs,origins,scope";
    table(header, cells(report).map(row))
}

/// `file` is the study's own, without its secrets.
pub fn archive(report: &StudyReport, runs: &[CountedRun], file: String) -> Vec<ExportedFile> {
    vec![
        ExportedFile::new("study.toml", file),
        ExportedFile::new(
            "runs.json",
            json(&runs.iter().map(RunRecord::of).collect_vec()),
        ),
        ExportedFile::new("report.json", json(report)),
        ExportedFile::new("recompute.py", include_str!("recompute.py")),
        ExportedFile::new("runs.csv", runs_csv(runs)),
        ExportedFile::new("medians.csv", csv(report)),
        ExportedFile::new("pairs.csv", pairs_csv(report)),
        ExportedFile::new("report.md", markdown(report)),
        ExportedFile::new("report.tex", latex(report)),
        ExportedFile::new("curves.svg", svg(report)),
    ]
}

#[derive(Serialize)]
struct RunRecord<'a> {
    #[serde(flatten)]
    run: &'a CountedRun,
    acc_by_origin: AccByOrigin,
    curve: &'a [u32],
    bugs: Vec<&'a String>,
    branches: String,
}

impl<'a> RunRecord<'a> {
    fn of(run: &'a CountedRun) -> Self {
        Self {
            run,
            acc_by_origin: run.found.acc,
            curve: &run.found.curve,
            bugs: run.found.bugs.iter().collect(),
            branches: as_number(&run.found.branches),
        }
    }
}

/// In hexadecimal, with bit N set for branch N.
fn as_number(branches: &BranchSet) -> String {
    let mut bytes = vec![0_u8];
    for branch in branches.iter() {
        let position = branch.0 as usize / 8;
        bytes.resize(bytes.len().max(position + 1), 0);
        bytes[position] |= 1 << (branch.0 % 8);
    }
    format!("{:02x}", bytes.iter().rev().format(""))
}

fn runs_csv(runs: &[CountedRun]) -> Vec<u8> {
    let row = |run: &CountedRun| {
        let (acc, hosts) = (
            run.found.acc,
            run.machines.iter().map(|it| &it.host).join(" "),
        );
        let names = [&run.slot.program, &run.slot.arm, &run.campaign, &hosts];
        let counts = [
            run.slot.repeat,
            run.cores,
            acc.total(),
            acc.klee,
            acc.examples,
            acc.mutation,
        ];
        let cells = names
            .map(|it| write_text(it))
            .into_iter()
            .chain(counts.map(|it| it.to_string()));
        cells
            .chain([run.seed.to_string(), format!("{:.1}", run.seconds)])
            .collect()
    };
    table(
        "program,arm,campaign,hosts,repeat,cores,acc,klee,examples,mutation,seed,seconds",
        runs.iter().map(row),
    )
}

fn pairs_csv(report: &StudyReport) -> Vec<u8> {
    let rows = report.programs.iter().flat_map(|program| {
        program.pairs.iter().map(|it| {
            let names = [&program.name, &it.pair.a, &it.pair.b].map(|name| write_text(name));
            let figures = [it.pair.a12, it.pair.u, it.pair.p, it.p_corrected]
                .map(|figure| figure.to_string());
            [&names[..], &[or_empty(it.pair.ratio)], &figures].concat()
        })
    });
    table("program,arm,against,ratio,a12,u,p,p_corrected", rows)
}

fn or_empty(figure: Option<impl ToString>) -> String {
    figure.map(|it| it.to_string()).unwrap_or_default()
}

fn table(header: &str, rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = ::csv::Writer::from_writer(format!("{header}\n").into_bytes());
    for row in rows {
        writer
            .write_record(row)
            .expect("the rows are equally long, and go to memory");
    }
    writer.into_inner().expect("it writes to memory")
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("every key is a text")
}
