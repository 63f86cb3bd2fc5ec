//! Joins the trials file's parameters with the declared ones, into configurations and spaces.

use std::collections::HashMap;

use itertools::Itertools;

use super::facts::{Facts, named_twice};
use super::parameters::Declaration;
use super::sheet::{Field, Sheet};
use crate::interchange::cell::{Cell, Word};
use crate::interchange::column::{BadCell, ImportedColumn, ImportedValues};
use crate::interchange::error::ImportFault;
use crate::interchange::names::{self, SYM_FILES, SYM_FILES_COUNT, SYM_FILES_SIZE};
use crate::interchange::wording::some_of;
use crate::interchange::{fit, limits};
use crate::model::FinishedTrial;
use crate::space::{Parameter, Space, Value, did_you_mean, slips_between};

const ENTRIES: &str = "parameters and values, summed over the iterations";

/// Gives the trials, in the file's order, their configurations.
/// Returns the spaces of the earlier iterations, and that of the last.
pub(super) fn configure(
    trials: &mut [FinishedTrial],
    facts: &Facts,
    declaration: Option<&Declaration>,
    notices: &mut Vec<String>,
) -> Result<(Vec<Space>, Space), ImportFault> {
    let observed = observe(facts, declaration, notices)?;
    let iterations = trials.iter().map(|trial| trial.iteration.0 as usize).max();
    let mut spaces = match declaration {
        Some(Declaration::ExportedSpaces(exact)) => exact.spaces.clone(),
        _ => vec![Space::default()],
    };
    let mut widened = Vec::new();
    let mut added_entries = 0;
    for column in &observed {
        let parameter = match (
            declaration,
            declaration.and_then(|all| all.parameter(&column.name)),
        ) {
            (Some(Declaration::ExportedSpaces(_)), Some(_)) => continue,
            _ if !fit::can_take(&column.name, &Value::Unset) => continue,
            (_, Some(declared)) => {
                let mut parameter = declared.clone();
                widened.extend(fit::complete(&mut parameter, &column.values)?);
                parameter
            }
            (_, None) => fit::infer(column)?,
        };
        added_entries += spaces.len() * (1 + parameter.value_count());
        ImportFault::limit(added_entries, limits::SPACE_ENTRIES, ENTRIES)?;
        for space in &mut spaces {
            space.fixed.remove(&parameter.name);
            space.parameters.push(parameter.clone());
        }
    }
    let last = spaces.last().cloned().unwrap_or_default();
    let copies = iterations.unwrap_or_default().saturating_sub(spaces.len());
    ImportFault::limit(copies * entries_in(&last), limits::SPACE_ENTRIES, ENTRIES)?;
    spaces.extend(std::iter::repeat_n(last, copies));

    let by_iteration = (0..trials.len()).into_group_map_by(|trial| trials[*trial].iteration.0);
    for (number, space) in (1..).zip(&mut spaces) {
        let members = by_iteration.get(&number).map_or(&[][..], Vec::as_slice);
        let mut parameters: HashMap<String, &mut Parameter> = space
            .parameters
            .iter_mut()
            .map(|parameter| (parameter.name.clone(), parameter))
            .collect();
        for column in &observed {
            let mut values = members.iter().map(|trial| &column.values[*trial]);
            // Otherwise the parameter was added in a later iteration.
            if parameters.contains_key(&column.name) || values.any(|it| *it != Value::Unset) {
                for &trial in members {
                    let value = column.values[trial].clone();
                    trials[trial].configuration.set(&column.name, value);
                }
            }
        }
        for column in &observed {
            if let Some(parameter) = parameters.get_mut(&column.name) {
                let outside = members
                    .iter()
                    .filter(|trial| trials[**trial].had_use_for(parameter))
                    .map(|trial| &column.values[*trial])
                    .unique()
                    .filter(|value| !parameter.admits(value))
                    .collect_vec();
                widened.extend(fit::widen(parameter, &outside)?);
            }
        }
        space.validate()?;
        for &trial in members {
            let configuration = &mut trials[trial].configuration;
            *configuration = space.without_unmet(std::mem::take(configuration));
        }
    }
    notices.extend(fit::widening_notice(&widened));
    notices.extend(fit::unusable_notices(&observed));
    notices.extend(fit::lookalike_notice(&observed));
    let last = spaces.pop().unwrap_or_default();
    Ok((spaces, last))
}

