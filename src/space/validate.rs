//! What makes a space sound: every domain has a value, and the baseline is a trial that may run.

use itertools::Itertools;

use super::{
    Domain, EditError, Exclusion, Input, Kind, OWNED_OPTIONS, Parameter, Repeat, SEED_FILE, Scale,
    SeedChoice, Space, Value, option_of,
};

/// More repeats than this are a typing mistake, and KLEE's runtime takes at most 100 symbolic arguments.
const MOST_REPEATS: u32 = 100;

impl Space {
    pub fn validate(&self) -> Result<(), EditError> {
        if let Some(name) = self
            .parameters
            .iter()
            .map(|parameter| &parameter.name)
            .duplicates()
            .next()
        {
            return Err(EditError(format!("{name} is defined twice")));
        }
        for parameter in &self.parameters {
            parameter.validate().map_err(EditError)?;
            if self.fixed.contains_key(&parameter.name) {
                return Err(EditError(format!(
                    "{} is both a parameter and a fixed option",
                    parameter.name
                )));
            }
        }
        self.validate_symbolic_files()
            .map_err(|cause| EditError(cause.to_owned()))?;
        let baseline = self.baseline();
        match self.forbidden.iter().find(|rule| rule.matches(&baseline)) {
            Some(rule) => Err(EditError(format!(
                "{rule} is forbidden, but the baseline trial would run it; change one of those defaults first"
            ))),
            None => Ok(()),
        }
    }

    fn validate_symbolic_files(&self) -> Result<(), &'static str> {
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
            _ => Err(
                "KLEE takes one --sym-files; give either sym-files, or both sym-files-1 and sym-files-2",
            ),
        }
    }
}

/// Checks what can be known of an option without asking KLEE.
pub(super) fn check_option(name: &str, items: &[Value]) -> Result<(), String> {
    let option = option_of(name);
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    if option.is_empty() || option.starts_with('-') || !option.chars().all(is_word) {
        return Err(format!("{name:?} is not the name of an option"));
    }
    if OWNED_OPTIONS.contains(&option) {
        return Err(format!("kleetune sets {name} itself"));
    }
    for item in items.iter().filter(|item| **item != Value::Unset) {
        if let Some(input) = Input::named(name) {
            input
                .check(item)
                .map_err(|expected| format!("{name} takes {expected}, not {item}"))?;
        } else if name == SEED_FILE && SeedChoice::of(item).is_none() {
            return Err(format!(
                "{name} takes a rank from 1, \"bug\" or \"random\", not {item}; seed-dir takes seeds of your own"
            ));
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

    pub fn validate(&self) -> Result<(), String> {
        let name = &self.name;
        self.validate_domain()
            .map_err(|cause| format!("{name} {cause}"))?;
        check_option(name, &self.examples())?;
        if let Some(Repeat { min, max }) = self.repeat
            && !(min <= max && (1..=MOST_REPEATS).contains(&max))
        {
            return Err(format!(
                "{name} cannot repeat {min} to {max} times; the most is 1 to {MOST_REPEATS}"
            ));
        }
        let usable = |value: &Value| match value {
            Value::Unset => !self.removed.contains(value),
            _ => self.offers(value),
        };
        if let Some(Exclusion::Value { value }) = &self.excluded
            && !usable(value)
        {
            return Err(format!(
                "{name} would be held at {value}, which is not among its values ({}); hold it at one of them",
                self.domain
            ));
        }
        if !usable(&self.default) {
            return Err(format!(
                "the default of {name}, {}, would not be among its values ({}); set one of them as the default first",
                self.default, self.domain
            ));
        }
        Ok(())
    }

    fn validate_domain(&self) -> Result<(), String> {
        const EMPTY: &str = "would have no value left; exclude it instead";
        match self.domain {
            Domain::Values { ref values } if values.is_empty() => Err(EMPTY.to_owned()),
            Domain::Values { .. } => Ok(()),
            Domain::Range { .. } if !self.kind.is_numeric() => {
                Err("is not a number, so it needs a list of values and not a range".to_owned())
            }
            Domain::Range { min, max, .. }
                if !(min.is_finite() && max.is_finite() && min <= max) =>
            {
                Err(format!("has the empty range {min}..{max}"))
            }
            Domain::Range {
                min,
                scale: Scale::Log,
                ..
            } if min <= 0.0 => Err(format!(
                "has a log range, which must start above 0 and not at {min}"
            )),
            Domain::Range { min, max, .. } => {
                if let Some(end) = [min, max]
                    .into_iter()
                    .find(|end| self.kind.read(&Value::number(*end)).is_none())
                {
                    return Err(format!(
                        "cannot take the value {end} that its range ends with"
                    ));
                }
                let removed = self.removed.iter().filter_map(Value::as_f64);
                let removed = removed
                    .filter(|number| (min..=max).contains(number))
                    .count() as f64;
                let countable = self.kind == Kind::Integer || min == max;
                if countable && removed > max - min {
                    Err(EMPTY.to_owned())
                } else {
                    Ok(())
                }
            }
        }
    }
}
