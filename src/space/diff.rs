//! What differs between two versions of a space.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Parameter, Space};

/// One line of a diff. A missing side means that the thing is new, or gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]

pub struct SpaceChange {
    /// A parameter's or a fixed option's name, `forbidden`, `focus` or `mutation`.
    pub subject: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Space {
    /// The lines that read differently in `newer`.
    pub fn diff(&self, newer: &Self) -> Vec<SpaceChange> {
        let subjects: BTreeSet<&str> = self.names().chain(newer.names()).collect();
        let mut changes: Vec<SpaceChange> = subjects
            .into_iter()
            .map(|name| SpaceChange {
                subject: name.to_owned(),
                before: self.describe(name),
                after: newer.describe(name),
            })
            .collect();
        changes.extend(self.forbidden.iter().chain(&newer.forbidden).map(|rule| {
            let side = |space: &Self| space.forbidden.contains(rule).then(|| rule.to_string());
            SpaceChange {
                subject: "forbidden".to_owned(),
                before: side(self),
                after: side(newer),
            }
        }));
        changes.extend(self.focus.iter().chain(&newer.focus).map(|place| {
            let side = |space: &Self| space.focus.contains(place).then(|| place.clone());
            SpaceChange {
                subject: "focus".to_owned(),
                before: side(self),
                after: side(newer),
            }
        }));
        changes.push(SpaceChange {
            subject: "mutation".to_owned(),
            before: Some(self.mutation.to_string()),
            after: Some(newer.mutation.to_string()),
        });
        changes.retain(|change| change.before != change.after);
        changes
    }

    fn describe(&self, name: &str) -> Option<String> {
        let fixed = || {
            self.fixed
                .get(name)
                .map(|value| format!("fixed at {value}"))
        };
        self.parameter(name).map(Parameter::summary).or_else(fixed)
    }
}

impl Parameter {
    /// The domain, the default and any exclusion, in one line.
    pub fn summary(&self) -> String {
        let mut parts = vec![self.domain.to_string()];
        if let Some(repeat) = self.repeat {
            parts.push(format!("{} to {} times", repeat.min, repeat.max));
        }
        if !self.removed.is_empty() {
            parts.push(format!("not {}", itertools::join(&self.removed, ", ")));
        }
        parts.push(format!("default {}", self.default));
        if !self.when.is_always() {
            parts.push(format!("only {}", self.when));
        }
        if self.excluded.is_some() {
            parts.push(format!("excluded, held at {}", self.baseline()));
        }
        parts.join("; ")
    }
}
