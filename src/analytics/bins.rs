//! One parameter's values across the trials, and the bins that they are counted in.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::Snapshot;
use super::circumstances::applies;
use crate::space::{Condition, Domain, Parameter, Value};

/// Numbers from a range are cut into this many bins of about equal size.
const RANGES: usize = 8;
/// Up to this many different numbers each get a bin, and twice as many if the space lists them.
const FEW_NUMBERS: usize = 12;
/// Categories beyond this many, the rarest, share a bin.
const MOST_CATEGORIES: usize = 64;

/// What each trial set one parameter to, whether or not the space still allows it.
#[derive(Debug)]
pub(super) struct ObservedValues<'a> {
    pub parameter: &'a Parameter,
    /// In the order of the snapshot's trials.
    pub values: Vec<&'a Value>,
    /// The trials that had a use for the parameter. No other is in any bin.
    pub applying: FixedBitSet,
}

/// The trials that share a value or a range. A list is in the bin of each of its items.
#[derive(Debug)]
pub(super) struct Bin {
    pub label: String,
    /// None where no condition describes the bin.
    pub condition: Option<Condition>,
    pub trials: FixedBitSet,
    pub has_default: bool,
    /// The value, or a range's median.
    pub typical: Option<Value>,
}

/// One column for each parameter of the snapshot's space.
pub(super) fn columns(snapshot: &Snapshot) -> Vec<ObservedValues<'_>> {
    let parameters = snapshot.space.parameters.par_iter();
    parameters
        .map(|parameter| ObservedValues::of(snapshot, parameter))
        .collect()
}

/// The positions of the items that pass the test, in a set as long as `items`.
pub(super) fn positions<T>(items: &[T], test: impl FnMut(&T) -> bool) -> FixedBitSet {
    let mut chosen = FixedBitSet::with_capacity(items.len());
    chosen.extend(items.iter().positions(test));
    chosen
}

impl<'a> ObservedValues<'a> {
    pub fn of(snapshot: &'a Snapshot, parameter: &'a Parameter) -> Self {
        let trials = snapshot.trials.iter();
        let values = trials.map(|trial| trial.configuration.get(&parameter.name));
        Self {
            parameter,
            values: values.collect(),
            applying: positions(&snapshot.trials, |trial| applies(parameter, trial)),
        }
    }

    pub fn trials_meeting(&self, condition: &Condition) -> FixedBitSet {
        self.trials_with(|value| condition.matches(value))
    }

    /// Every use of a number, in rising order. Categories have no order, even if they are numbers.
    pub fn numbers(&self) -> Vec<f64> {
        if !self.parameter.kind.is_numeric() {
            return Vec::new();
        }
        let mut numbers = self.items().filter_map(Value::as_f64).collect_vec();
        numbers.sort_unstable_by(f64::total_cmp);
        numbers
    }

