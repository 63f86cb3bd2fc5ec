//! What a trial's score owes to its length, its seed and when it ran, and not to its configuration.
//!
//! A learning tuner gives some values longer trials, better seeds or later turns than others. These
//! circumstances get the credit first, and a value only what they leave unexplained.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::iter;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::stats::{Moments, percentile_ranks};
use crate::model::{FinishedTrial, TestId};
use crate::space::{Parameter, SEED_FILE, SEED_PART, Value};

/// A seed with this many trials is a level of its own. With fewer, that would leave them no score.
const FEWEST_TRIALS_OF_A_SEED: usize = 3;
/// Each trend that is fitted needs this many trials.
const TRIALS_PER_TREND: usize = 4;
const PERIODS: usize = 4;

/// Whether the trial had any use for the parameter. One with a window takes its inputs from its
/// seed, and one without has no window to place, so neither says anything of leaving those unset.
/// Nor does one that fails the parameter's conditions.
pub(super) fn applies(parameter: &Parameter, trial: &FinishedTrial) -> bool {
    let is_unset = |name| *trial.configuration.get(name) == Value::Unset;
    match parameter.name.as_str() {
        name if !is_unset(name) => true,
        SEED_PART => !is_unset(SEED_FILE) && parameter.when.holds(&trial.configuration),
        _ => trial.had_use_for(parameter),
    }
}

/// Whether the trial has no entry for the parameter, because it fails its conditions.
pub(super) fn is_inactive(parameter: &Parameter, trial: &FinishedTrial) -> bool {
    !parameter.when.holds(&trial.configuration)
        && *trial.configuration.get(&parameter.name) == Value::Unset
}

/// Whether the parameter's effect is a circumstance, and so is left out of the scores.
pub(super) fn chooses_seed(parameter: &str) -> bool {
    [SEED_FILE, SEED_PART].contains(&parameter)
}

/// Those of each trial, in the order of the snapshot.
#[derive(Debug)]
pub(super) struct Circumstances(Vec<Situation>);

#[derive(Clone, Copy, Debug)]
struct Situation {
    start: Start,
    /// The branches that the seed adds to a score. A failed trial does not show them.
    seed_size: Option<f64>,
    /// The binary logarithm of the seconds that the tuner gave it.
    length: Option<f64>,
    position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Start {
    Unseeded,
    RareSeed,
    Seed(TestId),
}

impl Circumstances {
    /// None for an import that records no seed, length or time.
    pub fn of(trials: &[Arc<FinishedTrial>]) -> Option<Self> {
        let length = |trial: &FinishedTrial| trial.exploring.or(trial.time);
        let is_recorded = |trial: &Arc<FinishedTrial>| {
            trial.seed.is_some() || length(trial).is_some() || trial.finished_after.is_some()
        };
        if !trials.iter().any(is_recorded) {
            return None;
        }
        let mut seeds: HashMap<TestId, (usize, Option<u32>)> = HashMap::new();
        for trial in trials {
            if let Some(seed) = trial.seed {
                let (uses, size) = seeds.entry(seed.test).or_default();
                *uses += 1;
                let shown = trial.own_coverage().saturating_sub(seed.added);
                *size = (!trial.failed()).then_some(shown).max(*size);
            }
        }
        let situations = trials.iter().enumerate().map(|(position, trial)| {
            let seed = trial.seed.map(|seed| (seed.test, seeds[&seed.test]));
            Situation {
                start: match seed {
                    None => Start::Unseeded,
                    Some((test, (FEWEST_TRIALS_OF_A_SEED.., _))) => Start::Seed(test),
                    Some(_) => Start::RareSeed,
                },
                seed_size: seed.and_then(|(_, (_, size))| size.map(f64::from)),
                length: length(trial).filter(|it| *it > 0.0).map(f64::log2),
                position,
            }
        });
        Some(Self(situations.collect()))
    }

