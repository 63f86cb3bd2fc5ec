//! `parameters.json`: each parameter's type, values, default and description.

use std::collections::HashSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::interchange::archive::newest_parameters;
use crate::interchange::cell::{Cell, Word};
use crate::interchange::column::ValueReader;
use crate::interchange::error::ImportFault;
use crate::interchange::number::Notation;
use crate::interchange::{Archive, limits, names};
use crate::space::{Domain, Edit, Kind, Parameter, Scale, Space, SpaceError, Value};

/// What a parameters file declares.
pub(super) enum Declaration {
    /// Symetra's fields, which say nothing of lists, scales or edits.
    Parameters(Vec<Parameter>),
    /// An export of kleetune's.
    ExportedSpaces(ExportedSpaces),
}

/// The field that Symetra passes over.
#[derive(Serialize, Deserialize)]
pub(super) struct ExportedSpaces {
    /// One for each iteration.
    pub spaces: Vec<Space>,
    #[serde(default)]
    draft: Vec<Edit>,
    /// As text, since JSON tools round large numbers.
    seed: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a list named hyperparameters")]
struct ParametersFile {
    #[serde(alias = "parameters")]
    hyperparameters: Vec<DeclaredParameter>,
    kleetune: Option<ExportedSpaces>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "camelCase",
    expecting = "a parameter with a name, a type and a value"
)]
struct DeclaredParameter {
    name: String,
    display_name: Option<String>,
    /// `boolean`, `numerical` or `categorical`.
    #[serde(rename = "type")]
    form: Option<String>,
    value_type: Option<String>,
    /// The two ends of a numerical parameter, or else every value.
    #[serde(alias = "values")]
    value: Option<Vec<Value>>,
    /// As a person reads it, such as `5s`, or `-` for none.
    #[serde(default)]
    default: Value,
    #[serde(default)]
    default_value: Value,
    description: Option<String>,
}

impl Declaration {
    pub(super) fn parse(text: &str, notices: &mut Vec<String>) -> Result<Self, ImportFault> {
        let file = if text.trim_start().starts_with('[') {
            serde_json::from_str(text).map(|hyperparameters| ParametersFile {
                hyperparameters,
                kleetune: None,
            })
        } else {
            serde_json::from_str(text)
        };
        let ParametersFile {
            hyperparameters: entries,
            kleetune,
        } = file.map_err(|error| ImportFault::of_json(text, error))?;
        if entries.len() > limits::PARAMETERS {
            return Err(ImportFault::TooManyParameters(entries.len()));
        }
        if let Some(exact) = kleetune {
            ImportFault::limit(
                exact.spaces.len(),
                limits::ITERATIONS as usize,
                "iterations",
            )?;
            ImportFault::limit(exact.draft.len(), limits::DRAFT_EDITS, "edits in its draft")?;
            if !exact.spaces.is_empty() && entries == entries_of(exact.spaces.iter()) {
                for (iteration, space) in (1..).zip(&exact.spaces) {
                    space
                        .check_size()
                        .map_err(SpaceError::from)
                        .and_then(|()| space.validate())
                        .map_err(|cause| ImportFault::UnsoundSpace { iteration, cause })?;
                }
                return Ok(Self::ExportedSpaces(exact));
            }
            notices.push(
                "the parameters were edited after the export, so the field \"kleetune\", with its \
                 exclusions, forbidden combinations and fixed options, was left out"
                    .to_owned(),
            );
        }
        let parameters: Vec<Parameter> = entries
            .iter()
            .map(DeclaredParameter::parameter)
            .try_collect()?;
        match parameters
            .iter()
            .duplicates_by(|parameter| names::key(&parameter.name))
            .next()
        {
            Some(twice) => Err(ImportFault::DeclaredTwice(twice.name.clone())),
            None => Ok(Self::Parameters(parameters)),
        }
    }

    /// Every declared parameter, the newest version first.
    pub(super) fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let (plain, spaces) = match self {
            Self::Parameters(parameters) => (&parameters[..], &[][..]),
            Self::ExportedSpaces(exact) => (&[][..], &exact.spaces[..]),
        };
        plain
            .iter()
            .chain(spaces.iter().rev().flat_map(|space| &space.parameters))
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters().find(|parameter| parameter.name == name)
    }

    pub(super) fn draft(&self) -> Vec<Edit> {
        match self {
            Self::Parameters(_) => Vec::new(),
            Self::ExportedSpaces(exact) => exact.draft.clone(),
        }
    }

    pub(super) fn seed(&self) -> Option<u64> {
        match self {
            Self::Parameters(_) => None,
            Self::ExportedSpaces(exact) => exact.seed.parse().ok(),
        }
    }
}

pub(super) fn write(campaign: &str, archive: &Archive) -> String {
    let file = serde_json::json!({
        "name": campaign,
        "hyperparameters": entries_of(archive.spaces()),
        "metric": {
            "name": "Coverage",
            "displayName": "CVRG",
            "totalBranch": (!archive.branches.is_empty()).then(|| archive.branches.len()),
        },
        "kleetune": ExportedSpaces {
            spaces: archive.spaces().cloned().collect(),
            draft: archive.draft.clone(),
            seed: archive.seed.to_string(),
        },
    });
    format!("{file:#}\n")
}

fn entries_of<'a>(spaces: impl DoubleEndedIterator<Item = &'a Space>) -> Vec<DeclaredParameter> {
    newest_parameters(spaces)
        .map(DeclaredParameter::of)
        .collect()
}