    /// The different values and items of lists, the most used first.
    pub fn items_by_use(&self) -> Vec<&'a Value> {
        let mut uses = BTreeMap::new();
        for item in self.items() {
            *uses.entry(item).or_insert(0_usize) += 1;
        }
        let by_use = uses.into_iter().sorted_by_key(|(_, uses)| Reverse(*uses));
        by_use.map(|(item, _)| item).collect()
    }

    /// The bins that hold a trial: unset, ranges, single values, and then the rare rest.
    pub fn bins(&self) -> Vec<Bin> {
        let numbers = self.numbers();
        let few = match self.parameter.domain {
            Domain::Values { .. } => 2 * FEW_NUMBERS,
            Domain::Range { .. } => FEW_NUMBERS,
        };
        let mut singles = self.items_by_use();
        let mut bins = vec![self.value_bin(&Value::Unset)];
        if numbers.iter().dedup().count() > few {
            singles.retain(|item| item.as_f64().is_none());
            bins.extend(self.range_bins(&numbers));
        }
        // However rare the default is, the others are measured against it.
        singles.sort_by_key(|item| !self.parameter.baseline().uses(item));
        let mut rare = singles.split_off(singles.len().min(MOST_CATEGORIES));
        singles.sort_by_cached_key(|item| natural_order(item));
        bins.extend(singles.into_iter().map(|item| self.value_bin(item)));
        rare.sort_unstable();
        bins.push(Bin {
            label: format!("{} rarer values", rare.len()),
            condition: None,
            trials: positions(&self.values, |value| {
                let mut items = value.items().iter();
                items.any(|item| rare.binary_search(&item).is_ok())
            }),
            has_default: false,
            typical: None,
        });
        bins.retain(|bin| !bin.trials.is_clear());
        bins
    }

    /// One bin for each number of times that a repeated parameter was given.
    pub fn repeat_bins(&self) -> Vec<Bin> {
        if self.parameter.repeat.is_none() {
            return Vec::new();
        }
        let counts = self.values.iter().map(|value| value.items().len());
        let bin = |count| Bin {
            label: format!("{count}×"),
            condition: None,
            trials: self.trials_with(|value| value.items().len() == count),
            has_default: self.parameter.baseline().items().len() == count,
            typical: None,
        };
        let bins = counts.unique().sorted().map(bin);
        bins.filter(|bin| !bin.trials.is_clear()).collect()
    }

    fn trials_with(&self, test: impl Fn(&Value) -> bool) -> FixedBitSet {
        let mut trials = positions(&self.values, |value| test(value));
        trials.intersect_with(&self.applying);
        trials
    }

    fn items(&self) -> impl Iterator<Item = &'a Value> {
        self.values.iter().flat_map(|value| value.items())
    }

    fn value_bin(&self, value: &Value) -> Bin {
        self.bin(Condition::Is(value.clone()), value.clone())
    }

    fn range_bins(&self, numbers: &[f64]) -> Vec<Bin> {
        let mut runs = Vec::new();
        let mut rest = numbers;
        while !rest.is_empty() {
            // Equal numbers stay together, and what is left is shared among the remaining bins.
            let last = rest[rest.len().div_ceil(RANGES - runs.len()) - 1];
            let (run, later) = rest.split_at(rest.partition_point(|number| *number <= last));
            runs.push(run);
            rest = later;
        }
        let mut ends = runs
            .iter()
            .map(|run| (run[0], run[run.len() - 1]))
            .collect_vec();
        if let Some(default) = self.parameter.baseline().as_f64() {
            stretch_to(&mut ends, default);
        }
        let bins = runs.iter().zip(ends).map(|(run, (min, max))| {
            self.bin(between(min, max), Value::number(run[run.len() / 2]))
        });
        bins.collect()
    }

    fn bin(&self, condition: Condition, typical: Value) -> Bin {
        Bin {
            label: label(&condition),
            trials: self.trials_meeting(&condition),
            has_default: condition.matches(self.parameter.baseline()),
            condition: Some(condition),
            typical: Some(typical),
        }
    }
}

/// The condition for a range, which is a plain value if its ends meet.
pub(super) fn between(min: f64, max: f64) -> Condition {
    if min == max {
        Condition::Is(Value::number(min))
    } else {
        Condition::Between { min, max }
    }
}

/// A condition as people read it: a range's fractions are cut to three significant digits.
pub(super) fn label(condition: &Condition) -> String {
    let short = |number: f64| {
        if number.fract() == 0.0 {
            return number.to_string();
        }
        let decimals = (2.0 - number.abs().log10().floor()).max(0.0) as usize;
        format!("{number:.decimals$}")
    };
    match condition {
        Condition::Is(value) => value.to_string(),
        Condition::Between { min, max } => format!("{}..{}", short(*min), short(*max)),
    }
}

