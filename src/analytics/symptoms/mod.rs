//! Direct evidence: the values behind what KLEE's log and statistics show going wrong.
//!
//! Coverage is noisy, and any of hundreds of values might explain it. A symptom is all but free of
//! noise and has a handful of possible causes, so a few trials can settle which it is.

mod symptom;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::Snapshot;
use super::bins::{columns, label, positions};
use super::circumstances::Circumstances;
use super::failures::{FoundPattern, PatternSearch, failing_among, suspects};
use super::stats::{MannWhitney, Proportion, mann_whitney, percentile_ranks};
use crate::model::{PathLoss, TrialAccount, TrialId};
use crate::space::Combination;
use symptom::QuickTimes;
pub use symptom::Symptom;

/// Only the latest trials are examined. More would add no certainty, and their accounts are large.
pub const TRIALS_WITH_ACCOUNTS: usize = 400;
/// Once is no pattern.
const FEWEST_TRIALS: usize = 2;
/// For an option that KLEE names as the cause, which leaves only the value in doubt.
const NAMED_SIGNIFICANCE: f64 = 0.05;
const SIGNIFICANCE: f64 = 0.005;
/// The symptom has already singled the value out, so this is one test and not hundreds.
const HARM_SIGNIFICANCE: f64 = 0.05;

/// A symptom and its cause.
#[derive(Clone, Debug, PartialEq)]
pub struct SymptomPattern {
    pub symptom: Symptom,
    pub cause: SymptomCause,
    /// The trials that have the cause and show the symptom.
    pub trials: Vec<TrialId>,
    /// How many show it, of those with the cause.
    pub matching: Proportion,
    pub others: Proportion,
    /// The counts in a plain sentence.
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SymptomCause {
    Tuned(Combination),
    /// An option that every trial gets.
    Fixed(String),
}

/// The symptoms that have a cause in the space, and that cost their trials coverage.
pub fn symptoms(snapshot: &Snapshot, accounts: &[TrialAccount]) -> Vec<SymptomPattern> {
    let earlier = snapshot.trials.len().saturating_sub(TRIALS_WITH_ACCOUNTS);
    let latest = Snapshot {
        trials: snapshot.trials[earlier..].to_vec(),
        ..snapshot.clone()
    };
    let examination = Examination::new(&latest, accounts);
    let columns = columns(&latest);
    let all_suspects = columns
        .iter()
        .flat_map(|column| suspects(column, FEWEST_TRIALS))
        .collect_vec();
    let mut patterns = Vec::new();
    for (symptom, showing) in examination.symptoms() {
        let possible = all_suspects.iter().filter(|it| symptom.may_come_from(it));
        let circumstances = examination.circumstances.as_ref();
        let search = PatternSearch::new(possible.cloned().collect(), &showing, circumstances);
        let found = search.run();
        let tuned = found
            .iter()
            .filter_map(|found| examination.tuned_cause(symptom, &showing, found));
        patterns.extend(tuned.chain(examination.fixed_cause(symptom, &showing)));
    }
    patterns
}

struct Examination<'a> {
    snapshot: &'a Snapshot,
    circumstances: Option<Circumstances>,
    /// By trial.
    shown: Vec<Vec<Symptom>>,
    /// How well each trial did among its like, in thousandths.
    ranks: Vec<u32>,
}

impl<'a> Examination<'a> {
    fn new(snapshot: &'a Snapshot, accounts: &[TrialAccount]) -> Self {
        let accounts: HashMap<_, _> = accounts.iter().map(|it| (it.trial, it)).collect();
        let trials = || snapshot.trials.iter();
        let account = |id| accounts.get(&id).copied();
        let quick = QuickTimes::of(&trials().filter_map(|it| account(it.id)).collect_vec());
        let circumstances = Circumstances::of(&snapshot.trials);
        let scores = trials()
            .map(|it| f64::from(it.own_coverage()))
            .collect_vec();
        let ranks = match &circumstances {
            Some(circumstances) => circumstances.ranks(&scores),
            None => percentile_ranks(&scores),
        };
        Self {
            snapshot,
            shown: trials()
                .map(|trial| Symptom::all_of(trial, account(trial.id), quick))
                .collect(),
            ranks: ranks.iter().map(|rank| (1000.0 * rank) as u32).collect(),
            circumstances,
        }
    }

