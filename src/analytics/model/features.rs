//! Turns a parameter's values into the numbers that trees split on.

use itertools::Itertools;

use crate::analytics::bins::ObservedValues;
use crate::space::Value;

/// Rarer categories than the first so many have too few trials to fill a leaf.
const MOST_INDICATORS: usize = 32;
/// `sym-args` has the most words: the fewest arguments, the most, and their length.
const MOST_WORDS: usize = 3;

/// One number for each trial. NaN means that there is none, and each split learns where to send it.
pub(super) type Feature = Vec<f32>;

/// The features that describe a parameter. A parameter that never varied has none.
pub(super) fn features(column: &ObservedValues) -> Vec<Feature> {
    let mut features = Vec::new();
    let is_repeated = column.values.iter().any(|value| value.items().len() > 1);
    let mut applying = column.applying.ones();
    if is_repeated || applying.any(|trial| *column.values[trial] == Value::Unset) {
        features.push(measure(column, |items| Some(items.len() as f64)));
    }

    let is_numeric = column.parameter.kind.is_numeric();
    let (ordered, categories): (Vec<_>, Vec<_>) =
        column
            .items_by_use()
            .into_iter()
            .partition(|item| match item {
                Value::Number(_) => is_numeric,
                Value::Text(text) => text.split_whitespace().all(|word| number(word).is_some()),
                _ => false,
            });
    let words = ordered.iter().map(|item| numbers(item).count()).max();
    for word in 0..words.unwrap_or(0).min(MOST_WORDS) {
        let combined = |combine: fn(f64, f64) -> f64| {
            measure(column, |items| {
                let numbers = items.iter().filter_map(|item| numbers(item).nth(word));
                numbers.reduce(combine)
            })
        };
        features.push(combined(f64::max));
        if is_repeated {
            features.push(combined(|a, b| a + b));
        }
    }

    // Of two categories that exclude each other, the second says nothing more.
    let is_binary = categories.len() == 2 && features.is_empty();
    let indicators = if is_binary { 1 } else { MOST_INDICATORS };
    for category in categories.into_iter().take(indicators) {
        features.push(measure(column, |items| {
            Some(items.contains(category).into())
        }));
    }
    features.retain(|feature| {
        let numbers = column.applying.ones().map(|trial| feature[trial]);
        !numbers.map(f32::to_bits).all_equal()
    });
    features
}

fn measure(column: &ObservedValues, of_items: impl Fn(&[Value]) -> Option<f64>) -> Feature {
    let narrow = |number: f64| (number as f32).clamp(f32::MIN, f32::MAX);
    let values = column.values.iter().enumerate();
    values
        .map(|(trial, value)| of_items(value.items()).filter(|_| column.applying[trial]))
        .map(|number| number.map_or(f32::NAN, narrow))
        .collect()
}

/// A number, or the numbers in a text such as the `2 13` of `sym-files`.
fn numbers(item: &Value) -> impl Iterator<Item = f64> {
    let text = match item {
        Value::Text(text) => text,
        _ => "",
    };
    let words = text.split_whitespace().filter_map(number);
    item.as_f64().into_iter().chain(words)
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}
