//! Writes a space as SymTuner's `spaces.json`, and says what that cannot express.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::interchange::names::{SYM_FILES, SYM_FILES_COUNT, SYM_FILES_SIZE};
use crate::interchange::wording::some_of;
use crate::klee::KleeArguments;
use crate::space::{
    Configuration, Domain, Input, Kind, Parameter, SEED_FILE, Space, SpaceLimit, Value, option_of,
};

/// Where a range is cut. SymTuner's own lists have five numbers.
const RANGE_POSITIONS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// SymTuner waits for KLEE without a limit, and its file's defaults replace its own, which have this.
const WATCHDOG: &str = "watchdog";

/// The most pairs of a count and a size of symbolic files.
const MOST_FILE_SHAPES: usize = SpaceLimit::Values.most();

#[derive(Default, Serialize)]
struct SymtunerSpaces {
    /// The values, and how often at most the option is given.
    space: IndexMap<String, (Vec<Value>, u32)>,
    defaults: IndexMap<String, serde_json::Value>,
    #[serde(skip)]
    losses: BTreeMap<Loss, Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
enum Loss {
    #[display("has no forbidden combinations, so it may run")]
    Forbidden,
    #[display("has no ranges, so it gets five values of")]
    Range,
    #[display("cannot leave an option out, so it always gives")]
    Unset,
    #[display("repeats an option from once up, so it ignores the least count of")]
    LeastRepeats,
    #[display("chooses its own seeds, so it ignores the values of")]
    Seeds,
    #[display("cannot put these after the bitcode, so they are left out")]
    Input,
    #[display("cannot change the bitcode, so it leaves out the remedies")]
    Remedy,
    #[display("runs one KLEE, so it gets the options of the default engine")]
    Engine,
    #[display("has no conditions and no vectors, so these are left out")]
    Conditional,
    #[display("passes values through a shell unquoted, so these are left out")]
    Shell,
    #[display("has no deadline but KLEE's watchdog, so it always turns on")]
    Watchdog,
    #[display("takes a list of at most {MOST_FILE_SHAPES} values here, so it gets the first of")]
    FileShapes,
}

pub fn symtuner_space(space: &Space, notices: &mut Vec<String>) -> String {
    let mut file = SymtunerSpaces::default();
    let space = &match space.baseline().engine() {
        Some(engine) => {
            file.lose(Loss::Engine, &engine);
            space.on_engine(&engine).with_runtime()
        }
        None => space.with_runtime(),
    };
    let mut options: IndexMap<&str, (Vec<Value>, Option<u32>)> = IndexMap::new();
    for (name, value) in &space.fixed {
        options.insert(name, (value.items().to_vec(), None));
    }
    for parameter in &space.parameters {
        if parameter.remedy.is_some() {
            file.lose(Loss::Remedy, &parameter.name);
        } else if !parameter.when.is_always() || parameter.element_of.is_some() {
            file.lose(Loss::Conditional, &parameter.name);
        } else {
            options.insert(&parameter.name, file.choices(parameter));
        }
    }
    if let [Some((counts, count_repeats)), Some((sizes, size_repeats))] =
        [SYM_FILES_COUNT, SYM_FILES_SIZE].map(|half| options.shift_remove(half))
    {
        if counts.len() * sizes.len() > MOST_FILE_SHAPES {
            file.lose(Loss::FileShapes, SYM_FILES);
        }
        let pairs = counts
            .iter()
            .cartesian_product(&sizes)
            .take(MOST_FILE_SHAPES);
        let pairs = pairs.map(|(count, size)| Value::Text(format!("{count} {size}")));
        options.insert(SYM_FILES, (pairs.collect(), count_repeats.or(size_repeats)));
    }
    let always_on = (vec![true.into()], None);
    if options
        .insert(WATCHDOG, always_on.clone())
        .is_some_and(|wanted| wanted != always_on)
    {
        file.lose(Loss::Watchdog, WATCHDOG);
    }
    for (name, (values, most_repeats)) in options {
        file.add(space, name, &values, most_repeats);
    }
    for rule in &space.forbidden {
        file.lose(Loss::Forbidden, rule);
    }
    let losses = file.losses.iter();
    notices.extend(losses.map(|(loss, names)| format!("SymTuner {loss}: {}", some_of(names))));
    serde_json::to_string_pretty(&file).expect("every key is text") + "\n"
}

impl SymtunerSpaces {
    fn lose(&mut self, loss: Loss, what: impl ToString) {
        self.losses.entry(loss).or_default().push(what.to_string());
    }