/// Widens the nearest range to take in a default that just misses it, as 1 misses 0.87..0.998.
fn stretch_to(ranges: &mut [(f64, f64)], default: f64) {
    let distance = |(min, max): (f64, f64)| (min - default).max(default - max);
    let nearest = ranges
        .iter_mut()
        .min_by(|a, b| distance(**a).total_cmp(&distance(**b)));
    if let Some(range) = nearest
        && distance(*range) <= (range.1 - range.0) / 4.0
    {
        *range = (range.0.min(default), range.1.max(default));
    }
}

/// Compares texts word by word, so that `2 9` comes before `2 13`.
fn natural_order(value: &Value) -> Vec<Value> {
    match value {
        Value::Text(text) => text.split_whitespace().map(Value::guess).collect(),
        other => vec![other.clone()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analytics::simulation::{choice, range};
    use crate::space::Repeat;

    fn summary(bins: &[Bin]) -> Vec<(&str, usize, bool)> {
        bins.iter()
            .map(|bin| (&*bin.label, bin.trials.count_ones(..), bin.has_default))
            .collect()
    }

    fn column<'a>(parameter: &'a Parameter, values: &'a [Value]) -> ObservedValues<'a> {
        ObservedValues {
            parameter,
            values: values.iter().collect(),
            applying: positions(values, |_| true),
        }
    }

    #[test]
    fn many_numbers_fall_into_ranges_of_equal_size_that_take_in_a_near_default() {
        let parameter = range("max-depth", 1, 81, 81);
        let values = (1..=80)
            .map(Value::from)
            .chain([Value::Unset])
            .collect_vec();

        let bins = column(&parameter, &values).bins();

        let summary = summary(&bins);
        assert_eq!(summary.len(), 9);
        assert_eq!(summary[..2], [("unset", 1, false), ("1..10", 10, false)]);
        assert_eq!(summary[8], ("71..81", 10, true));
    }

    #[test]
    fn a_number_that_a_tuner_favours_is_never_split() {
        let parameter = range("max-depth", 1, 100, 100);
        let values = [1; 100]
            .into_iter()
            .chain(2..=15)
            .map(Value::from)
            .collect_vec();

        let bins = column(&parameter, &values).bins();

        assert_eq!(summary(&bins)[..2], [("1", 100, false), ("2..3", 2, false)]);
        assert!(bins.iter().all(|bin| !bin.has_default));
    }

    #[test]
    fn texts_of_numbers_are_in_numeric_order_even_outside_the_space() {
        let parameter = choice("sym-files", &["2 9"]);
        let values = ["2 13", "1 8", "2 9"].map(Value::from);

        assert_eq!(
            summary(&column(&parameter, &values).bins()),
            [("1 8", 1, false), ("2 9", 1, true), ("2 13", 1, false)]
        );
    }

    #[test]
    fn a_list_counts_once_for_each_different_item_and_once_for_its_length() {
        let list = |items: &[i32]| Value::List(items.iter().copied().map(Value::from).collect());
        let mut parameter = range("sym-arg", 1, 20, 4);
        parameter.repeat = Some(Repeat { min: 0, max: 3 });
        parameter.default = list(&[4]);
        let values = [list(&[4, 4]), list(&[4, 8]), list(&[8]), Value::Unset];
        let column = column(&parameter, &values);

        assert_eq!(
            summary(&column.bins()),
            [("unset", 1, false), ("4", 2, true), ("8", 2, false)]
        );
        assert_eq!(
            summary(&column.repeat_bins()),
            [("0×", 1, false), ("1×", 1, true), ("2×", 2, false)]
        );
    }

    #[test]
    fn the_rarest_of_very_many_categories_share_a_bin_but_the_default_does_not() {
        let parameter = choice("seed-file", &["seed99"]);
        let values = (0..100)
            .map(|n| Value::Text(format!("seed{n}")))
            .collect_vec();

        let bins = column(&parameter, &values).bins();

        assert_eq!(
            summary(&bins)[63..],
            [("seed99", 1, true), ("36 rarer values", 36, false)]
        );
    }
}
