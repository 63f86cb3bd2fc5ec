//! Finds the table in a CSV file: its delimiter, its header, and which way the trials run.

use csv::StringRecord;

use crate::interchange::error::{FilePosition, ImportFault};
use crate::interchange::number::{Notation, NumberReading};
use crate::interchange::wording::{quoted, some_of};

use crate::interchange::{limits, names};
use crate::settings::TextFile;

/// The names of the one field that every table has.
pub(super) const COVERAGE: [&str; 3] = ["coverage", "branch-coverage", "cvrg"];
/// The names of the field that numbers the trials.
pub(super) const TRIAL: [&str; 11] = [
    "",
    "#",
    "id",
    "index",
    "trial",
    "trials",
    "trial-id",
    "trial-number",
    "iteration-number",
    "unnamed:-0",
    "parameters-/-trials",
];
const SUMMARIES: [&str; 6] = ["total", "totals", "sum", "mean", "average", "grand-total"];
/// Lines around the table, beyond the limits on the table itself.
const MOST_OTHER_LINES: usize = 1_000;

/// A table of named fields, each with one cell for every trial.
pub(super) struct Sheet {
    /// With trials in rows, the first is the header.
    rows: Vec<Row>,
    trials_in_rows: bool,
    /// The table's columns in the file.
    columns: std::ops::Range<usize>,
    pub notation: Notation,
}

/// A field's position in its sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field(usize);

struct Row {
    line: u64,
    cells: StringRecord,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    fn check_size(&self) -> Result<(), ImportFault> {
        match self
            .cells
            .iter()
            .position(|cell| cell.len() as u64 > limits::CELL_BYTES)
        {
            Some(column) => Err(ImportFault::CellTooLarge.at(self.position(column))),
            None => Ok(()),
        }
    }

    fn position(&self, column: usize) -> FilePosition {
        FilePosition::Cell {
            line: self.line,
            column: column + 1,
        }
    }

    /// The cells that are not blank, with their columns.
    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        let cells = self.cells.iter().map(str::trim).enumerate();
        cells.filter(|(_, cell)| !cell.is_empty())
    }

    fn end(&self) -> usize {
        self.filled().last().map_or(0, |(column, _)| column + 1)
    }

    fn first(&self) -> &str {
        self.filled().next().map_or("", |(_, cell)| cell)
    }

    /// Whether it is the row of counts that a table with trials in columns has.
    fn is_coverage_of_trials(&self) -> bool {
        is_coverage(self.first()) && self.filled().any(|(_, cell)| is_number(cell))
    }

    fn names_coverage(&self) -> bool {
        self.filled().any(|(_, cell)| is_coverage(cell))
    }
}

fn is_coverage(cell: &str) -> bool {
    cell.len() as u64 <= limits::CELL_BYTES
        && cell.starts_with(['c', 'C', 'b', 'B', '\''])
        && COVERAGE.contains(&names::key(cell).as_str())
}

fn is_number(cell: &str) -> bool {
    cell.len() as u64 <= limits::CELL_BYTES
        && NumberReading::of(cell.trim()) != NumberReading::NotANumber
}

