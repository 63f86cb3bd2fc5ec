//! The edits of a space that give trials what a gap requires.

use crate::space::{Domain, Edit, Input, Kind, Parameter, Repeat, Space, TARGET_OPTION, Value};

/// The symbolic value of an option that takes one.
const OPTION_VALUE: &str = "?4";
const MOST_OPTIONS_AT_ONCE: u32 = 2;

/// Offers each sized input with room for `bytes`, and gives the baseline trial those sizes.
pub fn enlarging_edits(space: &Space, bytes: u32) -> Vec<Edit> {
    let size = bytes
        .saturating_add(1)
        .checked_next_power_of_two()
        .unwrap_or(bytes);
    let sized = space.parameters.iter();
    let sized = sized.filter(|it| Input::named(&it.name).is_some_and(Input::has_size));
    let edits = sized.flat_map(|parameter| {
        let mut known = parameter.default.items().iter().chain(listed(parameter));
        let model = known.find(|it| **it != Value::Unset).map(Value::to_string);
        let value = match model.as_deref().and_then(|it| it.rsplit_once(' ')) {
            Some((counts, _)) => Value::Text(format!("{counts} {size}")),
            None => Value::number(size.into()),
        };
        making_default(space, &parameter.name, value.clone(), value)
    });
    edits.collect()
}

/// Gives the baseline trial one more option, under the name that the space has for it, if any.
pub fn option_edits(space: &Space, names: &[String], takes_value: bool) -> Vec<Edit> {
    let Some(name) = names.first() else {
        return Vec::new();
    };
    let new = Value::Text(if takes_value {
        format!("{name} {OPTION_VALUE}")
    } else {
        name.clone()
    });
    let Some(parameter) = space.parameter(TARGET_OPTION) else {
        let values = vec![new];
        let definition = Parameter {
            repeat: Some(Repeat {
                min: 0,
                max: MOST_OPTIONS_AT_ONCE,
            }),
            default: Value::List(values.clone()),
            ..Parameter::new(TARGET_OPTION, Kind::Categorical, Domain::Values { values })
        };
        return vec![Edit::AddParameter { definition }];
    };
    let is_named = |value: &&Value| {
        let text = value.to_string();
        names
            .iter()
            .any(|name| text.split([' ', '=']).next() == Some(name))
    };
    let known = listed(parameter).iter().find(is_named).cloned();
    let value = known.unwrap_or(new);
    let default = default_with(parameter, &value);
    making_default(space, TARGET_OPTION, value, default)
}

/// The default's values and then this one. Where there is no room, the first gives way.
fn default_with(parameter: &Parameter, value: &Value) -> Value {
    let known = parameter.default.items();
    if known.contains(value) {
        return parameter.default.clone();
    }
    let room = parameter.repeat.map_or(0, |it| it.max.saturating_sub(1)) as usize;
    match &known[known.len().saturating_sub(room)..] {
        [] => value.clone(),
        kept => Value::List(kept.iter().chain([value]).cloned().collect()),
    }
}

fn listed(parameter: &Parameter) -> &[Value] {
    match &parameter.domain {
        Domain::Values { values } => values,
        Domain::Range { .. } => &[],
    }
}

/// Adds the value and sets the default. Nothing if the space does not allow that, or has it so already.
fn making_default(space: &Space, parameter: &str, value: Value, default: Value) -> Vec<Edit> {
    let parameter = parameter.to_owned();
    let add = Edit::Add {
        parameter: parameter.clone(),
        value,
    };
    let default = Edit::Default {
        parameter,
        value: default,
    };
    let mut attempts = [vec![add, default.clone()], vec![default]].into_iter();
    let fitting = attempts.find(|edits| space.refined(edits).is_ok_and(|it| it != *space));
    fitting.unwrap_or_default()
}
