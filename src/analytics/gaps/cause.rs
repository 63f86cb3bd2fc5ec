//! A gap's cause, from what its condition requires and from what KLEE reported there.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sizes::InputSizes;
use crate::analytics::costs::{CostRanking, FunctionCost, SummedLine};
use crate::coverage::{BranchId, SourceLine, SourceTree};
use crate::program::{GapMap, Requirement};

/// Other tests, which windows have grown, may be larger.
const JUDGED: &str = "the `sym-*` values, the examples or the nearest test";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GapCause {
    pub kind: GapCauseKind,
    /// The evidence, in a sentence or two.
    pub text: String,
    /// The gap that has to be passed first, if one does.
    #[schema(required)]
    pub after: Option<BranchId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GapCauseKind {
    InputTooShort,
    /// The input has to hold a certain word.
    WordNeeded,
    OptionNotSet,
    /// A variable of the environment, or the locale.
    EnvironmentNotSet,
    /// A variable of the program.
    VariableNotSet,
    SolverTimeout,
    FailedCall,
    Concretized,
    /// No input is likely to pass it.
    ErrorPath,
    /// The same, because it tests a variable that nothing changes.
    DeadCode,
}

/// What the campaign knows beside the code.
pub struct CauseEvidence<'a> {
    pub map: &'a GapMap<'a>,
    pub costs: &'a CostRanking,
    pub tree: &'a SourceTree<'a>,
}

impl CauseEvidence<'_> {
    /// `gap` is a position in the map, and `sizes` are those of the symbolic inputs, the examples
    /// and its nearest test. What the code requires is certain, so it comes first.
    pub fn cause(
        &self,
        gap: usize,
        requirement: Option<&Requirement>,
        sizes: InputSizes,
    ) -> Option<GapCause> {
        let required = requirement.and_then(|it| self.of_requirement(it, sizes));
        let is_vague = |cause: &GapCause| cause.kind == GapCauseKind::WordNeeded;
        match required {
            Some(cause) if !is_vague(&cause) => Some(cause),
            vague => self.of_incident(gap).or(vague),
        }
    }

    fn of_requirement(&self, requirement: &Requirement, sizes: InputSizes) -> Option<GapCause> {
        use GapCauseKind as Kind;
        let InputSizes { bytes, arguments } = sizes;
        let is_too_short = sizes.lacking_for(requirement).is_some();
        let longest = format!("no input in {JUDGED} has more than {bytes} bytes");
        let mut after = None;
        let (kind, text) = match requirement {
            Requirement::Option { names, .. } => (
                Kind::OptionNotSet,
                format!(
                    "It needs the option {}, which no test sets.",
                    names.join(" or ")
                ),
            ),
            Requirement::Environment(name) => (
                Kind::EnvironmentNotSet,
                format!(
                    "It depends on the environment variable {name}. A campaign with that in its target's `env` can pass it."
                ),
            ),
            Requirement::Locale => (
                Kind::EnvironmentNotSet,
                "It depends on the locale, which no input changes.".to_owned(),
            ),
            Requirement::Text(text) if is_too_short => (
                Kind::InputTooShort,
                format!("It compares with {text:?}, and {longest}."),
            ),
            Requirement::Text(text) => (Kind::WordNeeded, format!("It compares with {text:?}.")),
            Requirement::Length(length) if is_too_short => (
                Kind::InputTooShort,
                format!("It compares a length with {length}, and {longest}."),
            ),
            // The program's name is one of `argc`.
            Requirement::Arguments(count) if *count > arguments + 1 => (
                Kind::InputTooShort,
                format!(
                    "It compares argc with {count}, which is at most {} in {JUDGED}.",
                    arguments + 1
                ),
            ),
            Requirement::Length(_) | Requirement::Arguments(_) => return None,
            Requirement::Assignment {
                variable,
                line,
                gap,
            } => {
                let value = variable
                    .as_ref()
                    .map_or("a value".to_owned(), |it| format!("`{it}`"));
                after = gap.and_then(|it| self.map.gaps[it].id());
                (
                    Kind::VariableNotSet,
                    format!(
                        "It tests {value}, which is set at {}, and no test gets there.",
                        self.name_of(line)
                    ),
                )
            }
            Requirement::Constant { variable } => (
                Kind::DeadCode,
                format!(
                    "It tests `{variable}`, and no code before it can give that another value."
                ),
            ),
            Requirement::Failure(function) => (
                Kind::ErrorPath,
                format!("It needs an error from {function}, which no input brings about."),
            ),
            Requirement::FailedCheck => (
                Kind::ErrorPath,
                "It aborts, so only a bug leads there.".to_owned(),
            ),
        };
        Some(GapCause { kind, text, after })
    }

    fn of_incident(&self, gap: usize) -> Option<GapCause> {
        let (function, line) = self.troubled_line(gap)?;
        let file = self.tree.short_name(&function.file);
        incident_at(&format!("{file}:{}", line.line), line)
    }

    /// One with an incident in the gap's own block, or else with time-outs earlier in its function.
    pub fn troubled_line(&self, gap: usize) -> Option<(&FunctionCost, &SummedLine)> {
        let graph = self.map.graph;
        let block = &graph.blocks[self.map.gaps[gap].block()];
        let function = &*graph.functions[block.function].name;
        let costs = self.costs.functions.iter();
        let own = costs.filter(|it| it.function.split('.').next() == Some(function));
        let lines = own.flat_map(|it| it.lines.iter().map(move |line| (it, line)));
        let (here, elsewhere): (Vec<_>, Vec<_>) = lines.partition(|(owner, summed)| {
            block
                .lines
                .iter()
                .any(|it| *it.file == *owner.file && it.line == summed.line)
        });
        let last = block.lines.last()?;
        let earlier = elsewhere.into_iter().filter(|(owner, it)| {
            *owner.file == *last.file && (1..last.line).contains(&it.line) && it.cost.timeouts > 0
        });
        let earlier = earlier.sorted_by_key(|(_, it)| it.cost.timeouts).rev();
        let mut lines = here.into_iter().chain(earlier);
        lines.find(|(_, it)| it.cost.failed_calls + it.cost.timeouts + it.cost.concretized > 0)
    }

    fn name_of(&self, line: &SourceLine) -> String {
        format!("{}:{}", self.tree.short_name(&line.file), line.line)
    }
}

fn incident_at(place: &str, SummedLine { cost, callee, .. }: &SummedLine) -> Option<GapCause> {
    let times = |count| match count {
        1 => "once".to_owned(),
        count => format!("{count} times"),
    };
    let within = callee
        .as_ref()
        .map(|it| format!(", in {it}"))
        .unwrap_or_default();
    let (kind, what, count) = [
        (
            GapCauseKind::FailedCall,
            "A call outside the bitcode failed",
            cost.failed_calls,
        ),
        (
            GapCauseKind::SolverTimeout,
            "The solver timed out",
            cost.timeouts,
        ),
        (
            GapCauseKind::Concretized,
            "KLEE made a value concrete",
            cost.concretized,
        ),
    ]
    .into_iter()
    .find(|(_, _, count)| *count > 0)?;
    let text = format!("{what} {} at {place}{within}.", times(count));
    Some(GapCause {
        kind,
        text,
        after: None,
    })
}
