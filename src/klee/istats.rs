//! `run.istats`: KLEE's figures for each instruction, in callgrind's format.
//!
//! It always has the solver's time, and with `--use-call-paths`, the default, what each call cost
//! in all. A KLEE that was killed while it rewrote the file leaves one torn row.

use std::collections::{BTreeMap, HashSet};
use std::io::BufRead;

use crate::model::Cost;

/// A function of which KLEE ran something.
#[derive(Debug, Default)]
pub(super) struct ExecutedFunction {
    pub name: String,
    /// By file, and then by line. What was inlined keeps its own file.
    pub files: BTreeMap<String, BTreeMap<u32, ExecutedLine>>,
}

#[derive(Debug, Default)]
pub(super) struct ExecutedLine {
    /// Of the line's own instructions.
    pub cost: Cost,
    /// Each function that it called, with the cost of everything below that call.
    pub calls: Vec<(String, Cost)>,
}

impl ExecutedFunction {
    pub fn lines(&self) -> impl Iterator<Item = (&str, u32, &ExecutedLine)> {
        self.files.iter().flat_map(|(file, lines)| {
            lines
                .iter()
                .map(move |(&number, line)| (file.as_str(), number, line))
        })
    }

    pub fn calls_any(&self, functions: &HashSet<&str>) -> bool {
        let mut calls = self.lines().flat_map(|(.., line)| &line.calls);
        calls.any(|(callee, _)| functions.contains(callee.as_str()))
    }

    fn line_mut(&mut self, file: &str, line: u32) -> &mut ExecutedLine {
        let lines = self.files.entry(file.to_owned()).or_default();
        lines.entry(line).or_default()
    }
}

pub(super) fn executed_functions(mut istats: impl BufRead) -> Vec<ExecutedFunction> {
    let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
    let mut functions = Vec::new();
    let mut function = ExecutedFunction::default();
    let mut layout: Option<IstatsLayout> = None;
    let (mut file, mut callee) = (String::new(), None);
    let mut buffer = Vec::new();
    while istats
        .read_until(b'\n', &mut buffer)
        .is_ok_and(|read| read > 0)
    {
        let row = buffer.trim_ascii_end();
        if row.first().is_some_and(u8::is_ascii_digit) {
            let callee = callee.take();
            if let Some((line, cost)) = layout.as_ref().and_then(|layout| layout.read(row)) {
                let line = function.line_mut(&file, line);
                match callee {
                    Some(callee) => line.calls.push((callee, cost)),
                    None => line.cost += cost,
                }
            }
        } else if let Some(name) = row.strip_prefix(b"fl=") {
            file = text(name);
        } else if let Some(name) = row.strip_prefix(b"fn=") {
            functions.push(std::mem::take(&mut function));
            function.name = text(name);
        } else if let Some(name) = row.strip_prefix(b"cfn=") {
            callee = Some(text(name));
        } else if let Some(events) = row.strip_prefix(b"events: ") {
            layout = Some(IstatsLayout::of(events));
        }
        buffer.clear();
    }
    functions.push(function);
    functions.retain(|function| !function.files.is_empty());
    functions
}

/// The shape of a row: the instruction, its source line, then one cell for each event.
struct IstatsLayout {
    instructions: Option<usize>,
    forks: Option<usize>,
    solver_microseconds: Option<usize>,
    count: usize,
}

impl IstatsLayout {
    fn of(events: &[u8]) -> Self {
        let column = |name: &[u8]| Some(2 + cells(events).position(|event| event == name)?);
        Self {
            instructions: column(b"I"),
            forks: column(b"Forks"),
            solver_microseconds: column(b"Qtime"),
            count: 2 + cells(events).count(),
        }
    }

    /// `None` for the many instructions that never ran, and for a torn row.
    fn read(&self, row: &[u8]) -> Option<(u32, Cost)> {
        let never_ran = |column| cells(row).nth(column) == Some(b"0");
        if self.instructions.is_some_and(never_ran) {
            return None;
        }
        let row: Vec<_> = cells(row).collect();
        if row.len() != self.count {
            return None;
        }
        let number = |column: Option<usize>| match column {
            Some(column) => str::from_utf8(row[column]).ok()?.parse::<u64>().ok(),
            None => Some(0),
        };
        let cost = Cost {
            solver_seconds: number(self.solver_microseconds)? as f64 / 1e6,
            forks: number(self.forks)?,
            instructions: number(self.instructions)?,
            ..Cost::default()
        };
        Some((number(Some(1))?.try_into().ok()?, cost))
    }
}

fn cells(row: &[u8]) -> impl Iterator<Item = &[u8]> {
    row.split(|&byte| byte == b' ')
}
