//! The search of ParaDySE (Cha, Hong, Bak, Kim, Lee and Oh, TSE 2022) over a space's vectors.
//!
//! A round *finds* the best of some random vectors, *checks* those again since KLEE's coverage varies,
//! and *refines* each element's range by the two that did best. Other parameters keep their defaults.

use std::cmp::Reverse;
use std::future::ready;
use std::num::NonZeroUsize;
use std::sync::Arc;

use itertools::{Itertools, izip};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::definition::{TunerContext, TunerDefinition};
use super::interface::{ProposalRequest, Proposing, Tuner, TunerError};
use crate::model::{FinishedTrial, Proposal};
use crate::settings::{DefaultSpace, Preset, SettingsError, TunerEntries};
use crate::space::{Configuration, Domain, Parameter, Space, Value};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ParadyseOptions {
    /// The random vectors of a round.
    candidates: usize,
    /// How many of them are checked.
    finalists: usize,
    /// How often each of those runs again.
    checks: usize,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the tuner paradyse needs a vector with a range of numbers that a trial can have, as in the preset paradyse"
)]
struct NoVector;

impl TunerDefinition for ParadyseOptions {
    const NAME: &str = "paradyse";
    const KEYS: &[&str] = &["candidates", "finalists", "checks"];
    const DEFAULT_SPACE: DefaultSpace = DefaultSpace {
        preset: Preset::Paradyse,
        has_target_options: false,
    };

    fn read(entries: &TunerEntries<'_>) -> Result<Self, SettingsError> {
        let count = |key, usual| Ok(entries.get(key)?.map_or(usual, NonZeroUsize::get));
        Ok(Self {
            candidates: count("candidates", 100)?,
            finalists: count("finalists", 10)?,
            checks: count("checks", 5)?,
        })
    }

    fn check_space(space: &Space) -> Result<(), TunerError> {
        starting_point(space, &elements_of(space)).map(drop)
    }

    fn build(self, context: &TunerContext<'_>) -> Box<dyn Tuner> {
        let elements = elements_of(context.space);
        Box::new(Paradyse {
            options: self,
            refined: elements.clone(),
            elements,
            phase: Phase::Find(Vec::new()),
            checked: Vec::new(),
        })
    }
}

/// One number for each element.
type Weights = Vec<f64>;

struct Paradyse {
    options: ParadyseOptions,
    elements: Vec<Parameter>,
    /// The same with this round's ranges.
    refined: Vec<Parameter>,
    phase: Phase,
    /// The last round's finalists. Their spare checks may yet finish, and are no candidates.
    checked: Vec<Weights>,
}

enum Phase {
    /// With each candidate's coverage.
    Find(Vec<(Weights, u32)>),
    /// With the coverage of each finalist's checks.
    Check(Vec<(Weights, Vec<u32>)>),
}

impl Paradyse {
    /// None unless the space still allows them.
    fn weights_in(&self, configuration: &Configuration) -> Option<Weights> {
        let weight = |element: &Parameter| {
            let value = configuration.get(&element.name);
            value.as_f64().filter(|_| element.admits(value))
        };
        self.elements.iter().map(weight).collect()
    }

    /// Where the two best agree on a sign, the next round keeps it, and at least the smaller magnitude.
    fn refine(&mut self, best: &Weights, second: &Weights) {
        self.refined.clone_from(&self.elements);
        for (element, &one, &other) in izip!(&mut self.refined, best, second) {
            match &mut element.domain {
                Domain::Range { min, .. } if one > 0.0 && other > 0.0 => *min = one.min(other),
                Domain::Range { max, .. } if one < 0.0 && other < 0.0 => *max = one.max(other),
                _ => {}
            }
        }
    }

    fn next_weights(&self, running: &[Weights], rng: &mut Pcg64) -> Vec<Value> {
        let Phase::Check(finalists) = &self.phase else {
            return self.refined.iter().map(|it| it.sample(rng)).collect();
        };
        let checks = |(weights, scores): &&(Weights, Vec<u32>)| {
            scores.len() + running.iter().filter(|it| *it == weights).count()
        };
        let least_checked = finalists.iter().min_by_key(checks).into_iter();
        least_checked
            .flat_map(|(weights, _)| weights.iter().copied().map(Value::number))
            .collect()
    }
}

impl Tuner for Paradyse {
    fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        let Some(weights) = self
            .weights_in(&trial.configuration)
            .filter(|_| !trial.baseline)
        else {
            return;
        };
        let ParadyseOptions {
            candidates,
            finalists,
            checks,
        } = self.options;
        match &mut self.phase {
            Phase::Find(_) if self.checked.contains(&weights) => {}
            Phase::Find(found) => {
                found.push((weights, trial.coverage));
                if found.len() == candidates {
                    found.sort_by_key(|(_, coverage)| Reverse(*coverage));
                    let best = found.drain(..).map(|(weights, _)| weights);
                    let best = best.unique_by(|it| it.iter().map(|it| it.to_bits()).collect_vec());
                    self.phase =
                        Phase::Check(best.take(finalists).map(|it| (it, Vec::new())).collect());
                }
            }
            Phase::Check(finalists) => {
                let own = finalists
                    .iter_mut()
                    .find(|(it, scores)| *it == weights && scores.len() < checks);
                own.into_iter()
                    .for_each(|(_, scores)| scores.push(trial.coverage));
                if finalists.iter().all(|(_, scores)| scores.len() == checks) {
                    finalists.sort_by_key(|(_, scores)| {
                        Reverse(scores.iter().copied().map(u64::from).sum::<u64>())
                    });
                    let ranked = finalists
                        .drain(..)
                        .map(|(weights, _)| weights)
                        .collect_vec();
                    self.refine(&ranked[0], ranked.get(1).unwrap_or(&ranked[0]));
                    (self.phase, self.checked) = (Phase::Find(Vec::new()), ranked);
                }
            }
        }
    }

    fn propose(&mut self, request: &ProposalRequest<'_>, rng: &mut Pcg64) -> Proposing {
        let running = request
            .unfinished
            .iter()
            .filter_map(|it| self.weights_in(&it.configuration));
        let weights = self.next_weights(&running.collect_vec(), rng);
        let proposal = starting_point(request.space, &self.elements).map(|mut configuration| {
            for (element, weight) in self.elements.iter().zip(weights) {
                configuration.set(&element.name, weight);
            }
            Proposal::from(configuration)
        });
        Box::pin(ready(proposal))
    }
}

fn elements_of(space: &Space) -> Vec<Parameter> {
    let is_tuned = |it: &&Parameter| {
        it.element_of.is_some()
            && it.excluded.is_none()
            && matches!(it.domain, Domain::Range { .. })
    };
    space.parameters.iter().filter(is_tuned).cloned().collect()
}

/// The defaults, with the engine and the searcher that the vectors need.
fn starting_point(space: &Space, elements: &[Parameter]) -> Result<Configuration, TunerError> {
    let mut configuration = space.defaults();
    elements
        .iter()
        .for_each(|it| space.activate(it, &mut configuration));
    let active = space.without_unmet(configuration.clone());
    if elements.is_empty() || !elements.iter().all(|it| it.when.holds(&active)) {
        return Err(TunerError::Failed(NoVector.into()));
    }
    Ok(configuration)
}