impl Sheet {
    pub(super) fn parse(file: &TextFile, notices: &mut Vec<String>) -> Result<Self, ImportFault> {
        let text = file.text.as_str();
        let mut best: Option<(usize, u8, Vec<Row>, usize)> = None;
        for delimiter in *b",;\t|" {
            if !text.as_bytes().contains(&delimiter) {
                continue;
            }
            let rows = split(text, delimiter)?;
            // A title may mention coverage too, but it is not as wide as the table.
            let candidates = rows
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, row)| row.names_coverage());
            let widest = candidates
                .map(|(position, row)| {
                    (row.filled().count(), row.is_coverage_of_trials(), position)
                })
                .max_by_key(|(width, has_counts, _)| (*width, *has_counts));
            if let Some((width, _, position)) = widest
                && width > best.as_ref().map_or(1, |best| best.0)
            {
                best = Some((width, delimiter, rows, position));
            }
        }
        let (_, delimiter, rows, coverage_row) = best.ok_or(ImportFault::NoCoverageField)?;
        rows.iter().try_for_each(Row::check_size)?;
        let mut sheet = Self::frame(rows, coverage_row, notices)?;
        let cells = sheet.rows.iter().flat_map(|row| &row.cells);
        sheet.notation = Notation::of(cells, delimiter == b',');
        sheet.check_size()?;
        if file.malformed {
            sheet.check_letters()?;
        }
        Ok(sheet)
    }

    /// Refuses a cell of the table that could not be decoded.
    fn check_letters(&self) -> Result<(), ImportFault> {
        let is_lost = |cell: &str| cell.contains(char::REPLACEMENT_CHARACTER);
        for row in &self.rows {
            if let Some(column) = row.cells.iter().position(is_lost) {
                return Err(ImportFault::NotUtf8.at(row.position(column)));
            }
        }
        Ok(())
    }

    /// Drops the lines that are not part of the table.
    fn frame(
        mut rows: Vec<Row>,
        coverage_row: usize,
        notices: &mut Vec<String>,
    ) -> Result<Self, ImportFault> {
        let anchor = &rows[coverage_row];
        let (anchor_line, end) = (anchor.line, anchor.end());
        let trials_in_rows = !anchor.is_coverage_of_trials();
        let top = if trials_in_rows {
            coverage_row
        } else {
            // A title has a cell or two, and a row of the table has one for each trial.
            let is_title = |row: &Row| row.end() < end && row.filled().count() <= 2;
            rows.iter().take_while(|row| is_title(row)).count()
        };
        rows.drain(..top);
        let header: Vec<String> = rows[0].cells.iter().map(str::to_owned).collect();
        let mut skipped = Vec::new();
        rows.retain(|row| {
            let alone =
                row.filled().count() == 1 && row.first().contains(' ') && !is_number(row.first());
            let is_aside = row.line != anchor_line
                && (alone
                    || row.first().starts_with("# ")
                    || SUMMARIES.contains(&names::key(row.first().trim_end_matches(':')).as_str())
                    || trials_in_rows && row.cells.iter().eq(&header));
            if is_aside {
                skipped.push(format!("{} ({})", row.line, quoted(row.first())));
            }
            !is_aside
        });
        if !skipped.is_empty() {
            notices.push(format!(
                "these lines are not part of the table, and were skipped: {}",
                some_of(&skipped)
            ));
        }
        for row in &rows {
            let cells = if row.cells.len() < end {
                row.cells.len()
            } else {
                row.end().max(end)
            };
            if cells != end {
                return Err(ImportFault::UnevenRow {
                    line: row.line,
                    cells,
                    coverage_line: anchor_line,
                    expected: end,
                });
            }
        }
        let start = rows
            .iter()
            .filter_map(|row| row.filled().next())
            .map(|(column, _)| column)
            .min();
        Ok(Self {
            rows,
            trials_in_rows,
            columns: start.unwrap_or_default()..end,
            notation: Notation::PLAIN,
        })
    }

    fn check_size(&self) -> Result<(), ImportFault> {
        let (trials, fields) = (self.trial_count(), self.fields().count());
        if trials == 0 {
            Err(ImportFault::NoTrials)
        } else if trials > limits::TRIALS {
            Err(ImportFault::TooManyTrials)
        } else if fields > limits::PARAMETERS {
            Err(ImportFault::TooManyParameters(fields))
        } else {
            Ok(())
        }
    }

    pub(super) fn trial_count(&self) -> usize {
        let along = if self.trials_in_rows {
            self.rows.len()
        } else {
            self.columns.len()
        };
        along - 1
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let across = if self.trials_in_rows {
            self.columns.len()
        } else {
            self.rows.len()
        };
        (0..across).map(Field)
    }

    /// Whether the field is a first row that counts up, whatever its corner says.
    pub(super) fn is_numbering(&self, field: Field) -> bool {
        let counts_up = || {
            (1..)
                .zip(self.cells(field))
                .all(|(number, cell)| cell.trim().parse() == Ok(number))
        };
        !self.trials_in_rows && field == Field(0) && self.trial_count() > 2 && counts_up()
    }

    pub(super) fn name(&self, field: Field) -> &str {
        let (row, column) = self.locate(field, 0);
        row.cell(column)
    }

    /// The field's cell in the trial at this position, from 0.
    pub(super) fn cell(&self, field: Field, trial: usize) -> &str {
        let (row, column) = self.locate(field, trial + 1);
        row.cell(column)
    }

    pub(super) fn cells(&self, field: Field) -> impl Iterator<Item = &str> {
        (0..self.trial_count()).map(move |trial| self.cell(field, trial))
    }

    /// Where a person finds the field's name.
    pub(super) fn place_of_name(&self, field: Field) -> FilePosition {
        let (row, column) = self.locate(field, 0);
        row.position(column)
    }

    /// Where a person finds a cell.
    pub(super) fn place(&self, field: Field, trial: usize) -> FilePosition {
        let (row, column) = self.locate(field, trial + 1);
        row.position(column)
    }

    fn locate(&self, Field(field): Field, along: usize) -> (&Row, usize) {
        let (row, column) = if self.trials_in_rows {
            (along, field)
        } else {
            (field, along)
        };
        (&self.rows[row], self.columns.start + column)
    }
}

/// The rows that are not blank.
fn split(text: &str, delimiter: u8) -> Result<Vec<Row>, ImportFault> {
    if text.bytes().filter(|byte| *byte == delimiter).count() > limits::CELLS {
        return Err(ImportFault::TooManyCells);
    }
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut lines = LineCounter {
        text: text.as_bytes(),
        counted: 0,
        line: 1,
    };
    let mut rows = Vec::new();
    for cells in reader.records() {
        let cells = cells?;
        let line = lines.line_at(
            cells
                .position()
                .map_or(0, |position| position.byte() as usize),
        );
        let row = Row { line, cells };
        if row.filled().next().is_some() {
            rows.push(row);
        }
        if rows.len() > limits::TRIALS + MOST_OTHER_LINES {
            return Err(ImportFault::TooManyTrials);
        }
    }
    Ok(rows)
}

/// The csv crate places a record at the end of the one before, ahead of blank lines and of CRLF's
/// second byte, so its line numbers are not an editor's.
struct LineCounter<'a> {
    text: &'a [u8],
    counted: usize,
    line: u64,
}

impl LineCounter<'_> {
    /// The line of the first text at or after the offset. Offsets must not fall.
    fn line_at(&mut self, offset: usize) -> u64 {
        while let Some(&byte) = self.text.get(self.counted)
            && (self.counted < offset || matches!(byte, b'\r' | b'\n'))
        {
            self.counted += 1;
            let is_lone_return = byte == b'\r' && self.text.get(self.counted) != Some(&b'\n');
            self.line += u64::from(byte == b'\n' || is_lone_return);
        }
        self.line
    }
}
