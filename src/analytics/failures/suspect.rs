//! The conditions that a failure could be blamed on: each value, and each end of a range.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::analytics::bins::{ObservedValues, between};
use crate::analytics::stats::Proportion;
use crate::space::{Condition, Domain, Value};

/// Where a range is first cut, in percent of its trials. The cut that wins is then moved freely.
const CUTS: [usize; 7] = [5, 15, 30, 50, 70, 85, 95];

/// A condition on one parameter, and the trials that meet it.
#[derive(Clone, Debug)]
pub(in crate::analytics) struct Suspect<'a> {
    pub column: &'a ObservedValues<'a>,
    pub condition: Condition,
    pub trials: FixedBitSet,
    /// Present if the condition is one end of the parameter's numbers.
    pub end: Option<RangeEnd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::analytics) enum RangeEnd {
    Low,
    High,
}

/// Those that at least `fewest` trials meet.
pub(in crate::analytics) fn suspects<'a>(
    column: &'a ObservedValues<'a>,
    fewest: usize,
) -> Vec<Suspect<'a>> {
    let values = column
        .bins()
        .into_iter()
        .filter_map(|bin| match bin.condition? {
            condition @ Condition::Is(_) => Some(Suspect {
                column,
                condition,
                trials: bin.trials,
                end: None,
            }),
            Condition::Between { .. } => None,
        });
    let numbers = column.numbers();
    let ends = CUTS
        .iter()
        .filter_map(|percent| numbers.get(numbers.len() * percent / 100))
        .dedup()
        .flat_map(|cut| [RangeEnd::Low, RangeEnd::High].map(|end| Suspect::end(column, end, *cut)));
    values
        .chain(ends)
        .filter(|suspect| {
            suspect.trials.count_ones(..) >= fewest && suspect.trials != column.applying
        })
        .unique_by(|suspect| suspect.trials.clone())
        .collect()
}

impl<'a> Suspect<'a> {
    /// The numbers from the cut outwards, as far as any trial went or may go.
    fn end(column: &'a ObservedValues<'a>, end: RangeEnd, cut: f64) -> Self {
        let offered = match &column.parameter.domain {
            Domain::Values { values } => values.iter().filter_map(Value::as_f64).collect(),
            Domain::Range { min, max, .. } => vec![*min, *max],
        };
        let tried = column
            .values
            .iter()
            .filter_map(|value| end.outermost(value));
        let numbers = tried.chain(offered);
        let condition = match end {
            RangeEnd::Low => between(numbers.fold(cut, f64::min), cut),
            RangeEnd::High => between(cut, numbers.fold(cut, f64::max)),
        };
        Self {
            column,
            trials: column.trials_meeting(&condition),
            condition,
            end: Some(end),
        }
    }

    pub fn shares_parameter_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.column, other.column)
    }

    /// Moves a range's cut to where `score` rates the failures of the `candidates` within it highest.
    pub fn sharpen(
        &mut self,
        candidates: &FixedBitSet,
        failed: &FixedBitSet,
        score: impl Fn(Proportion) -> f64,
    ) {
        let Some(end) = self.end else { return };
        let mut inwards = candidates
            .ones()
            .filter_map(|trial| Some((end.outermost(self.column.values[trial])?, failed[trial])))
            .sorted_by(|a, b| a.0.total_cmp(&b.0))
            .collect_vec();
        if let RangeEnd::High = end {
            inwards.reverse();
        }
        let mut within = Proportion::default();
        let cuts = inwards.chunk_by(|a, b| a.0 == b.0).map(|equals| {
            within.hits += equals.iter().filter(|(_, failed)| *failed).count() as u32;
            within.total += equals.len() as u32;
            (equals[0].0, score(within))
        });
        if let Some((cut, _)) = cuts.max_by(|a, b| a.1.total_cmp(&b.1)) {
            *self = Self::end(self.column, end, cut);
        }
    }
}

impl RangeEnd {
    /// A list lies in a range at this end as soon as its outermost number does.
    fn outermost(self, value: &Value) -> Option<f64> {
        let numbers = value.items().iter().filter_map(Value::as_f64);
        numbers.reduce(match self {
            Self::Low => f64::min,
            Self::High => f64::max,
        })
    }
}
