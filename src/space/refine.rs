//! Applying edits to a space.

use super::error::{EditRefusal, SpaceError};
use super::validate::check_option;
use super::{
    Combination, Condition, Domain, Edit, Exclusion, Kind, Parameter, Remedy, Space, SpaceLimit,
    Value, ValueError, did_you_mean,
};

/// Why edits were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    #[error("cannot {edit}: {cause}")]
    Refused { edit: Box<Edit>, cause: EditRefusal },
    /// Each edit applies, and together they leave the space unsound.
    #[error(transparent)]
    Unsound(#[from] SpaceError),
}

impl Space {
    /// The space after these edits. It need only be sound once all are applied, so a default can
    /// be removed and replaced in either order.
    pub fn refined<'a>(
        &self,
        edits: impl IntoIterator<Item = &'a Edit>,
    ) -> Result<Self, EditError> {
        let mut space = self.clone();
        for edit in edits {
            space.refine_unchecked(edit)?;
        }
        space.validate()?;
        Ok(space)
    }

    /// Applies one edit, and leaves it to the caller to [validate](Self::validate) the result.
    pub fn refine_unchecked(&mut self, edit: &Edit) -> Result<(), EditError> {
        self.apply(edit).map_err(|cause| EditError::Refused {
            edit: Box::new(edit.clone()),
            cause,
        })
    }

    pub(super) fn apply(&mut self, edit: &Edit) -> Result<(), EditRefusal> {
        match edit {
            Edit::Exclude { parameter, value } => {
                self.parameter_mut(parameter)?.exclude(value.as_ref())
            }
            Edit::Include { parameter } => {
                let exclusion = self.parameter_mut(parameter)?.excluded.take();
                exclusion.map(drop).ok_or(EditRefusal::NotExcluded)
            }
            Edit::Remove { parameter, value } => self.parameter_mut(parameter)?.remove(value),
            Edit::Add { parameter, value } => self.parameter_mut(parameter)?.add(value),
            Edit::Range {
                parameter,
                min,
                max,
            } => self.parameter_mut(parameter)?.set_range(*min, *max),
            Edit::Default { parameter, value } => {
                let parameter = self.parameter_mut(parameter)?;
                parameter.default = parameter.normalise(value)?;
                Ok(())
            }
            Edit::Forbid { combination } => {
                let combination = self.normalise_combination(combination)?;
                if self.forbidden.contains(&combination) {
                    return Err(EditRefusal::ForbiddenAlready);
                }
                SpaceLimit::Rules.check(self.forbidden.len() + 1)?;
                self.forbidden.push(combination);
                Ok(())
            }
            Edit::Allow { combination } => {
                let combination = self.normalise_combination(combination)?;
                let position = self.forbidden.iter().position(|rule| *rule == combination);
                self.forbidden
                    .remove(position.ok_or(EditRefusal::NotForbidden)?);
                Ok(())
            }
            Edit::When { parameter, when } => {
                let when = self.normalise_activation(when)?;
                let before =
                    std::mem::replace(&mut self.parameter_mut(parameter)?.when, when.clone());
                (before != when)
                    .then_some(())
                    .ok_or(EditRefusal::SameConditions)
            }
            Edit::Fix { option, value } => self.fix(option, value.clone()),
            Edit::Focus { place } if self.focus.contains(place) => Err(EditRefusal::InFocusAlready),
            Edit::Focus { place } => {
                SpaceLimit::Focus.check(self.focus.len() + 1)?;
                self.focus.push(place.clone());
                Ok(())
            }
            Edit::Unfocus { place } => {
                let position = self.focus.iter().position(|known| known == place);
                self.focus.remove(position.ok_or(EditRefusal::NotInFocus)?);
                Ok(())
            }
            Edit::Remedy { remedy } => self.add_remedy(remedy),
            Edit::Mutation { share } if *share == self.mutation => Err(EditRefusal::SameShare),
            Edit::Mutation { share } => {
                self.mutation = *share;
                Ok(())
            }
            Edit::AddParameter { definition } => {
                if self.parameter(&definition.name).is_some() {
                    return Err(EditRefusal::ParameterExists);
                }
                SpaceLimit::Options.check(self.names().count() + 1)?;
                SpaceLimit::Values.check(definition.value_count())?;
                let mut parameter = definition.clone().normalised()?;
                parameter.when = self.normalise_activation(&parameter.when)?;
                // A fixed option that becomes a parameter keeps its value in the baseline.
                if let Some(fixed) = self.fixed.remove(&parameter.name)
                    && parameter.default == Value::Unset
                {
                    parameter.default = parameter.normalise(&fixed)?;
                }
                self.parameters.push(parameter);
                Ok(())
            }
        }
    }

    fn add_remedy(&mut self, remedy: &Remedy) -> Result<(), EditRefusal> {
        let new = Parameter::of_remedy(remedy);
        match self.parameters.iter_mut().find(|it| it.name == new.name) {
            Some(known) if known.remedy == new.remedy && known.excluded.is_some() => *known = new,
            Some(_) => return Err(EditRefusal::RemedyExists(new.name)),
            None => {
                SpaceLimit::Options.check(self.names().count() + 1)?;
                self.parameters.push(new);
            }
        }
        Ok(())
    }

    /// Sets a fixed option, or drops it if the value is unset.
    pub fn fix(&mut self, option: &str, value: Value) -> Result<(), EditRefusal> {
        let option = option.trim_start_matches('-');
        if self.parameter(option).is_some() {
            return Err(EditRefusal::FixesParameter(option.to_owned()));
        }
        if value == Value::Unset || value == Value::UNSET.into() {
            self.fixed
                .remove(option)
                .ok_or_else(|| EditRefusal::NotFixed(option.to_owned()))?;
        } else {
            check_option(option, value.items())?;
            let is_new = !self.fixed.contains_key(option);
            SpaceLimit::Options.check(self.names().count() + usize::from(is_new))?;
            self.fixed.insert(option.to_owned(), value);
        }
        Ok(())
    }

    pub(super) fn position_of(&self, name: &str) -> Result<usize, EditRefusal> {
        let name = name.trim_start_matches('-');
        let names = || {
            self.parameters
                .iter()
                .map(|parameter| parameter.name.as_str())
        };
        names()
            .position(|known| known == name)
            .ok_or_else(|| EditRefusal::UnknownParameter {
                name: name.to_owned(),
                hint: did_you_mean(name, names()),
            })
    }

    fn parameter_mut(&mut self, name: &str) -> Result<&mut Parameter, EditRefusal> {
        let position = self.position_of(name)?;
        Ok(&mut self.parameters[position])
    }

    pub(super) fn normalise_combination(
        &self,
        combination: &Combination,
    ) -> Result<Combination, EditRefusal> {
        if combination.0.is_empty() {
            return Err(EditRefusal::EmptyCombination);
        }
        let conditions = combination.0.iter().map(|(name, condition)| {
            let parameter = &self.parameters[self.position_of(name)?];
            Ok((
                parameter.name.clone(),
                parameter.normalise_condition(condition)?,
            ))
        });
        conditions
            .collect::<Result<_, EditRefusal>>()
            .map(Combination)
    }
}

