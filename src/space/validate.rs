//! What makes a space sound: every domain has a value, and the baseline is a trial that may run.

use itertools::Itertools;

use super::remedy::{ASSUMPTION_PREFIX, Remedy};
use super::{
    Domain, DomainFault, Exclusion, Input, Kind, OWNED_OPTIONS, Parameter, Repeat, SEED_FILE,
    Scale, SeedChoice, Space, SpaceError, SpaceLimit, SpaceTooLarge, Value, option_of,
};

impl Space {
    pub fn validate(&self) -> Result<(), SpaceError> {
        if let Some(name) = self
            .parameters
            .iter()
            .map(|parameter| &parameter.name)
            .duplicates()
            .next()
        {
            return Err(SpaceError::DefinedTwice(name.clone()));
        }
        for parameter in &self.parameters {
            parameter.validate()?;
            if self.fixed.contains_key(&parameter.name) {
                return Err(SpaceError::TunedAndFixed(parameter.name.clone()));
            }
        }
        self.validate_symbolic_files()?;
        self.validate_vectors()?;
        self.validate_conditions()?;
        let baseline = self.baseline();
        match self
            .forbidden
            .iter()
            .find(|rule| self.meets(&baseline, rule))
        {
            Some(rule) => Err(SpaceError::ForbiddenBaseline(rule.clone())),
            None => Ok(()),
        }
    }

    /// Holds a space that was not built by edits against [the limits](SpaceLimit).
    pub fn check_size(&self) -> Result<(), SpaceTooLarge> {
        SpaceLimit::Options.check(self.names().count())?;
        SpaceLimit::Rules.check(self.forbidden.len())?;
        SpaceLimit::Focus.check(self.focus.len())?;
        let mut counts = self.parameters.iter().map(Parameter::value_count);
        counts.try_for_each(|count| SpaceLimit::Values.check(count))
    }

    fn validate_symbolic_files(&self) -> Result<(), SpaceError> {
        let count = |input| {
            self.names()
                .filter(|name| Input::named(name) == Some(input))
                .count()
        };
        match (
            count(Input::SymFiles),
            count(Input::SymFileCount),
            count(Input::SymFileSize),
        ) {
            (0 | 1, 0, 0) | (0, 1, 1) => Ok(()),
            _ => Err(SpaceError::SeveralSymbolicFiles),
        }
    }
}

/// Checks what can be known of an option without asking KLEE.
pub(super) fn check_option(name: &str, items: &[Value]) -> Result<(), SpaceError> {
    let option = option_of(name);
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    if option.is_empty() || option.starts_with('-') || !option.chars().all(is_word) {
        return Err(SpaceError::BadName(name.to_owned()));
    }
    if OWNED_OPTIONS.contains(&option) {
        return Err(SpaceError::OwnedOption(name.to_owned()));
    }
    for item in items.iter().filter(|item| **item != Value::Unset) {
        if let Some(input) = Input::named(name) {
            input.check(item).map_err(|expected| SpaceError::BadInput {
                name: name.to_owned(),
                expected,
                item: item.clone(),
            })?;
        } else if name == SEED_FILE && SeedChoice::of(item).is_none() {
            return Err(SpaceError::BadSeed(item.clone()));
        }
    }
    Ok(())
}

impl Parameter {
    /// The listed values, or the ends of the range.
    pub fn examples(&self) -> Vec<Value> {
        match &self.domain {
            Domain::Values { values } => values.clone(),
            Domain::Range { min, max, .. } => vec![Value::number(*min), Value::number(*max)],
        }
    }

    pub fn validate(&self) -> Result<(), SpaceError> {
        let name = &self.name;
        self.validate_domain().map_err(|cause| cause.of(name))?;
        check_option(name, &self.examples())?;
        self.validate_repeat()?;
        self.validate_remedy()?;
        let usable = |value: &Value| match value {
            Value::Unset => !self.removed.contains(value),
            _ if self.is_seed_word(value) => !self.removed.contains(value),
            _ => self.offers(value),
        };
        if let Some(Exclusion::Value { value }) = &self.excluded
            && !usable(value)
        {
            return Err(SpaceError::HeldOutside {
                name: name.clone(),
                value: value.clone(),
                domain: self.domain.clone(),
            });
        }
        if !usable(&self.default) {
            return Err(SpaceError::DefaultOutside {
                name: name.clone(),
                default: self.default.clone(),
                domain: self.domain.clone(),
            });
        }
        Ok(())
    }

    fn validate_remedy(&self) -> Result<(), SpaceError> {
        let (name, Some(remedy)) = (self.name.clone(), &self.remedy) else {
            return Ok(());
        };
        if self.kind != Kind::Boolean || self.repeat.is_some() {
            return Err(SpaceError::RemedyIsNoSwitch(name));
        }
        if name.starts_with(ASSUMPTION_PREFIX) != matches!(**remedy, Remedy::Assume { .. }) {
            return Err(SpaceError::MisnamedRemedy(name));
        }
        remedy
            .validate()
            .map_err(|fault| SpaceError::BadRemedy { name, fault })
    }

    /// Whether the value is `bug` or `random`, which `seed-file` always knows.
    pub(super) fn is_seed_word(&self, value: &Value) -> bool {
        let choice = SeedChoice::of(value).filter(|_| self.name == SEED_FILE);
        matches!(choice, Some(SeedChoice::Bug | SeedChoice::Random))
    }

    pub(super) fn validate_repeat(&self) -> Result<(), SpaceError> {
        match self.repeat {
            Some(repeat @ Repeat { min, max })
                if min > max || !(1..=Repeat::MOST).contains(&max) =>
            {
                let name = self.name.clone();
                Err(SpaceError::BadRepeat { name, repeat })
            }
            _ => Ok(()),
        }
    }

    fn validate_domain(&self) -> Result<(), DomainFault> {
        match self.domain {
            Domain::Values { ref values } if values.is_empty() => Err(DomainFault::NoValueLeft),
            Domain::Values { .. } => Ok(()),
            Domain::Range { .. } if !self.kind.is_numeric() => Err(DomainFault::RangeOfWords),
            Domain::Range { min, max, .. }
                if !(min.is_finite() && max.is_finite() && min <= max) =>
            {
                Err(DomainFault::EmptyRange { min, max })
            }
            Domain::Range {
                min,
                scale: Scale::Log,
                ..
            } if min <= 0.0 => Err(DomainFault::LogRangeFromZero { min }),
            Domain::Range { min, max, .. } => {
                if let Some(end) = [min, max]
                    .into_iter()
                    .find(|end| self.kind.read(&Value::number(*end)).is_none())
                {
                    return Err(DomainFault::EndOfAnotherKind { end });
                }
                let removed = self.removed.iter().filter_map(Value::as_f64);
                let removed = removed
                    .filter(|number| (min..=max).contains(number))
                    .count() as f64;
                let countable = self.kind == Kind::Integer || min == max;
                if countable && removed > max - min {
                    Err(DomainFault::NoValueLeft)
                } else {
                    Ok(())
                }
            }
        }
    }
}
