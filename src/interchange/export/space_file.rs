//! Writes a space as the TOML file that a campaign's `[space] file` names.

use toml::Table;

use crate::space::{Combination, Condition, Domain, Exclusion, Parameter, Scale, Space, Value};

pub fn space_file(space: &Space) -> String {
    let fixed = space
        .fixed
        .iter()
        .map(|(name, value)| (name.clone(), toml_value(value)));
    let parameters = space
        .parameters
        .iter()
        .map(|parameter| (parameter.name.clone(), definition(parameter).into()));
    let rules = space.forbidden.iter().filter(|rule| can_match(rule, space));
    let rules: Vec<Table> = rules.map(forbid).collect();

    let mut file = Table::new();
    file.extend((!space.focus.is_empty()).then(|| ("focus".into(), space.focus.clone().into())));
    file.insert("fixed".into(), Table::from_iter(fixed).into());
    file.insert("parameters".into(), Table::from_iter(parameters).into());
    file.extend((!rules.is_empty()).then(|| ("forbid".into(), rules.into())));
    file.to_string()
}

fn definition(parameter: &Parameter) -> Table {
    let mut table = Table::new();
    let mut set = |key: &str, value: toml::Value| table.insert(key.to_owned(), value);
    set("type", word(parameter.kind));
    match parameter.domain {
        Domain::Values { ref values } => drop(set("values", list(values))),
        Domain::Range {
            min,
            max,
            scale,
            optional,
        } => {
            set("range", list(&[min, max].map(Value::number)));
            if scale != Scale::default() {
                set("scale", word(scale));
            }
            if optional {
                set("optional", true.into());
            }
        }
    }
    if let Some(repeat) = parameter.repeat {
        set("repeat", vec![repeat.min, repeat.max].into());
    }
    set("default", toml_value(&parameter.default));
    if !parameter.removed.is_empty() {
        set("removed", list(&parameter.removed));
    }
    let mut reserve = parameter.reserve.clone();
    reserve.retain(|size| parameter.offers_item(size));
    if !reserve.is_empty() {
        set("reserve", list(&reserve));
    }
    match &parameter.excluded {
        Some(Exclusion::Default) => set("excluded", true.into()),
        Some(Exclusion::Value { value }) => set("held", toml_value(value)),
        None => None,
    };
    if let Some(remedy) = &parameter.remedy {
        let remedy = toml::Value::try_from(remedy);
        set(
            "remedy",
            remedy.expect("a remedy has only texts and integers"),
        );
    }
    if !parameter.when.is_always() {
        let clauses = parameter.when.0.iter();
        let clauses = clauses.map(|(name, any)| {
            (
                name.clone(),
                any.iter().map(toml_condition).collect::<Vec<_>>().into(),
            )
        });
        set("when", Table::from_iter(clauses).into());
    }
    if let Some(vector) = &parameter.element_of {
        set("element_of", vector.as_str().into());
    }
    if !parameter.description.is_empty() {
        set("description", parameter.description.as_str().into());
    }
    table
}

/// A later edit can narrow a range away from a rule's value, and the reader refuses such a rule.
fn can_match(rule: &Combination, space: &Space) -> bool {
    rule.0.iter().all(
        |(name, condition)| match (space.parameter(name), condition) {
            (Some(parameter), Condition::Is(value)) => {
                parameter.offers_item(value)
                    || parameter.removed.contains(value)
                    || parameter.admits(value)
            }
            (parameter, _) => parameter.is_some(),
        },
    )
}

fn forbid(rule: &Combination) -> Table {
    let conditions = rule.0.iter();
    conditions
        .map(|(name, it)| (name.clone(), toml_condition(it)))
        .collect()
}

fn toml_condition(condition: &Condition) -> toml::Value {
    match condition {
        Condition::Is(value) => toml_value(value),
        range => range.to_string().into(),
    }
}

fn list(values: &[Value]) -> toml::Value {
    toml::Value::Array(values.iter().map(toml_value).collect())
}

/// TOML has no null.
fn toml_value(value: &Value) -> toml::Value {
    toml::Value::try_from(value).unwrap_or_else(|_| Value::UNSET.into())
}

fn word(variant: impl serde::Serialize) -> toml::Value {
    toml::Value::try_from(variant).expect("a variant without fields is a word")
}
