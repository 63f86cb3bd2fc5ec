//! The value of one parameter.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::{fmt, slice};

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{
    ArrayBuilder, ObjectBuilder, OneOfBuilder, Schema, SchemaType, Type,
};
use utoipa::{PartialSchema, ToSchema};

/// A finite number with a total order. A whole one is written without a fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(f64);

impl Number {
    pub fn new(number: f64) -> Option<Self> {
        // Adding zero turns -0.0 into 0.0, so that equal numbers hash alike.
        number.is_finite().then_some(Self(number + 0.0))
    }

    pub fn get(self) -> f64 {
        self.0
    }

    pub fn as_integer(self) -> Option<i64> {
        const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        (self.0.fract() == 0.0 && self.0.abs() <= LARGEST_EXACT).then_some(self.0 as i64)
    }
}

impl Eq for Number {}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

/// What a parameter is set to. In JSON it is null, a scalar, or a list of scalars.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// The option is left out, so KLEE's own default applies.
    #[default]
    Unset,
    Bool(bool),
    /// An integer, a float, or a duration in seconds.
    Number(Number),
    Text(String),
    /// The values of a repeated parameter.
    List(Vec<Value>),
}

impl Value {
    /// How people write [`Value::Unset`]. It is not `none`, which several KLEE options take.
    pub const UNSET: &str = "unset";

    /// The number as a value, or [`Value::Unset`] if it is not finite.
    pub fn number(number: f64) -> Self {
        Number::new(number).map_or(Self::Unset, Self::Number)
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number.get()),
            _ => None,
        }
    }

    /// One item for each time the option is given: none, itself, or a list's items.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Unset => &[],
            Self::List(items) => items,
            single => slice::from_ref(single),
        }
    }

    /// Whether this is `other`, or a list with `other` in it.
    pub fn uses(&self, other: &Self) -> bool {
        self == other || self.items().contains(other)
    }

    /// Reads a word with no parameter to say what it should be.
    pub fn guess(word: &str) -> Self {
        let word = word.trim();
        if word == Self::UNSET {
            Self::Unset
        } else if let Ok(flag) = word.to_ascii_lowercase().parse() {
            Self::Bool(flag)
        } else if let Some(number) = word.parse().ok().and_then(Number::new) {
            Self::Number(number)
        } else {
            Self::Text(word.to_owned())
        }
    }

    /// Like [`Self::guess`], but a word stays text if it would not be written back as it is.
    pub fn as_written(word: &str) -> Self {
        match Self::guess(word) {
            number @ Self::Number(_) if number.to_string() != word.trim() => word.trim().into(),
            guessed => guessed,
        }
    }

    /// Whether a word is like `007`, which is an identifier or, to KLEE, an octal number.
    pub fn is_zero_padded(word: &str) -> bool {
        let word = word.trim();
        word.len() > 1 && word.starts_with('0') && word.bytes().all(|byte| byte.is_ascii_digit())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::number(number.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => f.pad(Self::UNSET),
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(number) => number.get().fmt(f),
            Self::Text(text) => f.pad(text),
            Self::List(items) => f.pad(&format!("[{}]", itertools::join(items, ", "))),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unset => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) => match number.as_integer() {
                Some(integer) => serializer.serialize_i64(integer),
                None => serializer.serialize_f64(number.get()),
            },
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a boolean, a number, a text or a list of them")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Unset)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        Number::new(number)
            .map(Value::Number)
            .ok_or_else(|| E::custom(format!("{number} is not a finite number")))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element()? {
            if matches!(item, Value::List(_) | Value::Unset) {
                return Err(de::Error::custom(
                    "a list holds only booleans, numbers and texts",
                ));
            }
            items.push(item);
        }
        Ok(Value::List(items))
    }
}

impl PartialSchema for Value {
    fn schema() -> RefOr<Schema> {
        let one_of = |types: &[Type]| {
            ObjectBuilder::new().schema_type(types.iter().cloned().collect::<SchemaType>())
        };
        OneOfBuilder::new()
            .item(one_of(&[
                Type::Boolean,
                Type::Number,
                Type::String,
                Type::Null,
            ]))
            .item(ArrayBuilder::new().items(one_of(&[Type::Boolean, Type::Number, Type::String])))
            .description(Some(
                "A parameter's value. Null leaves the option out, a duration is in seconds, \
                 and only a repeated parameter has a list.",
            ))
            .into()
    }
}

impl ToSchema for Value {
    fn name() -> Cow<'static, str> {
        "ParameterValue".into()
    }
}
