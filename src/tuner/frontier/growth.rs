//! Larger inputs, once KLEE runs out of paths on those it has.
//!
//! No other change can then reach anything new, and yields cannot point to a size that no trial has had.

use std::collections::HashMap;

use crate::model::{FinishedTrial, Proposal};
use crate::space::{Configuration, Domain, Input, Parameter, Space, Value};

/// Sizes between two steps are left to the ordinary trials.
const FACTOR: f64 = 4.0;
/// A trial that covers less of what the best one did ran out of paths because the target turned its
/// options down, or the like.
const LEAST_SHARE_OF_BEST: f64 = 0.9;

pub struct Growth {
    space: Space,
    best_coverage: u32,
    /// The most that a trial covered before it ran out of paths.
    best_exhausted: u32,
    /// The trial that is due.
    next: Option<Configuration>,
    /// By parameter, the largest size with which KLEE ran out of paths.
    exhausted_sizes: HashMap<String, f64>,
}

impl Growth {
    pub fn new(space: &Space) -> Self {
        Self {
            space: space.clone(),
            best_coverage: 0,
            best_exhausted: 0,
            next: None,
            exhausted_sizes: HashMap::new(),
        }
    }

    pub fn add(&mut self, trial: &FinishedTrial) {
        let step = self
            .next
            .take_if(|next| has_same_inputs(next, &trial.configuration));
        self.best_coverage = self.best_coverage.max(trial.coverage);
        let leads = trial.coverage > self.best_exhausted
            && f64::from(trial.coverage) >= LEAST_SHARE_OF_BEST * f64::from(self.best_coverage);
        if !trial.outcome.ran_out_of_paths() || !(leads || step.is_some()) {
            return;
        }
        self.best_exhausted = self.best_exhausted.max(trial.coverage);
        for (name, value) in trial.configuration.iter().filter(|(it, _)| has_size(it)) {
            let known = self.exhausted_sizes.entry(name.to_owned()).or_default();
            *known = value.items().iter().map(size_of).fold(*known, f64::max);
        }
        self.next = self.step_from(&trial.configuration);
    }

    /// The trial with larger inputs, if one is due and not under way.
    pub fn due(&self, unfinished: &[&Proposal]) -> Option<&Configuration> {
        let is_running = |next| {
            unfinished
                .iter()
                .any(|it| has_same_inputs(next, &it.configuration))
        };
        self.next.as_ref().filter(|next| !is_running(*next))
    }

    /// Whether an ordinary trial may have this value yet.
    pub fn allows(&self, parameter: &Parameter, item: &Value) -> bool {
        let exhausted = self.exhausted_sizes.get(&parameter.name);
        !parameter.reserve.contains(item)
            || exhausted.is_some_and(|size| size_of(item) <= FACTOR * size)
    }

    /// The defaults with the inputs of `parent`, all longer or else with one more argument.
    fn step_from(&self, parent: &Configuration) -> Option<Configuration> {
        let parameters = self.space.parameters.iter();
        let inputs = parameters.filter(|it| {
            Input::named(&it.name).is_some()
                && it.excluded.is_none()
                && it.admits(parent.get(&it.name))
        });
        let changed_by = |change: fn(&Parameter, &Value) -> Value| {
            let (mut step, mut differs) = (self.space.baseline(), false);
            for input in inputs.clone() {
                let old = parent.get(&input.name);
                let new = Some(change(input, old)).filter(|new| input.admits(new));
                differs |= new.as_ref().is_some_and(|new| new != old);
                step.set(&input.name, new.unwrap_or_else(|| old.clone()));
            }
            (differs && self.space.check(&step).is_ok()).then_some(step)
        };
        changed_by(longer).or_else(|| changed_by(one_more))
    }
}

fn has_same_inputs(one: &Configuration, other: &Configuration) -> bool {
    let mut inputs = one.iter().filter(|(name, _)| Input::named(name).is_some());
    inputs.all(|(name, value)| other.get(name) == value)
}

fn has_size(name: &str) -> bool {
    Input::named(name).is_some_and(Input::has_size)
}

/// The last number of `8`, `1 8` or `0 2 8`.
fn size_of(item: &Value) -> f64 {
    let text = item.to_string();
    let last = text.rsplit(' ').next().and_then(|word| word.parse().ok());
    last.unwrap_or_default()
}

fn longer(input: &Parameter, value: &Value) -> Value {
    if !has_size(&input.name) {
        return value.clone();
    }
    input.assemble(value.items().iter().map(|item| longer_item(input, item)))
}

fn longer_item(input: &Parameter, item: &Value) -> Value {
    let wanted = FACTOR * size_of(item).max(1.0);
    let values = match &input.domain {
        Domain::Range { max, .. } => return Value::number(wanted.min(*max)),
        Domain::Values { values } => values,
    };
    let counts = |item: &Value| Some(item.to_string().rsplit_once(' ')?.0.to_owned());
    let larger = values
        .iter()
        .filter(|other| size_of(other) > size_of(item) && counts(other) == counts(item));
    let by_size = |one: &&Value, other: &&Value| size_of(one).total_cmp(&size_of(other));
    let enough = larger.clone().filter(|other| size_of(other) >= wanted);
    let chosen = enough.min_by(by_size).or_else(|| larger.max_by(by_size));
    chosen.unwrap_or(item).clone()
}

/// The lengths of several arguments fork against each other, so they all start short again.
fn one_more(input: &Parameter, value: &Value) -> Value {
    let start = longer(input, input.baseline());
    match (Input::named(&input.name), start.items().first()) {
        (Some(Input::SymArg), Some(length)) => {
            input.assemble(vec![length.clone(); value.items().len() + 1])
        }
        _ => value.clone(),
    }
}
