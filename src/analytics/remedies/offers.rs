//! The remedies that fit a costly function.

use itertools::Itertools;

use crate::analytics::costs::{CostRanking, FunctionCost, SummedLine};
use crate::model::Cost;
use crate::program::remedies::ProgramOutline;
use crate::space::Remedy;

/// A place with less of KLEE's time and of its forks is not worth an edit, unless it loses paths.
const LEAST_SHARE: f64 = 0.02;
const SLOW_FORK_SECONDS: f64 = 0.1;

pub struct FittingRemedy {
    pub remedy: Remedy,
    /// A sentence on why it fits and what it does.
    pub reason: String,
}

/// The one for the whole function first, and then those for its lines, the costliest first.
pub fn fitting_remedies(
    function: &FunctionCost,
    ranking: &CostRanking,
    outline: &ProgramOutline,
) -> Vec<FittingRemedy> {
    let is_costly = |share: f64, cost: &Cost| {
        let forks = cost.forks as f64 / ranking.total.forks.max(1) as f64;
        share.max(forks) >= LEAST_SHARE || cost.has_incident()
    };
    if !function.in_target || !is_costly(function.share, &function.cost) {
        return Vec::new();
    }
    let whole = for_function(function, outline);
    let lines = function.lines.iter();
    let of_lines = lines
        .filter(|line| line.line > 0 && is_costly(line.share, &line.cost))
        .filter(|line| line.callee.is_some() || whole.is_none())
        .filter_map(|line| for_line(function, line, outline))
        .collect_vec();
    let all = whole.into_iter().chain(of_lines);
    all.unique_by(|it| it.remedy.parameter_name()).collect()
}

/// Whether a remedy that fits the function removes the trouble at this line, and leaves the
/// function's own code for KLEE to explore.
pub fn mends_line(remedy: &Remedy, function: &FunctionCost, line: &SummedLine) -> bool {
    let is_callee =
        |name: &String| line.callee.as_ref() == Some(name) && *name != function.function;
    match remedy {
        Remedy::Model { functions, .. } => functions.iter().any(is_callee),
        Remedy::Skip { function, .. } => is_callee(function),
        Remedy::Split { place, .. } if *place == function.function => line.callee.is_none(),
        Remedy::Split { place, .. } => *place == place_of(function, line),
        Remedy::Assume { .. } => false,
    }
}

fn place_of(function: &FunctionCost, line: &SummedLine) -> String {
    let file = function.file.rsplit('/').next().unwrap_or_default();
    format!("{file}:{}", line.line)
}

fn for_function(function: &FunctionCost, outline: &ProgramOutline) -> Option<FittingRemedy> {
    let name = &function.function;
    let own_lines = function.lines.iter().filter(|line| line.callee.is_none());
    let own: Cost = own_lines.map(|line| line.cost).sum();
    let is_symbolic = own.solver_seconds > 0.0 || own.has_incident();
    if outline.only_prints(name) {
        Some(skip(name, "only prints, and the replay still runs it"))
    } else if outline.is_hash(name) && is_symbolic {
        Some(skip(name, "computes a hash, and a constant one serves too"))
    } else if outline.has_tables(name) && is_symbolic {
        let reason = format!(
            "{name} looks values up in constant tables. A path for each content keeps the tables \
             from the solver, and loses none."
        );
        Some(split(name.clone(), reason))
    } else {
        None
    }
}

fn for_line(
    function: &FunctionCost,
    line: &SummedLine,
    outline: &ProgramOutline,
) -> Option<FittingRemedy> {
    if let Some(callee) = &line.callee {
        if let Some(behaviour) = outline.shipped_model(callee) {
            return Some(FittingRemedy {
                remedy: Remedy::Model {
                    functions: vec![callee.clone()],
                    source: None,
                },
                reason: format!("The model of {callee} {behaviour}."),
            });
        } else if outline.only_prints(callee) {
            return Some(skip(callee, "only prints, and the replay still runs it"));
        } else if line.cost.failed_calls > 0 && outline.can_skip(callee) {
            return Some(skip(
                callee,
                "is not in the bitcode, and its call ends paths",
            ));
        } else if !callee.starts_with("mem") {
            return None;
        }
    }
    let is_stuck = line.cost.has_incident()
        || match line.callee {
            Some(_) => line.cost.forks > 0,
            // Where the solver decides a branch, its time comes with forks.
            None => line.cost.solver_seconds > SLOW_FORK_SECONDS * (line.cost.forks + 1) as f64,
        };
    (is_stuck && outline.can_split_line(&function.function, line.line)).then(|| {
        let reason = format!(
            "Line {} has an index or a size that may be symbolic. A few concrete cases are cheaper.",
            line.line
        );
        split(place_of(function, line), reason)
    })
}

fn skip(function: &str, because: &str) -> FittingRemedy {
    FittingRemedy {
        remedy: Remedy::Skip {
            function: function.to_owned(),
            returns: None,
        },
        reason: format!("{function} {because}."),
    }
}

fn split(place: String, reason: String) -> FittingRemedy {
    let remedy = Remedy::Split {
        place,
        variable: None,
        cases: Vec::new(),
    };
    FittingRemedy { remedy, reason }
}
