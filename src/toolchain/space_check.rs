//! Holding a space against the options of the installed KLEE.

use super::Klee;
use crate::klee::OptionKind;
use crate::settings::{LoadedSpace, Origin, SettingsError};
use crate::space::{Input, Kind, Space, Value, did_you_mean, option_of};

/// An entry of a space that KLEE would reject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionMismatch {
    /// The parameter or fixed option.
    pub name: String,
    /// The value at fault, where KLEE has the option itself.
    pub value: Option<Value>,
    pub message: String,
}

impl Klee {
    /// What KLEE would reject of the values that a trial can have.
    pub fn mismatches(&self, space: &Space) -> Vec<OptionMismatch> {
        let tuned = space.parameters.iter().map(|parameter| {
            let values = match parameter.excluded {
                Some(_) => parameter.baseline().items().to_vec(),
                None => parameter.examples(),
            };
            (&parameter.name, Some(parameter.kind), values)
        });
        let fixed = space
            .fixed
            .iter()
            .map(|(name, value)| (name, None, value.items().to_vec()));
        tuned
            .chain(fixed)
            .filter(|(name, ..)| Input::named(name).is_none())
            .flat_map(|(name, kind, values)| self.mismatches_of(name, kind, values))
            .collect()
    }

    fn mismatches_of(
        &self,
        name: &str,
        kind: Option<Kind>,
        mut values: Vec<Value>,
    ) -> Vec<OptionMismatch> {
        values.retain(|value| *value != Value::Unset);
        let (version, option_name) = (&self.build.version, option_of(name));
        let mismatch = |value, message| OptionMismatch {
            name: name.to_owned(),
            value,
            message,
        };
        let Some(option) = self.options.get(option_name) else {
            let hint = did_you_mean(option_name, self.options.option_names());
            let missing = mismatch(
                None,
                format!("KLEE {version} has no option --{option_name}{hint}"),
            );
            return if values.is_empty() {
                Vec::new()
            } else {
                vec![missing]
            };
        };
        let faults = values.into_iter().filter_map(|value| {
            let expected = expectation(&option.kind, kind, &value)?;
            let message =
                format!("--{option_name} of KLEE {version} takes {expected}, not {value}");
            Some(mismatch(Some(value), message))
        });
        faults.collect()
    }

    /// Drops what a preset names and KLEE lacks, with one notice. In the user's own entries that
    /// is an error, unless they allow it.
    pub fn fit(&self, loaded: &mut LoadedSpace) -> Result<(), SettingsError> {
        let mismatches = self.mismatches(&loaded.space);
        let mut in_user_files =
            mismatches
                .iter()
                .filter_map(|mismatch| match loaded.origins.get(&mismatch.name) {
                    Some(Origin::User(place)) if !loaded.drop_unknown_options => {
                        Some((place, mismatch))
                    }
                    _ => None,
                });
        if let Some((place, first)) = in_user_files.next() {
            let others: String = in_user_files
                .map(|(place, other)| format!("\n{place}: {}", other.message))
                .collect();
            return Err(place.error(format!(
                "{}; remove it from the space, or set `drop_unknown_options = true` under [space]{others}",
                first.message
            )));
        }
        loaded
            .notices
            .extend(self.drop_mismatches(&mut loaded.space));
        Ok(())
    }

    /// Takes out whatever KLEE would reject, and says what that was.
    pub fn drop_mismatches(&self, space: &mut Space) -> Option<String> {
        let dropped: Vec<String> = self
            .mismatches(space)
            .into_iter()
            .map(|mismatch| drop_from(space, mismatch))
            .collect();
        (!dropped.is_empty()).then(|| {
            format!(
                "KLEE {} lacks these, so the space leaves them out: {}",
                self.build.version,
                dropped.join(", ")
            )
        })
    }
}

/// What the option takes, if this value is not that.
fn expectation(option: &OptionKind, kind: Option<Kind>, value: &Value) -> Option<String> {
    let text = value.to_string();
    let is_number = kind != Some(Kind::Duration);
    let (fits, expected) = match option {
        OptionKind::Text => return None,
        OptionKind::Flag => (
            matches!(text.to_lowercase().as_str(), "true" | "false" | "0" | "1"),
            "true or false".to_owned(),
        ),
        OptionKind::Integer => (
            is_number && kind != Some(Kind::Float) && text.parse::<i64>().is_ok(),
            "whole numbers".to_owned(),
        ),
        OptionKind::Float => (
            is_number && text.parse::<f64>().is_ok(),
            "numbers".to_owned(),
        ),
        OptionKind::Choice(choices) => (
            choices.contains(&text),
            format!("one of {}", choices.join(", ")),
        ),
    };
    (!fits).then_some(expected)
}

/// Drops the value if the parameter is sound without it, and else the whole entry.
fn drop_from(space: &mut Space, mismatch: OptionMismatch) -> String {
    let OptionMismatch { name, value, .. } = mismatch;
    let parameter = space
        .parameters
        .iter_mut()
        .find(|parameter| parameter.name == name);
    if let (Some(parameter), Some(value)) = (parameter, value)
        && parameter.kind == Kind::Categorical
    {
        if parameter.default.uses(&value) {
            parameter.default = Value::Unset;
        }
        parameter.take_out(value.clone());
        if parameter.validate().is_ok() {
            return format!("{name}={value}");
        }
    }
    space.drop_option(&name);
    name
}
