//! What the code says that a test would need to pass a gap.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use super::bitcode::code::{LibraryCall, Operand, ValueCheck, Variable};
use super::gaps::{GapEntrance, GapMap};
use super::graph::{PointId, ValueAssignment};
use super::join::is_same_line;
use crate::coverage::SourceLine;

/// A value that flows through more variables than this is not explained by any of them.
const MOST_VARIABLES: usize = 24;
/// How far one gap's requirement is sought in the gaps that it waits for.
const LONGEST_CHAIN: usize = 3;
const MOST_ASSIGNMENTS_TRIED: usize = 8;

const TEXT_COMPARISONS: [&str; 6] = [
    "strcmp",
    "strncmp",
    "strcasecmp",
    "strncasecmp",
    "memcmp",
    "bcmp",
];
const LENGTHS: [&str; 5] = ["strlen", "read", "fread", "getline", "getdelim"];
const ENVIRONMENT: [&str; 2] = ["getenv", "secure_getenv"];
const LOCALE: [&str; 4] = [
    "__ctype_get_mb_cur_max",
    "_stdlib_mb_cur_max",
    "nl_langinfo",
    "setlocale",
];
/// Calls that fail only when the machine does. Opening a file is not one: the input names it.
const RELIABLE_CALLS: [&str; 27] = [
    "malloc",
    "calloc",
    "realloc",
    "reallocarray",
    "strdup",
    "strndup",
    "aligned_alloc",
    "posix_memalign",
    "mmap",
    "write",
    "fwrite",
    "fputs",
    "fputc",
    "putc",
    "fprintf",
    "printf",
    "fflush",
    "fclose",
    "close",
    "ferror",
    "fstat",
    "dup",
    "dup2",
    "pipe",
    "fork",
    "tmpfile",
    "time",
];
const FAILED_CHECKS: [&str; 3] = ["abort", "__assert_fail", "__assert"];

#[derive(Clone, Debug, PartialEq)]
pub enum Requirement {
    /// One of the target's options, by all its names.
    Option {
        names: Vec<String>,
        takes_value: bool,
    },
    /// A variable of the environment.
    Environment(String),
    /// Another locale than C.
    Locale,
    /// A string of the input must equal this one.
    Text(String),
    /// An input of about this many bytes.
    Length(u32),
    /// About this many arguments.
    Arguments(u32),
    /// An assignment that no test reaches, with the position of the gap that it lies behind.
    Assignment {
        variable: Option<String>,
        line: SourceLine,
        gap: Option<usize>,
    },
    /// A variable would have to change that no code which can be reached changes.
    Constant { variable: String },
    /// A call of this library function must fail.
    Failure(String),
    /// One of the target's own checks must fail.
    FailedCheck,
}

impl Requirement {
    /// Whether no input is likely to meet it.
    pub fn is_hopeless(&self) -> bool {
        matches!(
            self,
            Self::Constant { .. } | Self::Failure(_) | Self::FailedCheck
        )
    }

    /// Whether it is also what a gap needs that waits for this one.
    fn carries_over(&self) -> bool {
        matches!(
            self,
            Self::Option { .. } | Self::Environment(_) | Self::Locale
        )
    }
}

/// What a value may have been in the tests, and what else it could be.
#[derive(Default)]
struct ValueSources<'a> {
    numbers: Vec<i64>,
    answers: Vec<&'a Arc<LibraryCall>>,
    is_argument_count: bool,
    /// The assignments that no test has reached.
    unreached: Vec<&'a ValueAssignment>,
    /// The first global variable that it passes through.
    global: Option<&'a String>,
    /// Structures are also written whole, which is not seen.
    is_member: bool,
}

