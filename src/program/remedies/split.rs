//! Making symbolic values concrete, with a path for each of a few cases.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use super::error::{RemedyRefusal, function_named};
use super::splittable::{LookUp, SplitOperand, TableContents, assignments, indices_and_sizes};
use super::support::SupportCode;
use crate::coverage::SourceLocation;
use crate::program::text::{ModuleText, TextFunction, attachment};

/// Where the user lists no cases: those at which loops and sizes differ most.
const USUAL_CASES: [i64; 3] = [0, 1, 2];
/// How many more the solver then chooses. After the user's own it chooses one, for all the rest.
const CHOSEN_CASES: usize = 5;

pub(super) fn split(
    target: &mut ModuleText,
    place: &str,
    variable: Option<&str>,
    cases: &[i64],
    number: usize,
) -> Result<SupportCode, RemedyRefusal> {
    let mut plan = SplitPlan {
        target,
        cases,
        prefix: format!("kleetune_split{number}"),
        functions: BTreeMap::new(),
        operands: Vec::new(),
    };
    match (place.parse::<SourceLocation>(), variable) {
        (Ok(_), Some(_)) => return Err(RemedyRefusal::VariableOfLine),
        (Ok(location), None) => plan.add_line(&location)?,
        (Err(_), variable) => {
            let function = function_named(plan.target, place)?;
            if !function.is_defined() {
                return Err(RemedyRefusal::NotDefined(function.name));
            }
            match variable {
                Some(variable) => plan.add_variable(function, variable)?,
                None => plan.add_tables(function)?,
            }
        }
    }
    let SplitPlan {
        functions,
        operands,
        ..
    } = plan;
    for (operand, function) in &operands {
        pass_through(target, operand, function);
    }
    let definitions = functions
        .iter()
        .map(|(name, body)| format!("value {name}(value x) {{\n{body}\n}}\n"));
    let text = include_str!("split.c").to_owned() + &definitions.collect::<String>();
    Ok(SupportCode::alone(text))
}

struct SplitPlan<'a> {
    target: &'a ModuleText,
    cases: &'a [i64],
    prefix: String,
    /// The body in C of each function that splits.
    functions: BTreeMap<String, String>,
    /// Each with the function that splits it.
    operands: Vec<(SplitOperand, String)>,
}

