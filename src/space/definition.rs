//! A parameter as a person defines it, in a space file or on the command line.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Activation, Condition, Domain, DomainFault, Exclusion, Input, Kind, Parameter, Remedy, Repeat,
    Scale, SpaceError, SpaceLimit, Value,
};

/// The keys of one `[parameters.NAME]` table. What is left out is inferred.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    #[serde(rename = "type")]
    pub kind: Option<Kind>,
    pub values: Option<Vec<Value>>,
    pub range: Option<[Value; 2]>,
    pub scale: Scale,
    /// Whether leaving the option out is among the values.
    pub optional: bool,
    /// The fewest and the most times the option is given.
    pub repeat: Option<[u32; 2]>,
    pub default: Option<Value>,
    pub removed: Vec<Value>,
    pub reserve: Vec<Value>,
    pub excluded: bool,
    /// Excludes the parameter, and holds it here and not at its default.
    pub held: Option<Value>,
    pub description: String,
    pub remedy: Option<Box<Remedy>>,
    pub when: BTreeMap<String, Value>,
    /// Makes it a vector of so many values.
    pub length: Option<usize>,
    pub element_of: Option<String>,
}

impl Definition {
    pub fn into_parameter(self, name: &str) -> Result<Parameter, SpaceError> {
        let name = name.trim_start_matches('-');
        SpaceLimit::Values.check(self.values.as_ref().map_or(0, Vec::len) + self.removed.len())?;
        let examples = self
            .values
            .as_deref()
            .or(self.range.as_ref().map(|range| &range[..]));
        let kind = self
            .kind
            .or(self.remedy.as_ref().map(|_| Kind::Boolean))
            .unwrap_or_else(|| Kind::of(name, examples.unwrap_or_default()));
        let domain = match (self.values, self.range) {
            (Some(_), Some(_)) => {
                return Err(DomainFault::ListAndRange.of(name));
            }
            (None, Some(ends)) => {
                let [min, max] = ends.map(|end| {
                    let number = kind.read(&end).and_then(|end| end.as_f64());
                    number.ok_or_else(|| SpaceError::BadRangeEnd {
                        name: name.to_owned(),
                        end,
                    })
                });
                Domain::Range {
                    min: min?,
                    max: max?,
                    scale: self.scale,
                    optional: self.optional,
                }
            }
            (None, None) if kind != Kind::Boolean => {
                return Err(DomainFault::Missing.of(name));
            }
            (values, None) => {
                let mut values = values.unwrap_or_else(|| vec![false.into(), true.into()]);
                values.extend(self.optional.then_some(Value::Unset));
                Domain::Values { values }
            }
        };
        let mut parameter = Parameter {
            repeat: self.repeat.map(|[min, max]| Repeat { min, max }),
            description: self.description,
            remedy: self.remedy,
            when: Activation::read(self.when),
            element_of: self.element_of,
            ..Parameter::new(name, kind, domain)
        }
        .normalised()?;
        // The implied default has one item for each repeat.
        parameter.validate_repeat()?;
        parameter.default = match self.default {
            Some(default) => parameter.normalise(&default)?,
            None => parameter.implied_default(),
        };
        let reserve = self.reserve.iter().map(|it| parameter.normalise_item(it));
        parameter.reserve = reserve.collect::<Result<_, _>>()?;
        let is_input = Input::named(name).is_some_and(Input::has_size);
        let is_size =
            |item: &Value| is_input && (parameter.offers_item(item) || self.removed.contains(item));
        if !parameter.reserve.iter().all(is_size) {
            return Err(DomainFault::BadReserve.of(name));
        }
        for value in &self.removed {
            let value = parameter.normalise_item(value)?;
            parameter.take_out(value);
        }
        parameter.excluded = match self.held {
            Some(value) => Some(Exclusion::Value {
                value: parameter.normalise(&value)?,
            }),
            None => self.excluded.then_some(Exclusion::Default),
        };
        parameter.validate()?;
        Ok(parameter)
    }
}

impl Parameter {
    /// A baseline without symbolic input would explore one path, so those take their middle value.
    /// So does a vector, which has no line to leave out.
    fn implied_default(&self) -> Value {
        if self.remedy.is_some() {
            true.into()
        } else if self.element_of.is_some()
            || Input::named(&self.name).is_some_and(Input::is_symbolic)
        {
            let count = self
                .repeat
                .map_or(1, |repeat| repeat.min.midpoint(repeat.max).max(1));
            self.assemble((0..count).map(|_| self.item_at(0.5)))
        } else {
            Value::Unset
        }
    }
}

impl Kind {
    /// The narrowest type that reads all of these values, and changes none that must stay as written.
    fn of(name: &str, values: &[Value]) -> Self {
        let is_verbatim = Input::named(name).is_some_and(Input::is_verbatim);
        let is_symbolic = Input::named(name).is_some_and(Input::is_symbolic);
        let is_only_text = |value: &Value| match value {
            Value::Text(text) if text != Value::UNSET => {
                is_verbatim || !is_symbolic && Value::is_zero_padded(text)
            }
            _ => false,
        };
        if values.iter().any(is_only_text) {
            return Self::Categorical;
        }
        let is_flag = |value: &Value| {
            Self::Boolean.read(value).is_some()
                && Self::Float
                    .read(value)
                    .is_none_or(|read| read == Value::Unset)
        };
        if !values.is_empty() && values.iter().all(is_flag) {
            return Self::Boolean;
        }
        [Self::Integer, Self::Float, Self::Duration]
            .into_iter()
            .find(|kind| values.iter().all(|value| kind.read(value).is_some()))
            .unwrap_or(Self::Categorical)
    }
}

impl Value {
    /// The number that this reads as, or the seconds if it reads as a duration.
    pub fn as_quantity(&self) -> Option<f64> {
        Kind::Float
            .read(self)
            .or_else(|| Kind::Duration.read(self))?
            .as_f64()
    }
}

impl Condition {
    /// Reads a value, or a range written `1..100`.
    pub fn read(value: Value) -> Self {
        let number = |end: &str| Value::from(end).as_quantity();
        if let Value::Text(text) = &value
            && let Some((min, max)) = text.split_once("..")
            && let (Some(min), Some(max)) = (number(min), number(max))
        {
            return Self::Between { min, max };
        }
        Self::Is(value)
    }
}
