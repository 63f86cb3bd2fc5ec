//! Reversing edits that have taken effect.

use super::{Domain, Edit, EditRefusal, Exclusion, Parameter, Space, Value};

impl Space {
    /// The edits that take back `edits`, which were made after `earlier` ones on this space.
    pub fn reversal<'a>(
        &self,
        earlier: impl IntoIterator<Item = &'a Edit>,
        edits: impl IntoIterator<Item = &'a Edit>,
    ) -> Result<Vec<Edit>, EditRefusal> {
        let mut space = self.clone();
        earlier.into_iter().try_for_each(|edit| space.apply(edit))?;
        let mut reversal = Vec::new();
        for edit in edits {
            reversal.splice(..0, space.inverse_of(edit)?);
            space.apply(edit)?;
        }
        Ok(reversal)
    }

    fn inverse_of(&self, edit: &Edit) -> Result<Vec<Edit>, EditRefusal> {
        let before = |name: &str| Ok::<_, EditRefusal>(&self.parameters[self.position_of(name)?]);
        Ok(vec![match edit.clone() {
            Edit::Exclude { parameter, .. } | Edit::Include { parameter } => {
                match before(&parameter)?.excluded.clone() {
                    None => Edit::Include { parameter },
                    Some(Exclusion::Default) => Edit::Exclude {
                        parameter,
                        value: None,
                    },
                    Some(Exclusion::Value { value }) => Edit::Exclude {
                        parameter,
                        value: Some(value),
                    },
                }
            }
            Edit::Remove { parameter, value } => Edit::Add { parameter, value },
            Edit::Add { parameter, value } => Edit::Remove { parameter, value },
            Edit::Range {
                parameter,
                min,
                max,
            } => return Ok(before(&parameter)?.widening(min, max)),
            Edit::Default { parameter, .. } => {
                let value = before(&parameter)?.default.clone();
                Edit::Default { parameter, value }
            }
            Edit::When { parameter, .. } => {
                let when = before(&parameter)?.when.clone();
                Edit::When { parameter, when }
            }
            Edit::Forbid { combination } => Edit::Allow { combination },
            Edit::Allow { combination } => Edit::Forbid { combination },
            // Earlier trials have values of it, so it stays, as it is in the baseline.
            Edit::AddParameter { definition } => Edit::Exclude {
                parameter: definition.name,
                value: None,
            },
            Edit::Fix { option, .. } => {
                let value = self.fixed.get(option.trim_start_matches('-'));
                let value = value.cloned().unwrap_or_default();
                Edit::Fix { option, value }
            }
            Edit::Remedy { remedy } => Edit::Exclude {
                parameter: remedy.parameter_name(),
                value: Some(false.into()),
            },
            Edit::Mutation { .. } => Edit::Mutation {
                share: self.mutation,
            },
            Edit::Focus { place } => Edit::Unfocus { place },
            Edit::Unfocus { place } => Edit::Focus { place },
        }])
    }
}

impl Parameter {
    /// What gives this domain back once it has been cut to `low..=high`.
    fn widening(&self, low: f64, high: f64) -> Vec<Edit> {
        let parameter = || self.name.clone();
        let was_cut = |value: &&Value| value.as_f64().is_some_and(|n| !(low..=high).contains(&n));
        match self.domain {
            Domain::Range { min, max, .. } => vec![Edit::Range {
                parameter: parameter(),
                min,
                max,
            }],
            Domain::Values { ref values } => values
                .iter()
                .filter(was_cut)
                .cloned()
                .map(|value| Edit::Add {
                    parameter: parameter(),
                    value,
                })
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::space::Definition;

    #[test]
    fn a_reversal_gives_the_space_back() {
        let parameter = |name, definition| {
            let definition: Definition = serde_json::from_value(definition).unwrap();
            definition.into_parameter(name).unwrap()
        };
        let space = Space {
            parameters: vec![
                parameter(
                    "search",
                    json!({"values": ["dfs", "bfs"], "default": "bfs"}),
                ),
                parameter("max-forks", json!({"range": [1, 100], "default": 50})),
                parameter("max-depth", json!({"values": [1, 2, 3]})),
            ],
            ..Space::default()
        };
        let edits: Vec<Edit> = serde_json::from_value(json!([
            {"action": "default", "parameter": "search", "value": "dfs"},
            {"action": "remove", "parameter": "search", "value": "bfs"},
            {"action": "range", "parameter": "max-forks", "min": 20, "max": 60},
            {"action": "range", "parameter": "max-depth", "min": 1, "max": 2},
            {"action": "forbid", "combination": {"search": {"is": "dfs"}, "max-depth": {"is": 1}}},
            {"action": "exclude", "parameter": "max-forks", "value": 30},
            {"action": "fix", "option": "libc", "value": "klee"},
            {"action": "focus", "place": "main"},
        ]))
        .unwrap();

        let reversal = space.reversal([], &edits).unwrap();

        assert_eq!(space.refined(edits.iter().chain(&reversal)).unwrap(), space);
    }
}