impl SplitPlan<'_> {
    fn add_line(&mut self, location: &SourceLocation) -> Result<(), RemedyRefusal> {
        let lines = instructions_at(self.target, location);
        if lines.is_empty() {
            return Err(RemedyRefusal::NoLine(location.to_string()));
        }
        for line in lines {
            if !(self.cases.is_empty() && self.add_look_up(line)) {
                for operand in indices_and_sizes(self.target, line) {
                    self.add_cases(operand);
                }
            }
        }
        if self.operands.is_empty() {
            return Err(RemedyRefusal::NothingOnLine(location.to_string()));
        }
        Ok(())
    }

    fn add_variable(&mut self, function: TextFunction, name: &str) -> Result<(), RemedyRefusal> {
        let assignments = assignments(self.target, &function);
        for (_, operand) in assignments.iter().filter(|(known, _)| known == name) {
            self.add_cases(operand.clone());
        }
        if self.operands.is_empty() {
            let mut known = assignments
                .into_iter()
                .map(|it| it.0)
                .unique()
                .collect_vec();
            known.extend(known.is_empty().then(|| "none".to_owned()));
            return Err(RemedyRefusal::NoVariable {
                function: function.name,
                name: name.to_owned(),
                known,
            });
        }
        Ok(())
    }

    fn add_tables(&mut self, function: TextFunction) -> Result<(), RemedyRefusal> {
        if !self.cases.is_empty() {
            return Err(RemedyRefusal::CasesOfTable);
        }
        for line in function.body {
            self.add_look_up(line);
        }
        if self.operands.is_empty() {
            return Err(RemedyRefusal::NoTable(function.name));
        }
        Ok(())
    }

    /// Says whether the instruction is a look-up in a constant table.
    fn add_look_up(&mut self, line: usize) -> bool {
        let Some(look_up) = LookUp::at(self.target, line) else {
            return false;
        };
        let Some(TableContents { size, runs }) = look_up.contents(self.target) else {
            return false;
        };
        let ends = runs.iter().scan(0, |count, runs| {
            *count += runs.len();
            Some(*count)
        });
        let listed = runs.iter().flatten();
        let body = format!(
            "  static const struct run runs[] = {{{}}};
  static const unsigned starts[] = {{0, {}}};
  return by_content(x, {size}, runs, starts, {});",
            listed
                .map(|[first, last]| format!("{{{first}, {last}}}"))
                .join(", "),
            ends.format(", "),
            runs.len()
        );
        // No table's name is a number, and none in C has a `$`.
        self.add(look_up.index, &look_up.table.replace(['.', '-'], "$"), body);
        true
    }

    fn add_cases(&mut self, operand: SplitOperand) {
        let (cases, chosen) = match self.cases {
            [] => (&USUAL_CASES[..], CHOSEN_CASES),
            cases => (cases, 1),
        };
        let mask = u64::MAX >> (64 - operand.bits);
        let listed = cases
            .iter()
            .map(|it| format!("{}u", it.cast_unsigned() & mask));
        let body = format!(
            "  static const value cases[] = {{{}}};\n  return by_cases(x, cases, {}, {chosen});",
            listed.format(", "),
            cases.len()
        );
        let bits = operand.bits.to_string();
        self.add(operand, &bits, body);
    }

    fn add(&mut self, operand: SplitOperand, suffix: &str, body: String) {
        let function = format!("{}_{suffix}", self.prefix);
        self.functions.insert(function.clone(), body);
        self.operands.push((operand, function));
    }
}

/// The instructions of that line, in the files whose paths end most like the location's. The path
/// may be gcov's, from another build folder.
fn instructions_at(target: &ModuleText, location: &SourceLocation) -> Vec<usize> {
    let debug_info = target.debug_info();
    let likeness = |file: &str| {
        let [ours, theirs] = [file, &location.file].map(|path| Path::new(path).iter().rev());
        ours.zip(theirs).take_while(|(a, b)| a == b).count()
    };
    let lines = target.functions().iter().flat_map(|it| it.body.clone());
    let placed = lines.filter_map(|line| {
        let (file, number) = debug_info.place_of(target.line(line))?;
        Some((likeness(file), number, line)).filter(|(likeness, ..)| *likeness > 0)
    });
    let best = placed
        .max_set_by_key(|(likeness, ..)| *likeness)
        .into_iter();
    best.filter(|(_, number, _)| *number == location.line)
        .map(|(.., line)| line)
        .collect()
}

/// Makes the instruction use what `function` returns for the operand.
fn pass_through(target: &mut ModuleText, operand: &SplitOperand, function: &str) {
    let SplitOperand { line, value, bits } = operand;
    let instruction = target.line(*line).to_owned();
    // Its source line is charged with the forks.
    let location = attachment(&instruction);
    let location = location
        .map(|it| format!(", !dbg {it}"))
        .unwrap_or_default();
    let mut compute = |operation: String| {
        let result = target.new_value();
        target.insert_before(*line, &format!("{result} = {operation}{location}"));
        result
    };
    let call = |value: &str| format!("call i64 @{function}(i64 {value})");
    let concrete = if *bits == 64 {
        compute(call(value))
    } else {
        let wide = compute(format!("zext i{bits} {value} to i64"));
        let wide = compute(call(&wide));
        compute(format!("trunc i64 {wide} to i{bits}"))
    };
    let changed = [",", ")"].iter().fold(instruction + ",", |text, end| {
        text.replace(&format!(" {value}{end}"), &format!(" {concrete}{end}"))
    });
    target.set_line(*line, changed.trim_end_matches(',').to_owned());
    target.add(&format!("declare i64 @{function}(i64)"));
}