impl Parameter {
    /// The parameter with its listed values and its default in their own type.
    pub fn normalised(mut self) -> Result<Self, ValueError> {
        if let Domain::Values { values } = &self.domain {
            let untyped = Self::new(&self.name, self.kind, Domain::Values { values: Vec::new() });
            let values: Vec<Value> = values
                .iter()
                .map(|value| untyped.normalise_item(value))
                .collect::<Result<_, _>>()?;
            self.domain = Domain::Values {
                values: itertools::Itertools::unique(values.into_iter()).collect(),
            };
        }
        self.default = self.normalise(&self.default)?;
        Ok(self)
    }

    fn normalise_condition(&self, condition: &Condition) -> Result<Condition, EditRefusal> {
        match condition {
            Condition::Is(value) => {
                let value = self.normalise_item(value)?;
                let known = self.offers_item(&value) || self.removed.contains(&value);
                if known || self.admits(&value) {
                    Ok(Condition::Is(value))
                } else {
                    Err(self.lacks(&value))
                }
            }
            Condition::Between { .. } if !self.kind.is_numeric() => {
                Err(EditRefusal::RangeOfWords(self.name.clone()))
            }
            Condition::Between { min, max } if min <= max => Ok(condition.clone()),
            Condition::Between { .. } => Err(EditRefusal::EmptyRange(condition.clone())),
        }
    }

    fn lacks(&self, value: &Value) -> EditRefusal {
        EditRefusal::UnknownValue {
            name: self.name.clone(),
            value: value.clone(),
            domain: self.domain.clone(),
        }
    }

    fn exclude(&mut self, value: Option<&Value>) -> Result<(), EditRefusal> {
        let exclusion = Some(match value {
            Some(value) => Exclusion::Value {
                value: self.normalise(value)?,
            },
            None => Exclusion::Default,
        });
        if self.excluded == exclusion {
            return Err(EditRefusal::ExcludedAlready);
        }
        self.excluded = exclusion;
        Ok(())
    }

    fn remove(&mut self, value: &Value) -> Result<(), EditRefusal> {
        let value = self.normalise_item(value)?;
        if self.removed.contains(&value) {
            return Err(EditRefusal::RemovedAlready);
        }
        if !(self.offers_item(&value) || self.admits(&value)) {
            return Err(self.lacks(&value));
        }
        self.take_out(value);
        Ok(SpaceLimit::Values.check(self.value_count())?)
    }

    /// Takes a value out of the domain, whether or not that leaves the parameter sound.
    pub fn take_out(&mut self, value: Value) {
        match &mut self.domain {
            Domain::Values { values } => values.retain(|listed| *listed != value),
            Domain::Range { optional, .. } => *optional &= value != Value::Unset,
        }
        self.removed.push(value);
    }

    fn add(&mut self, value: &Value) -> Result<(), EditRefusal> {
        // A list of ranks alone is taken for one of integers.
        if self.is_seed_word(value) && matches!(self.domain, Domain::Values { .. }) {
            self.kind = Kind::Categorical;
        }
        let value = self.normalise_item(value)?;
        if self.offers_item(&value) {
            return Err(EditRefusal::ValueExists);
        }
        self.removed.retain(|removed| *removed != value);
        match &mut self.domain {
            Domain::Values { values } => values.push(value.clone()),
            Domain::Range { optional, .. } => *optional |= value == Value::Unset,
        }
        if self.offers_item(&value) {
            Ok(SpaceLimit::Values.check(self.value_count())?)
        } else {
            Err(EditRefusal::OutsideRange(self.domain.clone()))
        }
    }

    fn set_range(&mut self, low: f64, high: f64) -> Result<(), EditRefusal> {
        if !self.kind.is_numeric() {
            return Err(EditRefusal::NotNumeric);
        }
        match &mut self.domain {
            Domain::Range { min, max, .. } => (*min, *max) = (low, high),
            Domain::Values { values } => {
                let listed = values.len();
                values.retain(|value| {
                    value
                        .as_f64()
                        .is_none_or(|number| (low..=high).contains(&number))
                });
                if values.len() == listed {
                    return Err(EditRefusal::RangeCutsNothing);
                }
            }
        }
        Ok(())
    }
}
