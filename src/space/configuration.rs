//! One value for each parameter.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use super::Value;

/// The values of one trial, by parameter name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, ToSchema)]
#[schema(value_type = std::collections::BTreeMap<String, Value>)]
pub struct Configuration(Vec<(Name, Value)>);

/// A parameter's name. A daemon holds some hundred thousand configurations, so they share theirs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Name(Arc<str>);

impl Name {
    /// Far more than any space has, so only noise from outside empties the set.
    const MOST_SHARED: usize = 4096;

    fn shared(name: &str) -> Self {
        thread_local!(static NAMES: RefCell<HashSet<Arc<str>>> = RefCell::default());
        Self(NAMES.with_borrow_mut(|names| {
            names.get(name).cloned().unwrap_or_else(|| {
                if names.len() == Self::MOST_SHARED {
                    names.clear();
                }
                let name = Arc::from(name);
                names.insert(Arc::clone(&name));
                name
            })
        }))
    }
}

impl Configuration {
    /// The parameter's value. A trial that ran before a parameter was added left it unset.
    pub fn get(&self, parameter: &str) -> &Value {
        self.position(parameter)
            .map_or(&Value::Unset, |position| &self.0[position].1)
    }

    pub fn set(&mut self, parameter: &str, value: Value) {
        self.insert(Name::shared(parameter), value);
    }

    pub fn remove(&mut self, parameter: &str) {
        if let Ok(position) = self.position(parameter) {
            self.0.remove(position);
        }
    }

    /// In the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (&*name.0, value))
    }

    fn insert(&mut self, name: Name, value: Value) {
        if self.0.last().is_none_or(|(last, _)| last.0 < name.0) {
            return self.0.push((name, value));
        }
        match self.position(&name.0) {
            Ok(position) => self.0[position].1 = value,
            Err(position) => self.0.insert(position, (name, value)),
        }
    }

    fn position(&self, parameter: &str) -> Result<usize, usize> {
        self.0.binary_search_by_key(&parameter, |(name, _)| &name.0)
    }
}

impl<Text: AsRef<str>> FromIterator<(Text, Value)> for Configuration {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(values: I) -> Self {
        let mut configuration = Self::default();
        for (name, value) in values {
            configuration.set(name.as_ref(), value);
        }
        configuration.0.shrink_to_fit();
        configuration
    }
}

impl Serialize for Configuration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Configuration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'de> Visitor<'de> for Entries {
            type Value = Configuration;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map from parameters to values")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Configuration, A::Error> {
                let mut configuration = Configuration::default();
                while let Some((name, value)) = map.next_entry()? {
                    configuration.insert(name, value);
                }
                configuration.0.shrink_to_fit();
                Ok(configuration)
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl Visitor<'_> for Text {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a parameter's name")
            }

            fn visit_str<E>(self, name: &str) -> Result<Name, E> {
                Ok(Name::shared(name))
            }
        }
        deserializer.deserialize_str(Text)
    }
}
