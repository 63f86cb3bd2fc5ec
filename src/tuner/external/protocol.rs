//! The messages of the tuner protocol, one JSON object on a line. `docs/tuners.md` is its manual.
//!
//! These types repeat the space's own on purpose: those may change, and these only gain fields.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::coverage::BranchSet;
use crate::model::{FinishedTrial, OutcomeKind, Proposal, TrialId};
use crate::settings::Span;
use crate::space::{
    Combination, Configuration, Domain, Kind, Parameter, Scale, Space, Value, ValueError, Violation,
};

const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TunerMessage<'a> {
    Space {
        protocol: u32,
        seed: u64,
        parameters: Vec<TunedParameter<'a>>,
        held: BTreeMap<&'a str, &'a Value>,
        forbidden: &'a [Combination],
        focus: &'a BranchSet,
    },
    Tell {
        id: TrialId,
        iteration: u32,
        configuration: &'a Configuration,
        outcome: OutcomeKind,
        coverage: u32,
        own_coverage: u32,
        branches: Option<&'a BranchSet>,
        seconds: Option<f64>,
    },
    Ask {
        id: TrialId,
        trial_time: Span,
    },
    Reject {
        id: TrialId,
        reason: &'a str,
    },
}

#[derive(Serialize)]
pub struct TunedParameter<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(flatten)]
    choices: AllowedValues<'a>,
    repeat: Option<[u32; 2]>,
    default: &'a Value,
    description: &'a str,
}

#[derive(Serialize)]
#[serde(untagged)]
enum AllowedValues<'a> {
    Values {
        values: &'a [Value],
    },
    Range {
        min: Value,
        max: Value,
        log: bool,
        optional: bool,
        removed: &'a [Value],
    },
}

impl<'a> TunerMessage<'a> {
    pub fn space(space: &'a Space, focus: &'a BranchSet, seed: u64) -> Self {
        let (held, tuned): (Vec<_>, Vec<_>) = space
            .parameters
            .iter()
            .partition(|parameter| parameter.excluded.is_some());
        Self::Space {
            protocol: VERSION,
            seed,
            parameters: tuned.into_iter().map(TunedParameter::of).collect(),
            held: held
                .into_iter()
                .map(|parameter| (parameter.name.as_str(), parameter.baseline()))
                .collect(),
            forbidden: &space.forbidden,
            focus,
        }
    }

    pub fn tell(trial: &'a FinishedTrial) -> Self {
        Self::Tell {
            id: trial.id,
            iteration: trial.iteration.0,
            configuration: &trial.configuration,
            outcome: trial.outcome.kind(),
            coverage: trial.coverage,
            own_coverage: trial.own_coverage(),
            branches: trial.branches.as_ref(),
            seconds: trial.seconds,
        }
    }
}

impl<'a> TunedParameter<'a> {
    fn of(parameter: &'a Parameter) -> Self {
        Self {
            name: &parameter.name,
            kind: parameter.kind,
            choices: match parameter.domain {
                Domain::Values { ref values } => AllowedValues::Values { values },
                Domain::Range {
                    min,
                    max,
                    scale,
                    optional,
                } => AllowedValues::Range {
                    min: Value::number(min),
                    max: Value::number(max),
                    log: scale == Scale::Log,
                    optional,
                    removed: &parameter.removed,
                },
            },
            repeat: parameter.repeat.map(|repeat| [repeat.min, repeat.max]),
            default: &parameter.default,
            description: &parameter.description,
        }
    }
}

/// A tuner's answer to `ask`.
#[derive(Deserialize)]
pub struct TunerAnswer {
    /// That of the question, so that a stray extra answer cannot pass for the next one.
    pub id: TrialId,
    configuration: Configuration,
    trial_time: Option<Span>,
}

/// Why an answer cannot run.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error(transparent)]
    Unreadable(#[from] ValueError),
    #[error(transparent)]
    OutsideSpace(#[from] Violation),
}

impl TunerAnswer {
    /// The trial that it asks for, with the parameters that it does not name as in the baseline.
    pub fn into_proposal(self, space: &Space) -> Result<Proposal, Rejection> {
        let mut configuration = space.baseline();
        for (name, value) in self.configuration.iter() {
            let value = space
                .parameter(name)
                .map_or_else(|| Ok(value.clone()), |parameter| parameter.normalise(value));
            configuration.set(name, value?);
        }
        space.check(&configuration)?;
        Ok(Proposal {
            time: self.trial_time.map(|time| time.0),
            ..configuration.into()
        })
    }
}