    /// The values to choose from and the most repeats, or else the values that are always given.
    fn choices(&mut self, parameter: &Parameter) -> (Vec<Value>, Option<u32>) {
        let name = &parameter.name;
        if parameter.excluded.is_some() {
            return (parameter.baseline().items().to_vec(), None);
        }
        let mut values = match &parameter.domain {
            Domain::Values { values } => values.clone(),
            Domain::Range { .. } => {
                self.lose(Loss::Range, name);
                let values = RANGE_POSITIONS.map(|position| parameter.item_at(position));
                values
                    .into_iter()
                    .filter(|value| parameter.offers_item(value))
                    .dedup()
                    .collect()
            }
        };
        values.retain(|value| *value != Value::Unset);
        match parameter.repeat {
            Some(repeat) if repeat.min != 1 => self.lose(Loss::LeastRepeats, name),
            None if parameter.offers(&Value::Unset) && name != SEED_FILE => {
                self.lose(Loss::Unset, name);
            }
            _ => {}
        }
        (
            values,
            Some(parameter.repeat.map_or(1, |repeat| repeat.max)),
        )
    }

    fn add(&mut self, space: &Space, name: &str, values: &[Value], most_repeats: Option<u32>) {
        use Input::{Arg, EndOfOptions, FdFail, MaxFail, SaveAllWrites};
        let key = format!("-{name}");
        if values.is_empty() {
            return;
        } else if matches!(
            Input::named(name),
            Some(
                Arg | Input::ArgAfter
                    | Input::Option
                    | EndOfOptions
                    | FdFail
                    | MaxFail
                    | SaveAllWrites
            )
        ) || Input::named(name).is_some_and(Input::is_of_window)
        {
            return self.lose(Loss::Input, name);
        } else if name == SEED_FILE {
            self.space.insert(key, (Vec::new(), 1));
            return self.lose(Loss::Seeds, name);
        }
        let mut spelt = Vec::new();
        for value in values {
            match spell(space, name, value) {
                Some(value) => spelt.push(value),
                None => self.lose(Loss::Shell, format!("{name}={value}")),
            }
        }
        let is_flag = Input::named(name).is_some_and(Input::is_flag);
        match (most_repeats, spelt.as_slice()) {
            (_, []) => {}
            (Some(most), _) => drop(self.space.insert(key, (spelt, most))),
            (None, _) if is_flag && values == [false.into()] => {}
            (None, _) if values == [true.into()] => {
                self.defaults.insert(key, serde_json::Value::Null);
            }
            (None, [single]) => drop(self.defaults.insert(key, serde_json::json!(single))),
            (None, several) => drop(self.defaults.insert(key, serde_json::json!(several))),
        }
    }
}

/// The value as SymTuner must write it after the name, unless a shell would read more into it.
fn spell(space: &Space, name: &str, value: &Value) -> Option<Value> {
    let input = Input::named(name);
    let is_duration = space
        .parameter(name)
        .is_some_and(|parameter| parameter.kind == Kind::Duration);
    let text = match value {
        Value::Bool(flag) if input.is_some() => if *flag { "on" } else { "off" }.to_owned(),
        Value::Number(_) if is_duration => {
            let alone = Configuration::from_iter([(name, value.clone())]);
            let option = KleeArguments::of(space, &alone, &[]).options.pop()?;
            option.split_once('=')?.1.to_owned()
        }
        _ => value.to_string(),
    };
    // The name `sym-args 0 1` already has the first words of its values.
    let text = text
        .strip_prefix(name[option_of(name).len()..].trim())?
        .trim();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.:/,+=@%".contains(letter);
    let is_safe = name.chars().all(|letter| is_plain(letter) || letter == ' ')
        && text
            .chars()
            .all(|letter| is_plain(letter) || letter == ' ' && input.is_some());
    is_safe.then(|| match Value::as_written(text) {
        number @ Value::Number(_) => number,
        _ => text.into(),
    })
}
