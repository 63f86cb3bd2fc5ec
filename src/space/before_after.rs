//! The values that an edit changed, in a few words.

use super::{Domain, Edit, Parameter, Space, Value};

/// A longer list is given by its length.
const MOST_LISTED: usize = 10;

impl Space {
    /// How this space has the one thing that the edit sets.
    pub fn value_set_by(&self, edit: &Edit) -> String {
        let of_parameter = |name: &str, describe: &dyn Fn(&Parameter) -> String| {
            let parameter = self.parameter(name.trim_start_matches('-'));
            parameter.map_or_else(|| self.fixed_value(name), describe)
        };
        let either = |holds, yes: &str, no: &str| if holds { yes } else { no }.to_owned();
        match edit {
            Edit::Exclude { parameter, .. } | Edit::Include { parameter } => {
                of_parameter(parameter, &|it| match it.excluded {
                    Some(_) => format!("held at {}", it.baseline()),
                    None => it.offer(None),
                })
            }
            Edit::Remove { parameter, value } | Edit::Add { parameter, value } => {
                of_parameter(parameter, &|it| it.offer(Some(value)))
            }
            Edit::Range { parameter, .. } => of_parameter(parameter, &|it| it.offer(None)),
            Edit::Default { parameter, .. } => {
                of_parameter(parameter, &|it| it.default.to_string())
            }
            Edit::When { parameter, .. } => of_parameter(parameter, &|it| it.when.to_string()),
            Edit::AddParameter { definition } => {
                of_parameter(&definition.name, &|it| it.offer(None))
            }
            Edit::Remedy { remedy } => match self.parameter(&remedy.parameter_name()) {
                Some(it) if it.excluded.is_none() => "tuned".to_owned(),
                it => either(
                    it.is_some_and(|it| *it.baseline() == true.into()),
                    "on",
                    "off",
                ),
            },
            Edit::Mutation { .. } => self.mutation.to_string(),
            Edit::Fix { option, .. } => self.fixed_value(option),
            Edit::Forbid { combination } | Edit::Allow { combination } => {
                let rule = self.normalise_combination(combination);
                let is_forbidden = rule.is_ok_and(|rule| self.forbidden.contains(&rule));
                either(is_forbidden, "forbidden", "allowed")
            }
            Edit::Focus { place } | Edit::Unfocus { place } => {
                either(self.focus.contains(place), "in focus", "not in focus")
            }
        }
    }

    fn fixed_value(&self, option: &str) -> String {
        let value = self.fixed.get(option.trim_start_matches('-'));
        value.unwrap_or(&Value::Unset).to_string()
    }
}

impl Parameter {
    /// The values that trials may use. Of a long list, how many, and whether `named` is one.
    fn offer(&self, named: Option<&Value>) -> String {
        match (&self.domain, named) {
            (Domain::Values { values }, None) if values.len() > MOST_LISTED => {
                format!("{} values", values.len())
            }
            (Domain::Values { values }, Some(named)) if values.len() > MOST_LISTED => {
                let item = self.normalise_item(named);
                let is_offered = item.is_ok_and(|item| self.offers_item(&item));
                let relation = if is_offered { "with" } else { "without" };
                format!("{} values, {relation} {named}", values.len())
            }
            (Domain::Range { .. }, _) if !self.removed.is_empty() => {
                let removed = itertools::join(&self.removed, ", ");
                format!("{}, not {removed}", self.domain)
            }
            (domain, _) => domain.to_string(),
        }
    }
}
