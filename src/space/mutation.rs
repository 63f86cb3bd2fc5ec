//! How much of the workers' time goes to mutation.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{ObjectBuilder, Schema, SchemaType, Type};
use utoipa::{PartialSchema, ToSchema};

use super::{Number, Value};

/// `"off"`, `"auto"`, or a share above 0 and up to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum MutationShare {
    #[default]
    Off,
    /// It follows what mutation and KLEE have lately gained.
    Auto,
    Fixed(Number),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no share for mutation; write auto, off, or a number up to 1 such as 0.5")]
pub struct NotAShare(String);

impl MutationShare {
    pub fn is_off(&self) -> bool {
        *self == Self::Off
    }

    /// Whether it leaves KLEE only the baseline trial.
    pub fn is_all(self) -> bool {
        matches!(self, Self::Fixed(share) if share.get() == 1.0)
    }
}

impl PartialSchema for MutationShare {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(SchemaType::from_iter([Type::String, Type::Number]))
            .description(Some(
                r#"`"off"`, `"auto"`, or a share above 0 and up to 1."#,
            ))
            .into()
    }
}

impl ToSchema for MutationShare {}

impl FromStr for MutationShare {
    type Err = NotAShare;

    fn from_str(text: &str) -> Result<Self, NotAShare> {
        let word = text.trim().to_lowercase();
        let share = match (word.as_str(), word.strip_suffix('%')) {
            ("auto", _) => return Ok(Self::Auto),
            ("off", _) => return Ok(Self::Off),
            (_, Some(percent)) => percent.trim().parse().map(|it: f64| it / 100.0),
            (_, None) => word.parse(),
        };
        match share
            .ok()
            .filter(|it| (0.0..=1.0).contains(it))
            .and_then(Number::new)
        {
            Some(share) if share.get() == 0.0 => Ok(Self::Off),
            Some(share) => Ok(Self::Fixed(share)),
            None => Err(NotAShare(text.to_owned())),
        }
    }
}

impl TryFrom<Value> for MutationShare {
    type Error = NotAShare;

    fn try_from(value: Value) -> Result<Self, NotAShare> {
        value.to_string().parse()
    }
}

impl From<MutationShare> for Value {
    fn from(share: MutationShare) -> Self {
        match share {
            MutationShare::Off => "off".into(),
            MutationShare::Auto => "auto".into(),
            MutationShare::Fixed(share) => Self::Number(share),
        }
    }
}

impl fmt::Display for MutationShare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Value::from(*self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_read_as_people_type_it() {
        for (typed, read) in [
            ("auto", "auto"),
            (" Off", "off"),
            ("0", "off"),
            (".25", "0.25"),
            ("50 %", "0.5"),
            ("1", "1"),
        ] {
            assert_eq!(typed.parse::<MutationShare>().unwrap().to_string(), read);
        }
        for typed in ["50", "-0.1", "nan", "0,5", "on", ""] {
            assert!(typed.parse::<MutationShare>().is_err(), "{typed}");
        }
    }
}