    /// The scores as they would be in equal circumstances. Their mean stays.
    ///
    /// Seeded and unseeded trials are fitted apart, by least squares: a level for each seed, and
    /// trends in the seed's size, the length and the position.
    pub fn levelled(&self, scores: &[f64]) -> Vec<f64> {
        const TRENDS: [fn(&Situation) -> Option<f64>; 6] = [
            |it| it.seed_size,
            |it| it.length,
            |it| Some((it.position as f64).ln_1p()),
            |it| Some(it.length.is_some().into()),
            |it| Some(it.length?.powi(2)),
            |it| Some(it.position as f64),
        ];
        let mut levelled = vec![Moments::from_iter(scores.iter().copied()).mean(); scores.len()];
        for kind in self.by_seeding() {
            let mut rest = centred(&kind, |it| Some(scores[it.position]));
            let mut fitted: Vec<Vec<f64>> = Vec::new();
            for trend in TRENDS {
                let mut column = centred(&kind, trend);
                for earlier in &fitted {
                    take_out(&mut column, earlier);
                }
                let norm = dot(&column, &column).sqrt();
                if norm > 1e-6 && (fitted.len() + 1) * TRIALS_PER_TREND <= kind.len() {
                    column.iter_mut().for_each(|number| *number /= norm);
                    take_out(&mut rest, &column);
                    fitted.push(column);
                }
            }
            for (situation, rest) in iter::zip(kind, rest) {
                // Rounding must not pass for a difference between trials.
                levelled[situation.position] += if rest.abs() < 1e-6 { 0.0 } else { rest };
            }
        }
        levelled
    }

    /// For each trial, the share of the others that scored less in equal circumstances, with a tie
    /// as half. Seeded trials are ranked among themselves, since their scores spread differently.
    pub fn ranks(&self, scores: &[f64]) -> Vec<f64> {
        let levelled = self.levelled(scores);
        let mut ranks = vec![0.0; scores.len()];
        for kind in self.by_seeding() {
            let own = kind.iter().map(|it| levelled[it.position]).collect_vec();
            for (situation, rank) in iter::zip(kind, percentile_ranks(&own)) {
                ranks[situation.position] = rank;
            }
        }
        ranks
    }

    /// One column for each circumstance, from which trees can learn what the trends missed.
    pub fn features(&self) -> Vec<Vec<f32>> {
        const FEATURES: [fn(&Situation) -> Option<f64>; 4] = [
            |it| Some((it.start != Start::Unseeded).into()),
            |it| it.seed_size,
            |it| it.length,
            |it| Some(it.position as f64),
        ];
        let column = |feature: fn(&Situation) -> Option<f64>| {
            let numbers = self.0.iter().map(feature);
            numbers
                .map(|it| it.map_or(f32::NAN, |it| it as f32))
                .collect_vec()
        };
        let columns = FEATURES.into_iter().map(column);
        columns
            .filter(|column| !column.iter().map(|it| it.to_bits()).all_equal())
            .collect()
    }

    /// Four ways to divide the trials: by having a seed, by the seed, by length and by period.
    pub fn divisions(&self) -> [Vec<FixedBitSet>; 4] {
        let trials = self.0.len();
        let divide = |class: &dyn Fn(&Situation) -> Option<i64>| {
            let classes = self.0.iter().into_group_map_by(|it| class(it));
            let classes = classes.into_iter().sorted_by_key(|(class, _)| *class);
            let members = |(_, situations): (_, Vec<&Situation>)| {
                let mut members = FixedBitSet::with_capacity(trials);
                members.extend(situations.iter().map(|it| it.position));
                members
            };
            classes.map(members).collect()
        };
        [
            divide(&|it| Some((it.start != Start::Unseeded).into())),
            divide(&|it| match it.start {
                Start::Unseeded => None,
                Start::RareSeed => Some(0),
                Start::Seed(test) => Some(test.0.into()),
            }),
            divide(&|it| Some(it.length?.round() as i64)),
            divide(&|it| Some((it.position * PERIODS / trials) as i64)),
        ]
    }

    fn by_seeding(&self) -> [Vec<&Situation>; 2] {
        let situations = self.0.iter();
        let (unseeded, seeded) = situations.partition(|it| it.start == Start::Unseeded);
        [unseeded, seeded]
    }
}

/// Each trial's number less the mean of those with the same start. A missing one counts as that mean.
fn centred(situations: &[&Situation], number: impl Fn(&Situation) -> Option<f64>) -> Vec<f64> {
    let mut levels: HashMap<Start, Moments> = HashMap::new();
    for situation in situations {
        if let Some(number) = number(situation) {
            levels.entry(situation.start).or_default().add(number);
        }
    }
    let centre = |it: &&Situation| number(it).map_or(0.0, |own| own - levels[&it.start].mean());
    situations.iter().map(centre).collect()
}

/// Subtracts the part of `numbers` that lies along a unit vector.
fn take_out(numbers: &mut [f64], direction: &[f64]) {
    let along = dot(numbers, direction);
    iter::zip(numbers, direction).for_each(|(number, unit)| *number -= along * unit);
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    iter::zip(a, b).map(|(a, b)| a * b).sum()
}
