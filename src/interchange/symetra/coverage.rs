//! `coverage.txt`: one line for each trial, with its branch ids as Python prints a set.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use super::set_lines::{SetLines, UNKNOWN};
use crate::coverage::{BranchId, BranchSet};
use crate::interchange::error::ImportFault;
use crate::interchange::limits;
use crate::model::FinishedTrial;

/// So much text is held at once, and parsed in parallel.
const BATCH_BYTES: usize = 16 << 20;

/// Gives each trial, in the order of the trials file, the set on its line.
pub(super) fn attach(
    path: &Path,
    trials: &mut [FinishedTrial],
    trials_file: &str,
) -> Result<(), ImportFault> {
    let mut lines = SetLines::open(path)?;
    let (mut sets, mut covered) = (0, BranchSet::new());
    loop {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(line) = lines.next_set()?
        {
            if sets + batch.len() == trials.len() {
                let fault = ImportFault::ExtraSet {
                    trials_file: trials_file.to_owned(),
                    trials: trials.len(),
                };
                return Err(fault.at(line.position));
            }
            bytes += line.text.len();
            batch.push(line);
        }
        let count = batch.len();
        // A file of another run is better told by its length than by its first set.
        if bytes < BATCH_BYTES && sets + count < trials.len() {
            return Err(ImportFault::SetCount {
                sets: sets + count,
                trials_file: trials_file.to_owned(),
                trials: trials.len(),
            });
        }
        if count == 0 {
            return Ok(());
        }
        let owners = &mut trials[sets..sets + count];
        let attached = owners.par_iter_mut().zip(batch).map(|(trial, line)| {
            attach_one(trial, &line.text, trials_file).map_err(|fault| fault.at(line.position))
        });
        attached.find_first(Result::is_err).transpose()?;
        covered |= &BranchSet::union_of(owners.iter().filter_map(|trial| trial.branches.as_ref()));
        ImportFault::limit(covered.len() as usize, limits::BRANCHES, "branches")?;
        sets += count;
    }
}

fn attach_one(trial: &mut FinishedTrial, line: &str, trials_file: &str) -> Result<(), ImportFault> {
    if line == UNKNOWN {
        return Ok(());
    }
    let set = parse_set(line)?;
    if set.len() != trial.coverage {
        return Err(ImportFault::SetSize {
            branches: set.len(),
            trials_file: trials_file.to_owned(),
            trial: trial.id,
            coverage: trial.coverage,
        });
    }
    trial.branches = Some(set);
    Ok(())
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

/// One line for each trial.
pub(super) fn write(trials: &[FinishedTrial]) -> String {
    let line = |trial: &FinishedTrial| match &trial.branches {
        Some(set) => format!("{{{}}}\n", set.iter().map(|id| id.0).format(", ")),
        None => format!("{UNKNOWN}\n"),
    };
    trials.par_iter().map(line).collect()
}