fn entries_in(space: &Space) -> usize {
    let values: usize = space.parameters.iter().map(Parameter::value_count).sum();
    space.names().count() + space.forbidden.len() + values
}

/// Reads each parameter's values, and says where the two files name different parameters.
fn observe(
    facts: &Facts,
    declaration: Option<&Declaration>,
    notices: &mut Vec<String>,
) -> Result<Vec<ImportedValues>, ImportFault> {
    let sheet = facts.sheet;
    let declared = |name: &str| declaration.and_then(|all| all.parameter(name));
    let declared_names = declaration.into_iter().flat_map(Declaration::parameters);
    let declared_names = declared_names
        .map(|parameter| parameter.name.as_str())
        .unique()
        .collect_vec();
    let known = declared_names
        .iter()
        .copied()
        .chain(names::well_known())
        .unique()
        .collect_vec();

    let mut columns = columns(facts, &known)?;
    match_sym_files(&mut columns, sheet, |name| declared(name).is_some())?;
    let (blank, columns): (Vec<_>, Vec<_>) = columns
        .into_iter()
        .partition(|(_, column)| column.is_blank() && declared(&column.name).is_none());
    if columns.is_empty() && declared_names.is_empty() && declaration.is_none() {
        return Err(ImportFault::NoParameters);
    }

    let mut notice = |names: Vec<String>, text: &str| {
        notices.extend((!names.is_empty()).then(|| format!("{text}: {}", some_of(&names))));
    };
    let is_present = |name: &&str| columns.iter().any(|(_, column)| column.name == *name);
    let (_, absent): (Vec<&str>, Vec<&str>) = known.iter().copied().partition(is_present);
    let strangers = columns
        .iter()
        .map(|(_, column)| column.name.as_str())
        .filter(|name| declared(name).is_none())
        .map(|name| {
            // KLEE's names are alike: seed-time is two slips from seed-file.
            let one_slip_away = |meant: &&str| slips_between(name, meant) == Some(1);
            let meant = absent.iter().copied().filter(one_slip_away);
            let hint = (!known.contains(&name)).then(|| did_you_mean(name, meant));
            (name, hint.unwrap_or_default())
        })
        .filter(|(_, hint)| declaration.is_some() || !hint.is_empty());
    notice(
        strangers
            .map(|(name, hint)| format!("{name}{hint}"))
            .collect(),
        match declaration {
            Some(_) => "not in the parameters file, and read as written",
            None => "perhaps misspelt, and read as written",
        },
    );
    notice(
        declared_names
            .iter()
            .filter(|name| !is_present(name))
            .map(ToString::to_string)
            .collect(),
        "declared, but not in the trials file",
    );
    let headings = columns.iter().map(|(_, column)| column.name.clone());
    notice(
        headings
            .filter(|name| declaration.is_none() && name.contains(char::is_uppercase))
            .collect(),
        "read as parameters, though not named like KLEE's options; delete any that is a result or a remark",
    );
    notice(
        blank.into_iter().map(|(_, column)| column.name).collect(),
        "without a value in any trial, and left out",
    );

    let read = |(field, column): &(Field, ImportedColumn)| {
        column
            .read(declared(&column.name), sheet.notation)
            .map_err(|BadCell { trial, cause }| cause.at(sheet.place(*field, trial)))
    };
    columns.iter().map(read).collect()
}

