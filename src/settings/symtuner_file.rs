//! SymTuner's `spaces.json`.
//!
//! A key is an option with its dash and perhaps its first words, as in `-sym-files 1`. An entry
//! of `space` is `[values, most repeats]`, and a null is a bare flag.

use indexmap::IndexMap;
use serde::Deserialize;

use super::error::SettingsFault;
use super::source::Source;
use super::{LoadedSpace, Origin, Place, SettingsError, StrayText};
use crate::space::{Definition, Input, SEED_FILE, SpaceLimit, Value, option_of};

/// How many tests of the greedy cover SymTuner offers as seeds.
const SEED_RANKS: i32 = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SymtunerFile {
    space: IndexMap<String, (Vec<Value>, u32)>,
    #[serde(default)]
    defaults: IndexMap<String, Value>,
}

pub(super) fn add_to(loaded: &mut LoadedSpace, source: &Source) -> Result<(), SettingsError> {
    let file: SymtunerFile =
        serde_json::from_str(&source.text).map_err(|error| syntax_error(error, source))?;
    SpaceLimit::Options
        .check(file.space.len() + file.defaults.len())
        .map_err(|cause| source.at(None).error(cause))?;
    let fixed = file
        .defaults
        .iter()
        .filter(|(key, _)| !file.space.contains_key(*key));
    let keys: Vec<&String> = fixed
        .clone()
        .map(|(key, _)| key)
        .chain(file.space.keys())
        .collect();
    let entry = |key: &str| SymtunerEntry::new(key, &keys, source);

    for (key, value) in fixed {
        let entry = entry(key);
        let origin = Origin::User(entry.place.clone());
        let added = match value {
            Value::Text(text) if entry.name == SEED_FILE && text == "random_from_all" => {
                loaded.define(SEED_FILE, seeds(vec!["random".into()]), origin)
            }
            Value::List(items) => loaded.fix(
                &entry.name,
                Value::List(items.iter().map(|item| entry.read(item)).collect()),
                origin,
            ),
            single => loaded.fix(&entry.name, entry.read(single), origin),
        };
        added.map_err(|cause| entry.place.error(cause))?;
    }
    for (key, (values, most_repeats)) in &file.space {
        let entry = entry(key);
        let definition = if entry.name == SEED_FILE {
            seeds(
                (1..=SEED_RANKS)
                    .map(Value::from)
                    .chain(["bug".into()])
                    .collect(),
            )
        } else if values.is_empty() {
            continue;
        } else {
            Definition {
                values: Some(values.iter().map(|value| entry.read(value)).collect()),
                repeat: (*most_repeats != 1).then_some([1, *most_repeats]),
                ..Definition::default()
            }
        };
        let origin = Origin::User(entry.place.clone());
        loaded
            .define(&entry.name, definition, origin)
            .map_err(|cause| entry.place.error(cause))?;
    }
    Ok(())
}

fn syntax_error(error: serde_json::Error, source: &Source) -> SettingsError {
    let place = Place {
        file: source.path.clone(),
        line: Some(error.line()),
    };
    let stray = StrayText::in_json(&source.text, &error);
    place.error(stray.map_or(SettingsFault::Json(error), SettingsFault::Stray))
}

fn seeds(values: Vec<Value>) -> Definition {
    Definition {
        values: Some(values),
        ..Definition::default()
    }
}

struct SymtunerEntry {
    name: String,
    /// The words between the option and its value.
    prefix: String,
    place: Place,
}

impl SymtunerEntry {
    fn new(key: &str, all_keys: &[&String], source: &Source) -> Self {
        let words = key.trim_start_matches('-');
        let option = option_of(words);
        let shared = all_keys
            .iter()
            .filter(|other| option_of(other.trim_start_matches('-')) == option)
            .count()
            > 1;
        Self {
            name: if shared { words } else { option }.to_owned(),
            prefix: words[option.len()..].trim().to_owned(),
            place: source.at(source.text.find(&format!("\"{key}\""))),
        }
    }

    fn read(&self, value: &Value) -> Value {
        match value {
            Value::Unset if self.prefix.is_empty() => true.into(),
            Value::Unset => Value::as_written(&self.prefix),
            _ if !self.prefix.is_empty() => Value::Text(format!("{} {value}", self.prefix)),
            Value::Text(text) if Input::named(&self.name).is_some_and(Input::is_flag) => {
                Value::Bool(text != "off" && text != "false")
            }
            Value::Text(text) => Value::as_written(text),
            _ => value.clone(),
        }
    }
}
