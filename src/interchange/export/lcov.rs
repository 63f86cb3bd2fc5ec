//! Writes a campaign's branch coverage as an lcov tracefile. A count is a number of runs.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::coverage::{Branch, BranchId, BranchSet, BranchTable};
use crate::interchange::Archive;

/// Stands for the functions that an import does not name.
const UNKNOWN_FUNCTION: &str = "(unknown)";

pub(super) fn write(table: &BranchTable, sets: &[&BranchSet]) -> String {
    let hits = Hits::count(table, sets);
    let placed = table
        .iter()
        .filter(|(_, branch)| &*branch.file != Archive::UNKNOWN_FILE);
    let mut records = vec!["TN:".to_owned()];
    for (file, branches) in &placed.chunk_by(|(_, branch)| &branch.file) {
        let branches = branches.collect_vec();
        let lines = branches
            .chunk_by(|(_, a), (_, b)| a.line == b.line)
            .collect_vec();
        let line_hits = |line: &[(BranchId, &Branch)]| hits.of_line[line[0].0.0 as usize];

        records.push(format!("SF:{}", file.replace(char::is_control, "?")));
        for line in &lines {
            // A macro can put branches of several functions on one line.
            for (block, function) in line
                .chunk_by(|(_, a), (_, b)| a.function == b.function)
                .enumerate()
            {
                for (id, branch) in function {
                    let taken = match line_hits(line) {
                        0 => "-".to_owned(),
                        _ => hits.of_branch[id.0 as usize].to_string(),
                    };
                    records.push(format!(
                        "BRDA:{},{block},{},{taken}",
                        branch.line, branch.index
                    ));
                }
            }
        }
        let taken = branches
            .iter()
            .filter(|(id, _)| hits.of_branch[id.0 as usize] > 0);
        records.push(format!("BRF:{}\nBRH:{}", branches.len(), taken.count()));
        records.extend(function_records(&lines, sets));
        records.extend(
            lines
                .iter()
                .map(|line| format!("DA:{},{}", line[0].1.line, line_hits(line))),
        );
        let reached = lines.iter().filter(|line| line_hits(line) > 0);
        records.push(format!(
            "LF:{}\nLH:{}\nend_of_record",
            lines.len(),
            reached.count()
        ));
    }
    records.join("\n") + "\n"
}

/// A function, as far as a table of branches shows it.
struct FunctionSpan<'a> {
    name: &'a str,
    /// From its first line with a branch to its last.
    lines: RangeInclusive<u32>,
    /// Every branch on those lines.
    branches: RangeInclusive<BranchId>,
}

/// lcov refuses a tracefile without functions, and one in which a function's count contradicts
/// those of its lines. So a function counts the trials that took any branch on its lines.
fn function_records(lines: &[&[(BranchId, &Branch)]], sets: &[&BranchSet]) -> Vec<String> {
    let mut spans: IndexMap<&str, FunctionSpan> = IndexMap::new();
    for line in lines {
        let (first, last) = (line[0].0, line[line.len() - 1].0);
        for (_, branch) in *line {
            let name = Some(&*branch.function)
                .filter(|name| !name.is_empty())
                .unwrap_or(UNKNOWN_FUNCTION);
            let span = spans.entry(name).or_insert(FunctionSpan {
                name,
                lines: branch.line..=branch.line,
                branches: first..=last,
            });
            span.lines = *span.lines.start()..=branch.line;
            span.branches = *span.branches.start()..=last;
        }
    }
    // To lcov, functions that start on one line are one, as a template's instances are.
    let spans = spans
        .into_values()
        .unique_by(|span| *span.lines.start())
        .collect_vec();
    let counts = spans
        .iter()
        .map(|span| {
            sets.iter()
                .filter(|set| set.has_any_of(&span.branches))
                .count()
        })
        .collect_vec();

    let name = |span: &FunctionSpan| span.name.replace(char::is_control, "?");
    let places = spans.iter().map(|span| {
        format!(
            "FN:{},{},{}",
            span.lines.start(),
            span.lines.end(),
            name(span)
        )
    });
    let hits = spans
        .iter()
        .zip(&counts)
        .map(|(span, count)| format!("FNDA:{count},{}", name(span)));
    let reached = counts.iter().filter(|count| **count > 0).count();
    places
        .chain(hits)
        .chain([format!("FNF:{}\nFNH:{reached}", spans.len())])
        .collect()
}

/// How many trials took each branch, and any branch of each line, by the id of its first.
struct Hits {
    of_branch: Vec<u32>,
    of_line: Vec<u32>,
}

impl Hits {
    fn count(table: &BranchTable, sets: &[&BranchSet]) -> Self {
        let mut first_of_line = Vec::with_capacity(table.len());
        for (_, line) in &table
            .iter()
            .chunk_by(|(_, branch)| (&branch.file, branch.line))
        {
            first_of_line.extend(std::iter::repeat_n(first_of_line.len(), line.count()));
        }
        let mut hits = Self {
            of_branch: vec![0; table.len()],
            of_line: vec![0; table.len()],
        };
        for set in sets {
            let mut last_line = None;
            for id in set
                .iter()
                .map(|id| id.0 as usize)
                .take_while(|id| *id < table.len())
            {
                hits.of_branch[id] += 1;
                if last_line.replace(first_of_line[id]) != Some(first_of_line[id]) {
                    hits.of_line[first_of_line[id]] += 1;
                }
            }
        }
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_trials_that_took_each_branch_and_line() {
        let places = [
            ("a.c", 3, "f", 0),
            ("a.c", 3, "f", 1),
            ("a.c", 3, "g", 0),
            ("a.c", 9, "g", 0),
            ("b.c", 1, "h", 0),
        ];
        let table = places
            .into_iter()
            .map(|(file, line, function, index)| Branch {
                file: file.into(),
                line,
                function: function.into(),
                index,
            });
        let sets =
            [&[0, 2][..], &[0, 4], &[]].map(|ids| ids.iter().copied().map(BranchId).collect());

        let tracefile = write(&table.collect(), &sets.each_ref());

        let expected = "TN: SF:a.c BRDA:3,0,0,2 BRDA:3,0,1,0 BRDA:3,1,0,1 BRDA:9,0,0,- BRF:4 BRH:2 \
                        FN:3,3,f FNDA:2,f FNF:1 FNH:1 \
                        DA:3,2 DA:9,0 LF:2 LH:1 end_of_record \
                        SF:b.c BRDA:1,0,0,1 BRF:1 BRH:1 \
                        FN:1,1,h FNDA:1,h FNF:1 FNH:1 DA:1,1 LF:1 LH:1 end_of_record";
        assert_eq!(tracefile.lines().join(" "), expected);
    }
}