/// The parameters' cells, under their known names where only the typing differs.
fn columns<'a>(
    facts: &Facts<'a>,
    known: &[&str],
) -> Result<Vec<(Field, ImportedColumn<'a>)>, ImportFault> {
    let sheet = facts.sheet;
    let by_key: HashMap<String, &str> = known
        .iter()
        .rev()
        .map(|name| (names::key(name), *name))
        .collect();
    let mut seen = HashMap::new();
    let mut columns = Vec::new();
    let mut words = 0;
    for &field in &facts.parameters {
        let written = sheet
            .name(field)
            .trim()
            .trim_start_matches('\'')
            .trim_start_matches('-');
        let name = match by_key.get(&names::key(written)) {
            Some(name) if !known.contains(&written) => name,
            _ => written,
        };
        if let Some(first) = seen.insert(name, field) {
            return Err(named_twice(sheet, name, first, field));
        }
        let mut cells = Vec::with_capacity(sheet.trial_count());
        for cell in sheet.cells(field).map(Cell::parse) {
            words += cell.words().len();
            ImportFault::limit(words, limits::CELLS, "values in its cells")?;
            cells.push(cell);
        }
        columns.push((
            field,
            ImportedColumn {
                name: name.to_owned(),
                cells,
            },
        ));
    }
    Ok(columns)
}

/// Splits `sym-files` into its count and size, or joins them, to be as it is declared.
fn match_sym_files(
    columns: &mut Vec<(Field, ImportedColumn)>,
    sheet: &Sheet,
    is_declared: impl Fn(&str) -> bool,
) -> Result<(), ImportFault> {
    let names = [SYM_FILES, SYM_FILES_COUNT, SYM_FILES_SIZE];
    let positions = names.map(|name| columns.iter().position(|(_, column)| column.name == name));
    let column = |name: &str, cells| ImportedColumn {
        name: name.to_owned(),
        cells,
    };
    match (positions, names.map(is_declared)) {
        (
            [Some(whole), Some(half), _] | [Some(whole), _, Some(half)],
            [false, ..] | [_, false, false],
        ) => {
            return Err(named_twice(
                sheet,
                SYM_FILES,
                columns[whole].0,
                columns[half].0,
            ));
        }
        ([Some(whole), None, None], [false, true, true]) => {
            let (field, ImportedColumn { cells, .. }) = &columns[whole];
            let field = *field;
            let halves = cells.iter().enumerate().map(|(trial, cell)| {
                halves(cell).ok_or_else(|| {
                    ImportFault::BadSymbolicFiles(sheet.cell(field, trial).to_owned())
                        .at(sheet.place(field, trial))
                })
            });
            let (counts, sizes) = halves.collect::<Result<_, _>>()?;
            let pair = [
                column(SYM_FILES_COUNT, counts),
                column(SYM_FILES_SIZE, sizes),
            ];
            columns.splice(whole..=whole, pair.map(|half| (field, half)));
        }
        ([None, Some(count), Some(size)], [true, false, false]) => {
            let pairs = columns[count].1.cells.iter().zip(&columns[size].1.cells);
            let joined = pairs.map(|pair| match pair {
                (Cell::One(count), Cell::One(size))
                    if !count.is_missing() && !size.is_missing() =>
                {
                    Cell::One(Word::literal(format!("{} {}", count.text, size.text)))
                }
                _ => Cell::Empty,
            });
            columns[count].1 = column(SYM_FILES, joined.collect());
            columns.remove(size);
        }
        _ => {}
    }
    Ok(())
}

fn halves(cell: &Cell) -> Option<(Cell<'static>, Cell<'static>)> {
    let words = cell.words().iter().filter(|word| !word.is_missing());
    let words = words.flat_map(|word| word.text.split_whitespace());
    let half = |text: &str| Cell::One(Word::plain(text.to_owned()));
    match words.collect_vec().as_slice() {
        [] => Some((Cell::Empty, Cell::Empty)),
        [count, size] => Some((half(count), half(size))),
        _ => None,
    }
}