impl DeclaredParameter {
    fn of(parameter: &Parameter) -> Self {
        let (form, value) = match &parameter.domain {
            Domain::Range { min, max, .. } => {
                ("numerical", vec![Value::number(*min), Value::number(*max)])
            }
            Domain::Values { values } => {
                let form = if parameter.kind == Kind::Boolean {
                    "boolean"
                } else {
                    "categorical"
                };
                // Earlier trials used the values that have since been removed.
                let values = values.iter().chain(&parameter.removed);
                (
                    form,
                    values
                        .filter(|value| **value != Value::Unset)
                        .cloned()
                        .collect(),
                )
            }
        };
        let is_whole = |value: &Value| Kind::Integer.read(value).as_ref() == Some(value);
        let value_type = match parameter.kind {
            Kind::Boolean => "boolean",
            Kind::Float => "float",
            _ if value.iter().all(is_whole) => "int",
            Kind::Integer | Kind::Duration => "float",
            Kind::Categorical => "string",
        };
        let shown_default = match (&parameter.default, parameter.kind) {
            (Value::Unset, _) => "-".to_owned(),
            (Value::Number(seconds), Kind::Duration) => format!("{}s", seconds.get()),
            (default, _) => default.to_string(),
        };
        let initials = parameter
            .name
            .split('-')
            .filter_map(|word| word.chars().next());
        Self {
            name: parameter.name.clone(),
            display_name: Some(initials.collect::<String>().to_uppercase()),
            form: Some(form.to_owned()),
            value_type: Some(value_type.to_owned()),
            value: Some(value),
            default: Value::Text(shown_default),
            default_value: parameter.default.clone(),
            description: Some(parameter.description.clone()),
        }
    }

    fn parameter(&self) -> Result<Parameter, ImportFault> {
        let name = self.name.trim().trim_start_matches('-');
        if name.is_empty() {
            return Err(ImportFault::UnnamedParameter);
        }
        let (kind, is_range) = self.kind(name)?;
        let listed = self.value.as_deref().unwrap_or_default();
        if listed.len() > limits::CATEGORIES {
            return Err(ImportFault::TooManyValues {
                name: name.to_owned(),
                count: listed.len(),
            });
        }
        let reader = ValueReader {
            name,
            kind,
            listed: HashSet::new(),
            notation: Notation::PLAIN,
        };
        let read = |value: &Value| match value {
            // Symetra writes numbers and truth values in quotes too, as its CSV files have them.
            Value::Text(text) if !names::is_verbatim(name) => {
                reader.read(&Word::plain(text.trim()))
            }
            other => reader.read_cell(&Cell::of(other), matches!(other, Value::List(_))),
        };
        let values: Vec<Value> = listed.iter().map(read).try_collect()?;
        let domain = match values.as_slice() {
            _ if values.iter().any(|value| matches!(value, Value::List(_))) => {
                return Err(ImportFault::NestedList(name.to_owned()));
            }
            [Value::Number(min), Value::Number(max)] if is_range && min > max => {
                return Err(ImportFault::FallingRange {
                    name: name.to_owned(),
                    from: min.get(),
                    to: max.get(),
                });
            }
            [Value::Number(min), Value::Number(max)] if is_range => Domain::Range {
                min: min.get(),
                max: max.get(),
                scale: Scale::Linear,
                optional: false,
            },
            [] if kind == Kind::Boolean => Domain::Values {
                values: vec![false.into(), true.into()],
            },
            _ => Domain::Values {
                values: values.into_iter().unique().collect(),
            },
        };
        let default = match (&self.default_value, &self.default) {
            (Value::Unset, Value::Text(shown)) if matches!(shown.trim(), "" | "-") => Value::Unset,
            (Value::Unset, default) | (default, _) => read(default)?,
        };
        Ok(Parameter {
            default,
            description: self
                .description
                .clone()
                .unwrap_or_else(|| names::description(name)),
            ..Parameter::new(name, kind, domain)
        })
    }

    /// The kind, and whether two values are the ends of a range.
    fn kind(&self, name: &str) -> Result<(Kind, bool), ImportFault> {
        let [form, value_type] = [&self.form, &self.value_type]
            .map(|word| names::key(word.as_deref().unwrap_or_default()));
        let has_unit = |value: &Value| {
            matches!(value, Value::Text(_))
                && Kind::Float.read(value).is_none()
                && Kind::Duration.read(value).is_some()
        };
        let number = match value_type.as_str() {
            _ if names::is_duration(name) || has_unit(&self.default) => Kind::Duration,
            "int" | "integer" => Kind::Integer,
            _ => Kind::Float,
        };
        match (form.as_str(), value_type.as_str()) {
            ("boolean" | "bool" | "binary", _) | ("", "boolean" | "bool") => {
                Ok((Kind::Boolean, false))
            }
            ("numerical" | "numeric" | "continuous", _) | ("", "int" | "integer" | "float") => {
                Ok((number, true))
            }
            ("ordinal", "int" | "integer" | "float") => Ok((number, false)),
            ("categorical" | "nominal" | "ordinal", _) | ("", "string") => Ok((
                names::conventional_kind(name).unwrap_or(Kind::Categorical),
                false,
            )),
            _ => Err(ImportFault::UnknownType {
                name: name.to_owned(),
                text: form,
            }),
        }
    }
}
