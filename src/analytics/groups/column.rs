//! One parameter's values over all trials, sorted into bins.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::Members;
use crate::analytics::stats::Moments;
use crate::space::{Condition, Parameter, Value};
use crate::trial::FinishedTrial;

/// A parameter with more distinct numbers than this is binned by range.
const MOST_LISTED_NUMBERS: usize = 12;
const RANGES: usize = 8;
/// Only an imported column of paths or the like has more values. Its rarest get no bin.
const MOST_BINS: usize = 40;

#[derive(Debug)]
pub struct ParameterColumn {
    pub name: String,
    /// Whether a trial may be in several bins.
    pub repeated: bool,
    /// The values or ranges in order, each with the trials that used it.
    pub bins: Vec<(Condition, Members)>,
    /// Each trial's number, or the sum of its numbers, unless the parameter has no order.
    numbers: Option<Vec<Option<f64>>>,
}

impl ParameterColumn {
    pub(super) fn new(parameter: &Parameter, trials: &[Arc<FinishedTrial>]) -> Self {
        let values = trials
            .iter()
            .map(|trial| trial.configuration.get(&parameter.name))
            .collect_vec();
        let is_numeric = parameter.kind.is_numeric();
        let bins = conditions(&values, is_numeric)
            .into_iter()
            .map(|condition| {
                let users = values.iter().positions(|value| condition.matches(value));
                let users = Members::at(users, values.len());
                (condition, users)
            })
            .collect();
        let total = |value: &&Value| value.items().iter().filter_map(Value::as_f64).sum1();
        Self {
            name: parameter.name.clone(),
            repeated: values.iter().any(|value| value.items().len() > 1),
            bins,
            numbers: is_numeric.then(|| values.iter().map(total).collect()),
        }
    }

    /// Of the members that gave the parameter a number. None if it is not numeric.
    pub fn moments(&self, members: &Members) -> Option<Moments> {
        let numbers = self.numbers.as_ref()?;
        Some(members.positions().filter_map(|at| numbers[at]).collect())
    }
}

fn conditions(values: &[&Value], is_numeric: bool) -> Vec<Condition> {
    let items = values.iter().flat_map(|&value| match value {
        Value::Unset => std::slice::from_ref(value),
        given => given.items(),
    });
    let mut tally = items.counts().into_iter().sorted().collect_vec();
    let numbers = tally
        .iter()
        .filter_map(|(value, count)| Some((value.as_f64()?, *count)))
        .collect_vec();
    let mut ranges = Vec::new();
    if is_numeric && numbers.len() > MOST_LISTED_NUMBERS {
        tally.retain(|(value, _)| value.as_f64().is_none());
        ranges = even_ranges(&numbers);
    }
    tally
        .into_iter()
        .k_smallest_by_key(MOST_BINS, |&(value, count)| (Reverse(count), value))
        .sorted()
        .map(|(value, _)| Condition::Is(value.clone()))
        .chain(ranges)
        .collect()
}

/// Ranges with about as many uses each, from numbers in rising order and their uses.
fn even_ranges(numbers: &[(f64, usize)]) -> Vec<Condition> {
    let total: usize = numbers.iter().map(|(_, uses)| uses).sum();
    let mut ranges = Vec::new();
    let (mut start, mut uses_so_far) = (None, 0);
    for &(number, uses) in numbers {
        let min = *start.get_or_insert(number);
        let range_before = uses_so_far * RANGES / total;
        uses_so_far += uses;
        if uses_so_far * RANGES / total > range_before {
            ranges.push(Condition::Between { min, max: number });
            start = None;
        }
    }
    ranges
}
