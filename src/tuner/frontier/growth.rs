//! Larger inputs, once KLEE runs out of paths on those it has.
//!
//! No other change can then reach anything new, and yields cannot point to a size that no trial has had.

use std::collections::HashMap;

use crate::model::{FinishedTrial, Outcome, Proposal};
use crate::space::{Configuration, Domain, Input, Parameter, Space, Value};

/// Sizes between two steps are left to the ordinary trials.
const FACTOR: f64 = 4.0;
/// A trial that covers less of what the best one did ran out of paths because the target turned its
/// options down, or the like.
const LEAST_SHARE_OF_BEST: f64 = 0.9;
/// KLEE that gave paths up may yet find more on the same inputs, or through a window. Larger inputs
/// then wait until so many trials in a row have found nothing.
const PATIENCE: u32 = 8;

pub struct Growth {
    space: Space,
    best_coverage: u32,
    /// The most that a trial covered before it ran out of paths.
    best_exhausted: u32,
    /// The trials that are due, the first first.
    steps: Vec<Configuration>,
    /// Those that have run.
    taken: Vec<Configuration>,
    /// By parameter, the largest size with which KLEE ran out of paths.
    exhausted_sizes: HashMap<String, f64>,
    /// How many trials in a row have found nothing, and after how many the steps are due.
    fruitless: u32,
    patience: u32,
}

impl Growth {
    pub fn new(space: &Space) -> Self {
        Self {
            space: space.clone(),
            best_coverage: 0,
            best_exhausted: 0,
            steps: Vec::new(),
            taken: Vec::new(),
            exhausted_sizes: HashMap::new(),
            fruitless: 0,
            patience: 0,
        }
    }

    pub fn add(&mut self, trial: &FinishedTrial, has_found: bool) {
        self.fruitless = if has_found { 0 } else { self.fruitless + 1 };
        if trial.had_window() {
            return;
        }
        let is_this = |step: &mut _| has_same_inputs(step, &trial.configuration);
        let step = self.steps.extract_if(.., is_this).next();
        let is_step = step.is_some();
        self.taken.extend(step);
        self.best_coverage = self.best_coverage.max(trial.coverage);
        let leads = trial.coverage > self.best_exhausted
            && f64::from(trial.coverage) >= LEAST_SHARE_OF_BEST * f64::from(self.best_coverage);
        if !trial.outcome.ran_out_of_paths() || !(leads || is_step) {
            return;
        }
        self.best_exhausted = self.best_exhausted.max(trial.coverage);
        for (name, value) in trial.configuration.iter().filter(|(it, _)| has_size(it)) {
            let known = self.exhausted_sizes.entry(name.to_owned()).or_default();
            *known = value.items().iter().map(size_of).fold(*known, f64::max);
        }
        if !is_step {
            self.steps.clear();
            self.patience = PATIENCE * u32::from(trial.outcome != Outcome::ExploredEverything);
        }
        for change in [longer, one_more] {
            let is_new = |step: &Configuration| {
                let mut known = self.steps.iter().chain(&self.taken);
                !known.any(|other| has_same_inputs(step, other))
            };
            let step = self.changed(&trial.configuration, change).filter(is_new);
            self.steps.extend(step);
        }
    }

    /// A trial with larger inputs that is due and not under way.
    pub fn due(&self, unfinished: &[&Proposal]) -> Option<&Configuration> {
        let mut steps = self
            .steps
            .iter()
            .filter(|_| self.fruitless >= self.patience);
        steps.find(|step| {
            let mut running = unfinished.iter();
            !running.any(|it| has_same_inputs(step, &it.configuration))
        })
    }

    /// Whether an ordinary trial may have this value yet.
    pub fn allows(&self, parameter: &Parameter, item: &Value) -> bool {
        let exhausted = self.exhausted_sizes.get(&parameter.name);
        !parameter.reserve.contains(item)
            || size_of(item)
                <= parameter
                    .baseline()
                    .items()
                    .iter()
                    .map(size_of)
                    .fold(0.0, f64::max)
            || exhausted.is_some_and(|size| size_of(item) <= FACTOR * size)
    }

    /// The defaults with the inputs of `parent`, if `change` alters any of those.
    fn changed(
        &self,
        parent: &Configuration,
        change: fn(&Parameter, &Value) -> Value,
    ) -> Option<Configuration> {
        let inputs = self
            .space
            .parameters
            .iter()
            .filter(|it| Input::named(&it.name).is_some() && it.admits(parent.get(&it.name)));
        let (mut step, mut differs) = (self.space.baseline(), false);
        for input in inputs {
            let old = parent.get(&input.name);
            let new = Some(change(input, old)).filter(|new| input.admits(new));
            differs |= new.as_ref().is_some_and(|new| new != old);
            step.set(&input.name, new.unwrap_or_else(|| old.clone()));
        }
        (differs && self.space.check(&step).is_ok()).then_some(step)
    }
}

fn has_same_inputs(one: &Configuration, other: &Configuration) -> bool {
    let is_input = |name| Input::named(name).is_some_and(|input| !input.is_of_window());
    let mut inputs = one.iter().filter(|(name, _)| is_input(name));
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
