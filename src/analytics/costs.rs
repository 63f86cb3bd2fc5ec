//! Where KLEE's time went over many trials, by function and line.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::coverage::BranchTable;
use crate::model::{AssumptionCheck, Cost, CostPlace, CostProfile};

/// A place with less of the time and of the forks is listed only if it had an incident.
const LEAST_SHARE: f64 = 0.005;

/// The running sums of trials' profiles.
#[derive(Clone, Debug, Default)]
pub struct CostSums {
    trials: u32,
    seconds: f64,
    total: Cost,
    /// With the number of trials that listed each place.
    places: BTreeMap<CostPlace, (u32, Cost)>,
    assumptions: BTreeMap<String, AssumptionTally>,
}

/// What any of the trials that came to an assumption found.
#[derive(Clone, Copy, Debug, Default)]
pub struct AssumptionTally {
    pub trials: u32,
    pub seen: AssumptionCheck,
}

/// Where KLEE's time went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CostRanking {
    /// The trials that left figures.
    pub trials: u32,
    /// KLEE's time in them, from its first instruction on.
    pub seconds: f64,
    /// The part of that time in the solver, from 0 to 1.
    pub solver_share: f64,
    /// With what has no line, or was too little to list in its trial.
    pub total: Cost,
    /// The costliest first.
    pub functions: Vec<FunctionCost>,
}

/// What a function's lines cost, with their calls of libraries but not of the target's functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FunctionCost {
    pub function: String,
    pub file: String,
    /// Whether the file is the target's own, and not KLEE's libc or runtime.
    pub in_target: bool,
    /// Its part of KLEE's time, from 0 to 1: its time in the solver, and its instructions' part of
    /// the remaining time.
    pub share: f64,
    pub cost: Cost,
    /// The costliest first.
    pub lines: Vec<SummedLine>,
}

/// What one line cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SummedLine {
    /// 0 stands for the function's other lines.
    pub line: u32,
    /// The library function, called on that line, in which the cost arose.
    #[schema(required)]
    pub callee: Option<String>,
    /// The trials in which it was costly or had an incident.
    pub trials: u32,
    pub share: f64,
    pub cost: Cost,
}

impl CostSums {
    pub fn add(&mut self, profile: CostProfile) {
        self.trials += 1;
        self.seconds += profile.seconds;
        self.total += profile.total;
        for line in profile.lines {
            self.add_place(line.place, 1, line.cost);
        }
        for (name, seen) in profile.assumptions {
            self.add_assumption(name, AssumptionTally { trials: 1, seen });
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.trials += other.trials;
        self.seconds += other.seconds;
        self.total += other.total;
        for (place, &(trials, cost)) in &other.places {
            self.add_place(place.clone(), trials, cost);
        }
        for (name, &tally) in &other.assumptions {
            self.add_assumption(name.clone(), tally);
        }
    }

    fn add_assumption(&mut self, name: String, more: AssumptionTally) {
        let tally = self.assumptions.entry(name).or_default();
        tally.trials += more.trials;
        tally.seen.held |= more.seen.held;
        tally.seen.failed |= more.seen.failed;
    }

    /// By the name of its parameter.
    pub fn assumption(&self, name: &str) -> Option<AssumptionTally> {
        self.assumptions.get(name).copied()
    }

    fn add_place(&mut self, place: CostPlace, trials: u32, cost: Cost) {
        let sum = self.places.entry(place).or_default();
        sum.0 += trials;
        sum.1 += cost;
    }

    pub fn ranking(&self, branches: &BranchTable) -> CostRanking {
        let own_files: HashSet<&str> = branches.iter().map(|(_, at)| &*at.file).dedup().collect();
        let by_function = self
            .places
            .iter()
            .chunk_by(|(place, _)| (&place.file, &place.function));
        let functions = by_function.into_iter().map(|((file, function), places)| {
            let lines = places.map(|(place, &(trials, cost))| SummedLine {
                line: place.line,
                callee: place.callee.clone(),
                trials,
                share: self.share_of(&cost),
                cost,
            });
            let lines = lines.sorted_by(|one, other| other.share.total_cmp(&one.share));
            let mut lines = lines.collect_vec();
            let cost = lines.iter().map(|line| line.cost).sum();
            lines.retain(|line| self.is_notable(&line.cost));
            FunctionCost {
                function: function.clone(),
                file: file.clone(),
                in_target: own_files.contains(file.as_str()),
                share: self.share_of(&cost),
                cost,
                lines,
            }
        });
        CostRanking {
            trials: self.trials,
            seconds: self.seconds,
            solver_share: self.share_of(&Cost {
                instructions: 0,
                ..self.total
            }),
            total: self.total,
            functions: functions
                .filter(|function| self.is_notable(&function.cost))
                .sorted_by(|one, other| other.share.total_cmp(&one.share))
                .collect(),
        }
    }

    fn is_notable(&self, cost: &Cost) -> bool {
        let forks = cost.forks as f64 / self.total.forks.max(1) as f64;
        self.share_of(cost).max(forks) >= LEAST_SHARE || cost.has_incident()
    }

    fn share_of(&self, cost: &Cost) -> f64 {
        let seconds = self.seconds.max(self.total.solver_seconds);
        let each = (seconds - self.total.solver_seconds) / self.total.instructions.max(1) as f64;
        let share = (cost.solver_seconds + each * cost.instructions as f64) / seconds;
        if share.is_finite() { share } else { 0.0 }
    }
}

impl CostRanking {
    /// What a line cost, its calls of libraries included. `file` is as the branch table names it.
    pub fn at(&self, file: &str, line: u32) -> Cost {
        let functions = self.functions.iter().filter(|it| it.file == file);
        let lines = functions.flat_map(|function| &function.lines);
        lines.filter(|it| it.line == line).map(|it| it.cost).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::LineCost;

    /// Ten seconds, six of them in the solver, and 1,000 instructions.
    fn trial(lines: &[(&str, u32, f64, u64)]) -> CostProfile {
        let cost = |solver_seconds, instructions| Cost {
            solver_seconds,
            instructions,
            ..Cost::default()
        };
        let lines = lines.iter().map(|&(function, line, solver, steps)| {
            let place = CostPlace {
                file: "a.c".to_owned(),
                function: function.to_owned(),
                line,
                callee: None,
            };
            let cost = cost(solver, steps);
            LineCost { place, cost }
        });
        CostProfile {
            seconds: 10.0,
            total: cost(6.0, 1000),
            lines: lines.collect(),
            ..CostProfile::default()
        }
    }

    #[test]
    fn functions_are_ranked_by_their_solver_time_and_their_instructions() {
        let [mut sums, mut later] = [(); 2].map(|()| CostSums::default());
        sums.add(trial(&[("lex", 7, 5.0, 0), ("copy", 2, 0.0, 1000)]));
        later.add(trial(&[("lex", 7, 1.0, 0), ("lex", 9, 4.0, 0)]));
        sums.merge(&later);

        let ranking = sums.ranking(&BranchTable::default());

        let shares = ranking.functions.iter().map(|it| (&*it.function, it.share));
        assert_eq!(shares.collect_vec(), [("lex", 0.5), ("copy", 0.2)]);
        let lines = ranking.functions[0].lines.iter();
        let lines = lines.map(|it| (it.line, it.trials, it.share));
        assert_eq!(lines.collect_vec(), [(7, 2, 0.3), (9, 1, 0.2)]);
        assert_eq!(ranking.at("a.c", 7).solver_seconds, 6.0);
    }
}
