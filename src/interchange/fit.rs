//! Makes parameters that hold the values that imported trials used.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::column::ImportedValues;
use super::error::ImportFault;
use super::wording::some_of;
use super::{limits, names};
use crate::space::{Domain, Kind, Parameter, Repeat, Scale, Value};

/// So few distinct numbers, each used twice on average, were chosen from a list.
const MOST_LISTED_NUMBERS: usize = 12;

/// The narrowest parameter that offers all the values.
pub(super) fn infer(observed: &ImportedValues) -> Result<Parameter, ImportFault> {
    let ImportedValues { name, kind, values } = observed;
    let items = || values.iter().flat_map(Value::items);
    let distinct = items().unique().filter(|item| can_take(name, item));
    let distinct: Vec<Value> = distinct.sorted().cloned().collect();
    let few = distinct.len() <= MOST_LISTED_NUMBERS && distinct.len() * 2 <= items().count();
    let domain = match (distinct.first(), distinct.last()) {
        (Some(Value::Number(min)), Some(Value::Number(max)))
            if kind.is_numeric() && !few && min != max =>
        {
            Domain::Range {
                min: min.get(),
                max: max.get(),
                scale: Scale::Linear,
                optional: false,
            }
        }
        _ => Domain::Values { values: distinct },
    };
    let mut parameter = Parameter {
        description: names::description(name),
        ..Parameter::new(name, *kind, domain)
    };
    complete(&mut parameter, values)?;
    Ok(parameter)
}

/// Fills in what Symetra's files cannot declare, and widens the parameter to the values.
/// Returns how it was widened, if it was.
pub(super) fn complete(
    parameter: &mut Parameter,
    values: &[Value],
) -> Result<Option<String>, ImportFault> {
    parameter.repeat = repeat_of(values.iter());
    if parameter.default == Value::Unset && names::is_symbolic_input(&parameter.name) {
        parameter.default = middle(parameter, values);
    }
    match (parameter.repeat, &parameter.default) {
        (_, Value::Unset | Value::List(_)) | (None, _) => {}
        (Some(repeat), single) => {
            parameter.default = Value::List(vec![
                single.clone();
                repeat.min.midpoint(repeat.max).max(1) as usize
            ]);
        }
    }
    let default = Some(parameter.default.clone()).filter(|default| *default != Value::Unset);
    let widened = widen(parameter, &values.iter().chain(&default).collect_vec())?;
    if let Domain::Range {
        min, max, scale, ..
    } = &mut parameter.domain
        && let Some(median) = median(values).and_then(Value::as_f64)
    {
        *scale = scale_of(*min, median, *max);
    }
    Ok(widened)
}

/// Widens the parameter until it offers the values, but for any that an edit removed.
/// Returns how, if its domain grew.
pub(super) fn widen(
    parameter: &mut Parameter,
    values: &[&Value],
) -> Result<Option<String>, ImportFault> {
    parameter.repeat = match (parameter.repeat, repeat_of(values.iter().copied())) {
        (Some(declared), Some(seen)) => Some(Repeat {
            min: declared.min.min(seen.min),
            max: declared.max.max(seen.max),
        }),
        (declared, seen) => declared.or(seen),
    };
    let left_out = parameter.repeat.is_none() && values.contains(&&Value::Unset);
    let items = values
        .iter()
        .flat_map(|value| value.items())
        .chain(left_out.then_some(&Value::Unset))
        .unique()
        .filter(|item| !parameter.removed.contains(item) && can_take(&parameter.name, item));
    let name = &parameter.name;
    match &mut parameter.domain {
        Domain::Values { values: listed } => {
            let known: HashSet<&Value> = listed.iter().collect();
            let added = items.filter(|item| !known.contains(item));
            let added: Vec<Value> = added.sorted().cloned().collect();
            listed.extend_from_slice(&added);
            if listed.is_empty() {
                listed.push(Value::Unset);
            }
            if listed.len() > limits::CATEGORIES {
                return Err(ImportFault::TooManyValues {
                    name: name.clone(),
                    count: listed.len(),
                });
            }
            Ok((!added.is_empty()).then(|| format!("{name} by {}", some_of(&added))))
        }
        Domain::Range {
            min,
            max,
            scale,
            optional,
        } => {
            let (declared_min, declared_max) = (*min, *max);
            for item in items {
                match item.as_f64() {
                    Some(number) => (*min, *max) = (min.min(number), max.max(number)),
                    None => *optional = true,
                }
            }
            if *min <= 0.0 {
                *scale = Scale::Linear;
            }
            Ok(((declared_min, declared_max) != (*min, *max))
                .then(|| format!("{name} from {declared_min}..{declared_max} to {min}..{max}")))
        }
    }
}