    /// Each symptom that recurs, with its trials.
    fn symptoms(&self) -> Vec<(&Symptom, FixedBitSet)> {
        let mut symptoms: Vec<(&Symptom, FixedBitSet)> = Vec::new();
        for symptom in self.shown.iter().flatten() {
            if !symptoms.iter().any(|(known, _)| known.is_like(symptom)) {
                let shows = |shown: &Vec<Symptom>| shown.iter().any(|it| it.is_like(symptom));
                symptoms.push((symptom, positions(&self.shown, shows)));
            }
        }
        symptoms.retain(|(_, trials)| trials.count_ones(..) >= FEWEST_TRIALS);
        symptoms
    }

    fn tuned_cause(
        &self,
        symptom: &Symptom,
        showing: &FixedBitSet,
        found: &FoundPattern,
    ) -> Option<SymptomPattern> {
        let conditions = found.suspects.iter();
        let conditions =
            conditions.map(|it| (it.column.parameter.name.clone(), it.condition.clone()));
        let combination = Combination(conditions.collect());
        let significance = match combination.0.keys().all(|option| symptom.names(option)) {
            true => NAMED_SIGNIFICANCE,
            false => SIGNIFICANCE,
        };
        let matching = failing_among(&found.trials, showing);
        let mut rest = found.trials.clone();
        rest.toggle_range(..);
        let ranks = |trials: &FixedBitSet| trials.ones().map(|it| self.ranks[it]).collect_vec();
        let MannWhitney { a12, p, .. } = mann_whitney(&ranks(&found.trials), &ranks(&rest))?;
        let is_usual = 2 * matching.hits >= matching.total;
        let does_harm = match symptom {
            Symptom::Failed { .. } => true,
            // A value that crashes KLEE now and then may be worth it.
            Symptom::Crashed { .. } => is_usual,
            // Giving paths up may be how a trial gets further than others.
            Symptom::RanOutOfPaths { .. } => is_usual && a12 <= 1.0 / 3.0,
            // Sound trials show these too, so chance must not explain their lag.
            Symptom::SolverBound | Symptom::Timeouts | Symptom::Concretized => {
                is_usual && a12 <= 1.0 / 3.0 && p <= HARM_SIGNIFICANCE
            }
            // Time is lost for certain, unless they cover more for it.
            Symptom::SlowStart | Symptom::SlowHalt => is_usual && a12 <= 2.0 / 3.0,
        };
        if found.adjusted_p > significance || !does_harm {
            return None;
        }
        let others = failing_among(&rest, showing);
        let conditions = combination.0.iter();
        let words = conditions.map(|(name, condition)| format!("{name}={}", label(condition)));
        Some(SymptomPattern {
            summary: format!(
                "{} of {} trials with {} {symptom}, against {} of {} others.",
                matching.hits,
                matching.total,
                words.format(" and "),
                others.hits,
                others.total
            ),
            symptom: symptom.clone(),
            cause: SymptomCause::Tuned(combination),
            trials: self.ids(&(&found.trials & showing)),
            matching,
            others,
        })
    }

    /// A limit that every trial gets, and that most of them end by. There are no others to compare
    /// them with, so this is only for limits that are the one cause of their loss.
    fn fixed_cause(&self, symptom: &Symptom, showing: &FixedBitSet) -> Option<SymptomPattern> {
        let Symptom::RanOutOfPaths {
            cause: PathLoss::MaxForks | PathLoss::MaxDepth | PathLoss::MaxStaticPct,
        } = symptom
        else {
            return None;
        };
        let mut fixed = self.snapshot.space.fixed.iter();
        let (option, value) = fixed.find(|(option, _)| symptom.names(option))?;
        let mut tuned = self.snapshot.space.parameters.iter();
        let matching = Proportion::new(showing.count_ones(..) as u32, showing.len() as u32);
        let is_sure =
            2 * matching.hits > matching.total && !tuned.any(|it| symptom.names(&it.name));
        is_sure.then(|| SymptomPattern {
            summary: format!(
                "{} of {} trials {symptom}, and every trial gets {option}={value}.",
                matching.hits, matching.total
            ),
            symptom: symptom.clone(),
            cause: SymptomCause::Fixed(option.clone()),
            trials: self.ids(showing),
            matching,
            others: Proportion::default(),
        })
    }

    fn ids(&self, trials: &FixedBitSet) -> Vec<TrialId> {
        let trials = trials.ones();
        trials.map(|trial| self.snapshot.trials[trial].id).collect()
    }
}
