//! `coverage.txt`: one line for each trial, with its branch ids as Python prints a set.

use itertools::Itertools;
use rayon::prelude::*;

use crate::coverage::{BranchId, BranchSet};
use crate::interchange::error::{FilePosition, ImportFault};
use crate::interchange::limits;
use crate::model::FinishedTrial;

/// The line of a trial whose set is unknown, in a campaign that has some.
const UNKNOWN: &str = "None";

/// Gives each trial, in the order of the trials file, the set on its line.
pub(super) fn attach(
    text: &str,
    trials: &mut [FinishedTrial],
    trials_file: &str,
) -> Result<(), ImportFault> {
    let lines: Vec<(u64, &str)> = set_lines(text).take(limits::TRIALS + 1).collect();
    if lines.len() != trials.len() {
        return Err(ImportFault::SetCount {
            sets: set_lines(text).count(),
            trials_file: trials_file.to_owned(),
            trials: trials.len(),
        });
    }
    let attach_one = |(trial, (number, line)): (&mut FinishedTrial, (u64, &str))| {
        if line == UNKNOWN {
            return Ok(());
        }
        let set = parse_set(line).map_err(|cause| cause.at(FilePosition::Line(number)))?;
        if set.len() != trial.coverage {
            let fault = ImportFault::SetSize {
                branches: set.len(),
                trials_file: trials_file.to_owned(),
                trial: trial.id,
                coverage: trial.coverage,
            };
            return Err(fault.at(FilePosition::Line(number)));
        }
        trial.branches = Some(set);
        Ok(())
    };
    let attached = trials.par_iter_mut().zip(lines).map(attach_one);
    attached.find_first(Result::is_err).unwrap_or(Ok(()))
}

/// The lines that should hold a set, by number, less what a spreadsheet puts around them.
fn set_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let is_padding =
        |letter: char| letter.is_whitespace() || matches!(letter, '"' | ',' | ';' | '\u{1a}');
    let is_title = |line: &str| {
        line.starts_with(char::is_alphabetic)
            && !line.contains(['{', '['])
            && !line.ends_with("set()")
            && line != UNKNOWN
    };
    (1..)
        .zip(text.split(line_end))
        .map(move |(number, line)| (number, line.trim_matches(is_padding)))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        .skip_while(move |(_, line)| is_title(line))
}

fn parse_set(line: &str) -> Result<BranchSet, ImportFault> {
    let mut calls = ["set(", "frozenset("].into_iter();
    let argument = calls.find_map(|call| line.strip_prefix(call)?.strip_suffix(')'));
    let set = argument.unwrap_or(line);
    let mut brackets = [('{', '}'), ('[', ']')].into_iter();
    let items = brackets.find_map(|(open, close)| set.strip_prefix(open)?.strip_suffix(close));
    let mut ids = items
        .unwrap_or(set)
        .as_bytes()
        .split(|byte| matches!(byte, b',' | b' ' | b';' | b'\t' | b'\'' | b'"'))
        .filter(|word| !word.is_empty())
        .map(|word| {
            parse_id(word)
                .ok_or_else(|| ImportFault::BadBranchId(String::from_utf8_lossy(word).into_owned()))
        })
        .collect::<Result<Vec<BranchId>, ImportFault>>()?;
    ids.sort_unstable();
    Ok(ids.into_iter().collect())
}

pub(super) fn parse_id(digits: &[u8]) -> Option<BranchId> {
    let id = digits.iter().try_fold(0, |id: u32, byte| {
        Some(id * 10 + char::from(*byte).to_digit(10)?).filter(|id| *id <= limits::BRANCH_ID)
    });
    id.filter(|_| !digits.is_empty()).map(BranchId)
}

/// One line for each trial. `first_id` is the id in the files of the table's first branch.
pub(super) fn write(trials: &[FinishedTrial], first_id: u32) -> String {
    let line = |trial: &FinishedTrial| match &trial.branches {
        Some(set) => format!(
            "{{{}}}\n",
            set.iter().map(|id| id.0 + first_id).format(", ")
        ),
        None => format!("{UNKNOWN}\n"),
    };
    trials.par_iter().map(line).collect()
}