/// Whether a new trial could give the parameter this value. An old one may have had any.
pub(super) fn can_take(name: &str, item: &Value) -> bool {
    let domain = Domain::Values {
        values: vec![item.clone()],
    };
    Parameter::new(name, Kind::Categorical, domain)
        .validate()
        .is_ok()
}

/// Names the parameters and values that trials keep but the space cannot have.
pub(super) fn unusable_notices(observed: &[ImportedValues]) -> impl Iterator<Item = String> {
    let (usable, unusable): (Vec<_>, Vec<_>) = observed
        .iter()
        .partition(|column| can_take(&column.name, &Value::Unset));
    let names = unusable
        .iter()
        .map(|column| column.name.clone())
        .collect_vec();
    let values = usable
        .iter()
        .flat_map(|ImportedValues { name, values, .. }| {
            let items = values.iter().flat_map(Value::items).unique();
            items
                .filter(|item| !can_take(name, item))
                .map(move |item| format!("{name}={item}"))
        });
    [(names, "options"), (values.collect(), "values")]
        .into_iter()
        .filter(|(items, _)| !items.is_empty())
        .map(|(items, what)| {
            format!("kleetune cannot tune these {what}, so the trials keep them and the space does not: {}", some_of(&items))
        })
}

/// Names the categories that differ from another only as a slip of typing would, as `DFS` does.
pub(super) fn lookalike_notice(observed: &[ImportedValues]) -> Option<String> {
    let mut pairs = Vec::new();
    for ImportedValues { name, values, .. } in
        observed.iter().filter(|it| !names::is_verbatim(&it.name))
    {
        let mut first_spellings = HashMap::new();
        for item in values.iter().flat_map(Value::items).unique() {
            if let Value::Text(text) = item {
                let key = text.trim_end_matches('.').to_lowercase();
                let first = *first_spellings.entry(key).or_insert(text);
                pairs.extend((first != text).then(|| format!("{name}={first} and {text}")));
            }
        }
    }
    (!pairs.is_empty()).then(|| format!("perhaps one value, and read as two: {}", some_of(&pairs)))
}

/// The one notice for all that was widened.
pub(super) fn widening_notice(widened: &[String]) -> Option<String> {
    (!widened.is_empty()).then(|| {
        format!(
            "trials lie outside the declared values, so these were widened: {}",
            widened.join("; ")
        )
    })
}

fn repeat_of<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Option<Repeat> {
    let repeated = values.clone().any(|value| matches!(value, Value::List(_)));
    let lengths = values.map(|value| value.items().len() as u32);
    let (min, max) = lengths.minmax().into_option().filter(|_| repeated)?;
    Some(Repeat { min, max })
}

/// The middle listed value. For a range it is the trials' median, since one huge input among them
/// would make the midpoint a trial that KLEE cannot run.
fn middle(parameter: &Parameter, values: &[Value]) -> Value {
    let middle = match &parameter.domain {
        Domain::Values { values: listed } => {
            let mut listed = listed
                .iter()
                .filter(|value| **value != Value::Unset)
                .collect_vec();
            if parameter.kind == Kind::Boolean {
                listed.sort();
            }
            listed.get(listed.len() / 2).copied()
        }
        Domain::Range { .. } => median(values).filter(|median| can_take(&parameter.name, median)),
    };
    middle.cloned().unwrap_or_default()
}

fn median(values: &[Value]) -> Option<&Value> {
    let mut items = values.iter().flat_map(Value::items).collect_vec();
    let middle = items.len() / 2;
    (!items.is_empty()).then(|| *items.select_nth_unstable(middle).1)
}

/// Log if the range spans decades and the trials centre on its geometric middle.
fn scale_of(min: f64, median: f64, max: f64) -> Scale {
    let off_centre = |min: f64, median: f64, max: f64| ((median - min) / (max - min) - 0.5).abs();
    if min > 0.0
        && max >= 100.0 * min
        && off_centre(min.ln(), median.ln(), max.ln()) < off_centre(min, median, max)
    {
        Scale::Log
    } else {
        Scale::Linear
    }
}