impl GapMap<'_> {
    /// `gap` is a position in [`Self::gaps`].
    pub fn requirement(&self, gap: usize) -> Option<Requirement> {
        self.requirement_within(gap, LONGEST_CHAIN)
    }

    fn requirement_within(&self, gap: usize, depth: usize) -> Option<Requirement> {
        let GapEntrance::Ways(ways) = &self.gaps[gap].entrance else {
            return None;
        };
        let target = self.gaps[gap].target;
        let last_call = self.graph.blocks[target].last_call.as_deref();
        if last_call.is_some_and(|it| FAILED_CHECKS.contains(&it)) {
            return Some(Requirement::FailedCheck);
        }
        // Any of the ways will do, so the most hopeful one counts.
        let each = ways
            .iter()
            .map(|&(block, _)| self.of_way(gap, block, target, depth));
        each.min_by_key(|it| it.as_ref().map_or(1, |it| 2 * u8::from(it.is_hopeless())))?
    }

    fn of_way(
        &self,
        gap: usize,
        block: PointId,
        target: PointId,
        depth: usize,
    ) -> Option<Requirement> {
        let condition = self.graph.blocks[block].condition.as_ref()?;
        let sources = self.sources_of(&condition.subject)?;
        let lines = &self.graph.blocks[target].lines;
        let values: Vec<i64> = match &condition.check {
            ValueCheck::Equality(value) | ValueCheck::Order(value) => vec![*value],
            ValueCheck::Cases(cases) => cases
                .iter()
                .filter(|(_, place)| {
                    place
                        .iter()
                        .cartesian_product(lines)
                        .any(|(a, b)| is_same_line(a, b))
                })
                .map(|(value, _)| *value)
                .collect(),
            ValueCheck::Other => Vec::new(),
        };
        if sources.is_argument_count {
            return Some(Requirement::Arguments((*values.first()?).try_into().ok()?));
        }
        if !sources.answers.is_empty() {
            let each = sources.answers.iter().map(|call| of_answer(call, &values));
            let requirement = each.dedup().exactly_one().ok()??;
            // A pointer that is also null by design says nothing of whether `malloc` has failed.
            let is_only_answer = sources.numbers.is_empty() && !sources.is_member;
            return (is_only_answer || !requirement.is_hopeless()).then_some(requirement);
        }
        // A member that nothing has set is zero, as `calloc` and `memset` leave it.
        let seen = *sources
            .numbers
            .first()
            .or(sources.is_member.then_some(&0))?;
        let opens = |value: i64| match condition.check {
            ValueCheck::Equality(bound) => (value == bound) != (seen == bound),
            ValueCheck::Order(bound) => value.cmp(&bound) != seen.cmp(&bound),
            ValueCheck::Cases(_) => values.contains(&value),
            ValueCheck::Other => true,
        };
        if values.is_empty() || sources.numbers.iter().any(|&value| opens(value)) {
            return None;
        }
        let mut wanted = sources.unreached.clone();
        wanted.retain(|it| !matches!(it.value, Operand::Number(value) if !opens(value)));
        self.of_assignments(gap, &wanted, &sources, depth)
    }

    /// What it takes to reach one of the assignments that would open a gap.
    fn of_assignments(
        &self,
        gap: usize,
        wanted: &[&ValueAssignment],
        sources: &ValueSources,
        depth: usize,
    ) -> Option<Requirement> {
        let possible = wanted.iter().filter_map(|assignment| {
            let mut needs = assignment
                .blocks
                .iter()
                .filter_map(|&it| self.needed_for(it));
            let needs = needs.find(|needs| !needs.contains(&gap))?;
            Some((*assignment, needs.first().copied()))
        });
        let possible = possible
            .sorted_by_key(|(_, gap)| gap.is_none())
            .collect_vec();
        let inherited = possible.iter().filter_map(|it| it.1).unique();
        let inherited = inherited.take(MOST_ASSIGNMENTS_TRIED).filter(|_| depth > 0);
        let mut inherited = inherited.filter_map(|other| self.requirement_within(other, depth - 1));
        if let Some(requirement) = inherited.find(Requirement::carries_over) {
            return Some(requirement);
        }
        // A static variable of a function is named `FUNCTION.NAME`, and may be numbered too.
        let variable = sources
            .global
            .and_then(|name| name.rsplit('.').find(|part| part.parse::<u32>().is_err()));
        let variable = variable.map(str::to_owned);
        if possible.is_empty() {
            let variable = variable.filter(|_| !sources.is_member)?;
            return Some(Requirement::Constant { variable });
        }
        let (line, gap) = possible
            .iter()
            .find_map(|(it, gap)| Some((it.line.clone()?, *gap)))?;
        Some(Requirement::Assignment {
            variable,
            line,
            gap,
        })
    }

    /// `None` if the tests may have computed the value in a way that is not followed.
    fn sources_of<'s>(&'s self, subject: &'s Operand) -> Option<ValueSources<'s>> {
        let (mut sources, mut seen, mut pending) =
            (ValueSources::default(), HashSet::new(), vec![subject]);
        while let Some(operand) = pending.pop() {
            match operand {
                Operand::Unknown => return None,
                Operand::Number(number) => sources.numbers.push(*number),
                Operand::Answer(call) => sources.answers.push(call),
                Operand::Variable(_) if seen.len() > MOST_VARIABLES => return None,
                Operand::Variable(variable) if seen.insert(variable) => {
                    sources.is_argument_count |= self.graph.argument_count == Some(*variable);
                    sources.is_member |= matches!(variable, Variable::Member { .. });
                    sources.global = sources.global.or(self.graph.global_names.get(variable));
                    for assignment in self.graph.assignments.get(variable).into_iter().flatten() {
                        let blocks = &assignment.blocks;
                        if blocks.is_empty() || blocks.iter().any(|&it| self.arrivals.reach(it)) {
                            pending.push(&assignment.value);
                        } else {
                            sources.unreached.push(assignment);
                        }
                    }
                }
                Operand::Variable(_) => {}
            }
        }
        Some(sources)
    }
}

/// Of a gap that compares what a library call answers with these values.
fn of_answer(call: &LibraryCall, values: &[i64]) -> Option<Requirement> {
    let is_among = |names: &[&str]| names.contains(&call.function.trim_end_matches("_unlocked"));
    let options = call
        .options
        .iter()
        .filter(|it| values.contains(&it.answer))
        .collect_vec();
    Some(if let Some(first) = options.first() {
        Requirement::Option {
            names: options.iter().map(|it| it.name.clone()).collect(),
            takes_value: first.takes_value,
        }
    } else if is_among(&ENVIRONMENT) {
        Requirement::Environment(call.text.clone()?)
    } else if is_among(&LOCALE) {
        Requirement::Locale
    } else if is_among(&TEXT_COMPARISONS) {
        Requirement::Text(call.text.clone()?)
    } else if is_among(&LENGTHS) {
        Requirement::Length((*values.first()?).try_into().ok()?)
    } else if is_among(&RELIABLE_CALLS) {
        Requirement::Failure(call.function.clone())
    } else {
        return None;
    })
}
