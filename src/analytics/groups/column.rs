//! One parameter's values over all trials, sorted into bins.

use itertools::Itertools;

use super::members::Members;
use crate::analytics::Snapshot;
use crate::analytics::bins::{ObservedValues, positions};
use crate::analytics::circumstances::is_inactive;
use crate::analytics::stats::Moments;
use crate::space::{Condition, Parameter, Value};

#[derive(Debug)]
pub struct ParameterColumn {
    pub name: String,
    /// Whether a trial may be in several bins.
    pub repeated: bool,
    /// The values or ranges in order, each with the trials that used it.
    pub bins: Vec<(Condition, Members)>,
    /// The trials that meet its conditions.
    pub active: Members,
    /// Each trial's number, or the sum of its numbers, unless the parameter has no order.
    numbers: Option<Vec<Option<f64>>>,
}

impl ParameterColumn {
    pub(super) fn new(snapshot: &Snapshot, parameter: &Parameter) -> Self {
        let column = ObservedValues::of(snapshot, parameter);
        let (values, is_numeric) = (&column.values, parameter.kind.is_numeric());
        let bins = column
            .bins()
            .into_iter()
            .filter_map(|bin| Some((bin.condition?, Members(bin.trials))))
            .collect();
        let total = |value: &&Value| value.items().iter().filter_map(Value::as_f64).sum1();
        Self {
            name: parameter.name.clone(),
            repeated: values.iter().any(|value| value.items().len() > 1),
            bins,
            active: Members(positions(&snapshot.trials, |it| {
                !is_inactive(parameter, it)
            })),
            numbers: is_numeric.then(|| values.iter().map(total).collect()),
        }
    }

    /// Of the members that gave the parameter a number. None if it is not numeric.
    pub fn moments(&self, members: &Members) -> Option<Moments> {
        let numbers = self.numbers.as_ref()?;
        Some(members.positions().filter_map(|at| numbers[at]).collect())
    }
}
