//! Holding a space against the options of the installed KLEE.

use itertools::Itertools;

use super::Klee;
use crate::klee::OptionKind;
use crate::settings::{LoadedSpace, Origin, Place, SettingsError};
use crate::space::{Input, Kind, Parameter, Space, Value, did_you_mean, option_of};

/// Options that KLEE has renamed: the first in 3.1, the second in 3.2.
const RENAMED: [[&str; 2]; 2] = [
    ["compress-process-tree", "compress-exec-tree"],
    ["ignore-solver-failures", "ignore-stp-failures"],
];

/// An entry of a space that KLEE would reject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionMismatch {
    /// The parameter or fixed option.
    pub name: String,
    /// The value at fault, where KLEE has the option itself.
    pub value: Option<Value>,
    pub message: String,
}

/// The entries of a user's files that KLEE would reject. The first one's place goes before it.
#[derive(Debug, thiserror::Error)]
#[error(
    "{}; {way_out}{}",
    first.message,
    others.iter().map(|(place, other)| format!("\n{place}: {}", other.message)).join("")
)]
struct RejectedEntries {
    first: OptionMismatch,
    way_out: &'static str,
    others: Vec<(Place, OptionMismatch)>,
}

impl Klee {
    /// What KLEE would reject of the values that a trial can have.
    pub(super) fn mismatches(&self, space: &Space) -> Vec<OptionMismatch> {
        let options = space.parameters.iter().filter(|it| it.remedy.is_none());
        let options = options.unique_by(|it| it.entry_name());
        let tuned = options.map(|parameter| {
            if let Some(vector) = &parameter.element_of {
                return (vector, None, vec!["a file".into()]);
            }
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
            let hint = match self.own_name_for(option_name) {
                Some(own) => format!(" (it calls it --{own})"),
                None => did_you_mean(option_name, self.options.option_names()),
            };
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
            let hint = self
                .same_but_for_case(name, &value)
                .map(|choice| format!(" (did you mean {choice}?)"))
                .unwrap_or_default();
            let shown = if value == "".into() {
                "an empty text".to_owned()
            } else {
                value.to_string()
            };
            let message =
                format!("--{option_name} of KLEE {version} takes {expected}, not {shown}{hint}");
            Some(mismatch(Some(value), message))
        });
        faults.collect()
    }

    /// Gives each option the name that this KLEE has for it, with a notice unless it is a preset's.
    pub(super) fn take_own_names(&self, loaded: &mut LoadedSpace) {
        for (old, new) in self.renamings(&loaded.space) {
            // The entry under KLEE's own name is the one that was meant for it.
            if loaded.space.names().contains(new) {
                loaded.space.drop_option(&old);
            } else {
                loaded.space.rename_option(&old, new);
            }
            let notice = format!(
                "KLEE {} calls --{old} --{new}, so the space does too",
                self.build.version
            );
            let origin = loaded.origins.remove(&old);
            loaded.notices.extend(match &origin {
                Some(Origin::User(place)) => Some(format!("{place}: {notice}")),
                Some(Origin::Preset) => None,
                None => Some(notice),
            });
            loaded.origins.extend(origin.map(|it| (new.to_owned(), it)));
        }
    }

    /// Refuses those of the mismatches that are in the user's own entries, unless they allow that.
    pub(super) fn check_own_entries(
        &self,
        loaded: &LoadedSpace,
        mismatches: &[OptionMismatch],
    ) -> Result<(), SettingsError> {
        let is_lack = |mismatch: &OptionMismatch| self.is_lack(&loaded.space, mismatch, mismatches);
        let mut rejected = mismatches
            .iter()
            .filter(|mismatch| !(loaded.drop_unknown_options && is_lack(mismatch)))
            .filter_map(|mismatch| match loaded.origins.get(&mismatch.name)? {
                Origin::User(place) => Some((place.clone(), mismatch.clone())),
                Origin::Preset => None,
            });
        let Some((place, first)) = rejected.next() else {
            return Ok(());
        };
        let way_out = if is_lack(&first) {
            "remove it from the space, or set `drop_unknown_options = true` under [space]"
        } else {
            "correct the value"
        };
        let others = rejected.collect();
        Err(place.error(RejectedEntries {
            first,
            way_out,
            others,
        }))
    }

    /// Whether another KLEE may have it, and the space can do without. Otherwise it is a wrong
    /// value, and dropping its option would change what every trial runs.
    fn is_lack(&self, space: &Space, mismatch: &OptionMismatch, all: &[OptionMismatch]) -> bool {
        let (name, Some(value)) = (&mismatch.name, &mismatch.value) else {
            return true;
        };
        let has_other_values = |parameter: &Parameter| {
            let rejected = all.iter().filter(|other| other.name == *name).count();
            parameter.value_count() - parameter.removed.len() > rejected
        };
        !self.choices_of(name).is_empty()
            && self.same_but_for_case(name, value).is_none()
            && space.parameter(name).is_some_and(|parameter| {
                parameter.kind == Kind::Categorical
                    && parameter.excluded.is_none()
                    && has_other_values(parameter)
            })
    }

    /// Takes the mismatches out, and says what they were.
    pub(super) fn drop_mismatches(
        &self,
        space: &mut Space,
        mismatches: Vec<OptionMismatch>,
    ) -> Option<String> {
        let dropped = mismatches
            .into_iter()
            .filter_map(|it| drop_from(space, it))
            .join(", ");
        let version = &self.build.version;
        (!dropped.is_empty())
            .then(|| format!("KLEE {version} lacks these, so the space leaves them out: {dropped}"))
    }

    /// The entries that this KLEE knows only by another name, each with that name.
    pub(super) fn renamings(&self, space: &Space) -> Vec<(String, &'static str)> {
        space
            .names()
            .filter_map(|old| Some((old.to_owned(), self.own_name_for(old)?)))
            .collect()
    }

    /// This KLEE's name for an option that it knows only by another.
    fn own_name_for(&self, name: &str) -> Option<&'static str> {
        let names = RENAMED.iter().find(|names| names.contains(&name))?;
        let is_known = |name: &str| self.options.get(name).is_some();
        names
            .iter()
            .copied()
            .find(|own| is_known(own) && !is_known(name))
    }

    fn same_but_for_case(&self, name: &str, value: &Value) -> Option<&String> {
        let text = value.to_string();
        self.choices_of(name)
            .iter()
            .find(|choice| choice.eq_ignore_ascii_case(&text))
    }

    fn choices_of(&self, name: &str) -> &[String] {
        match self.options.get(option_of(name)).map(|option| &option.kind) {
            Some(OptionKind::Choice(choices)) => choices,
            _ => &[],
        }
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

/// Drops the value if the parameter is sound without it, and else the whole entry. Returns what it
/// dropped, unless the entry was gone.
fn drop_from(space: &mut Space, mismatch: OptionMismatch) -> Option<String> {
    let OptionMismatch { name, value, .. } = mismatch;
    if !space.has_entry(&name) {
        return None;
    }
    let Some(value) = value else {
        space.drop_option(&name);
        return Some(name);
    };
    let parameter = space
        .parameters
        .iter_mut()
        .find(|parameter| parameter.name == name);
    if let Some(parameter) = parameter.filter(|parameter| parameter.kind == Kind::Categorical) {
        if parameter.default.uses(&value) {
            parameter.default = Value::Unset;
        }
        parameter.take_out(value.clone());
        if parameter.validate().is_ok() {
            return Some(format!("{name}={value}"));
        }
    }
    space.drop_option(&name);
    Some(format!("{name}={value} (and with it all of {name})"))
}

#[cfg(test)]
mod tests;
