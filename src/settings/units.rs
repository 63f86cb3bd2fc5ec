//! Amounts as people write them: `90s`, `4GiB`, a count from 1.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use crate::space::Value;

/// A text that is not the amount that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AmountError {
    #[error("{0:?} is not a time above zero such as \"30s\", \"2m\" or \"4d\"")]
    Time(String),
    #[error("{0:?} is not an amount of memory from \"16MiB\" up, such as \"4GiB\"")]
    Memory(String),
    #[error("{0} is not a whole number from 1")]
    Count(String),
}

/// A positive length of time. It is read from a text such as `2m` or `1h 30m` or from a number
/// of seconds, and written as seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = f64, as = Seconds)]
pub struct Span(pub Duration);

impl Span {
    /// Far beyond any campaign, and small enough to add to any clock.
    const LONGEST: Duration = Duration::from_hours(24 * 365 * 10);
}

impl FromStr for Span {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        // humantime reads `2M` as months, which nobody who writes it here means.
        let text = text.trim().to_ascii_lowercase();
        let duration = match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => humantime::parse_duration(&text).ok(),
        };
        duration
            .filter(|duration| (Duration::from_millis(1)..=Self::LONGEST).contains(duration))
            .map(Self)
            .ok_or(AmountError::Time(text))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::number(self.0.as_secs_f64()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

/// An amount of memory or disk space. It is read from a text such as `4GiB` or from a number of bytes, and
/// written as bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = Bytes)]
pub struct Memory(pub u64);

impl FromStr for Memory {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        // Anything smaller is a number of megabytes without its unit.
        const LEAST: u64 = 16 << 20;
        match text.parse::<bytesize::ByteSize>() {
            Ok(size) if size.0 >= LEAST => Ok(Self(size.0)),
            _ => Err(AmountError::Memory(text.to_owned())),
        }
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        bytesize::ByteSize(self.0).fmt(f)
    }
}

impl<'de> Deserialize<'de> for Memory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

fn parse_scalar<'de, D: Deserializer<'de>, T: FromStr<Err = AmountError>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Value::deserialize(deserializer)?
        .to_string()
        .parse()
        .map_err(D::Error::custom)
}

/// A whole number from 1.
struct Count(u32);

impl FromStr for Count {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        match text.parse() {
            Ok(count @ 1..) => Ok(Self(count)),
            _ => Err(AmountError::Count(text.to_owned())),
        }
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

pub(super) fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    Count::deserialize(deserializer).map(|count| count.0)
}

pub(super) fn optional_count<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<u32>, D::Error> {
    Option::<Count>::deserialize(deserializer).map(|count| count.map(|count| count.0))
}
