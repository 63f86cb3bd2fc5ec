//! The messages of the tuner protocol, one JSON object on a line. `docs/tuners.md` is its manual.
//!
//! These types repeat the space's own on purpose: those may change, and these only gain fields.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::gaps::ToldGap;
use crate::coverage::{BranchSet, BranchTable};
use crate::model::{
    BranchOrigin, BugId, FinishedTrial, Outcome, OutcomeKind, Proposal, SolverStats, TestId,
    TestRecord, TimeSplit, TrialId,
};
use crate::settings::Span;
use crate::space::{
    Activation, Combination, Configuration, Domain, Kind, Parameter, SEED_FILE, Scale, SeedChoice,
    Space, Value, ValueError, Violation,
};

const VERSION: u32 = 1;
/// The ranks of seeds that are tried for one that the space allows.
const MOST_RANK: u32 = 100;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TunerMessage<'a> {
    Space {
        protocol: u32,
        seed: u64,
        parameters: Vec<TunedParameter<'a>>,
        held: BTreeMap<&'a str, &'a Value>,
        forbidden: &'a [Combination],
        focus: BranchSet,
        fixed: BTreeMap<&'a str, &'a Value>,
        target_options: Vec<String>,
        branches: Vec<ToldBranch<'a>>,
    },
    Tests {
        added: Vec<ToldTest<'a>>,
        dropped: Vec<TestId>,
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
        baseline: bool,
        ending: &'a Outcome,
        seed_test: Option<TestId>,
        added_to_seed: Option<u32>,
        inherited: &'a BranchSet,
        trial_time: Option<f64>,
        exploring: Option<f64>,
        finished_after: Option<f64>,
        times: Option<TimeSplit>,
        solver: Option<SolverStats>,
        tests: Vec<ToldTest<'a>>,
    },
    Ask {
        id: TrialId,
        trial_time: Span,
        unfinished: &'a [ToldProposal],
        gaps: &'a [ToldGap],
    },
    Reject {
        id: TrialId,
        reason: &'a str,
    },
    /// Only a check sends it.
    FromALaterVersion {
        id: &'a str,
    },
}

#[derive(Serialize)]
pub struct ToldBranch<'a> {
    file: &'a str,
    line: u32,
    function: &'a str,
}

#[derive(Serialize)]
pub struct ToldTest<'a> {
    id: TestId,
    origin: BranchOrigin,
    bug: Option<BugId>,
    branches: &'a BranchSet,
}

impl<'a> ToldTest<'a> {
    fn of(test: &'a TestRecord) -> Self {
        Self {
            id: test.id,
            origin: test.origin,
            bug: test.bug,
            branches: &test.branches,
        }
    }
}

/// A trial that has not finished.
#[derive(Serialize)]
pub struct ToldProposal {
    configuration: Configuration,
    seed_test: Option<TestId>,
}

impl ToldProposal {
    pub fn of(proposal: &Proposal) -> Self {
        Self {
            configuration: proposal.configuration.clone(),
            seed_test: proposal.seed,
        }
    }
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
    when: &'a Activation,
    element_of: Option<&'a str>,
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
    pub fn space(space: &'a Space, branches: &'a BranchTable, seed: u64) -> Self {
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
            focus: branches.at_any(&space.focus),
            fixed: space
                .fixed
                .iter()
                .map(|(name, value)| (name.as_str(), value))
                .collect(),
            target_options: space.target_options(),
            branches: branches
                .iter()
                .map(|(_, it)| ToldBranch {
                    file: &it.file,
                    line: it.line,
                    function: &it.function,
                })
                .collect(),
        }
    }

    pub fn tests(added: Vec<&'a TestRecord>, dropped: Vec<TestId>) -> Self {
        let added = added.into_iter().map(ToldTest::of).collect();
        Self::Tests { added, dropped }
    }

    pub fn tell(trial: &'a FinishedTrial, tests: Vec<&'a TestRecord>) -> Self {
        Self::Tell {
            id: trial.id,
            iteration: trial.iteration.0,
            configuration: &trial.configuration,
            outcome: trial.outcome.kind(),
            coverage: trial.coverage,
            own_coverage: trial.own_coverage(),
            branches: trial.branches.as_ref(),
            seconds: trial.seconds,
            baseline: trial.baseline,
            ending: &trial.outcome,
            seed_test: trial.seed.map(|it| it.test),
            added_to_seed: trial.seed.map(|it| it.added),
            inherited: &trial.inherited,
            trial_time: trial.time,
            exploring: trial.exploring,
            finished_after: trial.finished_after,
            times: trial.times,
            solver: trial.solver,
            tests: tests.into_iter().map(ToldTest::of).collect(),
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
            when: &parameter.when,
            element_of: parameter.element_of.as_deref(),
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
    exploring: Option<Span>,
    seed_test: Option<TestId>,
}

/// Why an answer cannot run.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error(transparent)]
    Unreadable(#[from] ValueError),
    #[error(transparent)]
    OutsideSpace(#[from] Violation),
    #[error("test {0} is none that this tuner was told of, or it has been dropped")]
    UnknownSeed(TestId),
    #[error(
        "the space has no value of {SEED_FILE} that lets a tuner choose the test; add a rank or `random`"
    )]
    NoSeeds,
}

impl TunerAnswer {
    /// The trial that it asks for, with the parameters that it does not name as in the baseline.
    pub fn into_proposal(
        self,
        space: &Space,
        has_test: impl Fn(TestId) -> bool,
    ) -> Result<Proposal, Rejection> {
        let mut configuration = space.defaults();
        for (name, value) in self.configuration.iter() {
            let value = space
                .parameter(name)
                .map_or_else(|| Ok(value.clone()), |parameter| parameter.normalise(value));
            configuration.set(name, value?);
        }
        if let Some(test) = self.seed_test {
            has_test(test)
                .then_some(())
                .ok_or(Rejection::UnknownSeed(test))?;
            make_seeded(&mut configuration, space)?;
        }
        space.check(&configuration)?;
        Ok(Proposal {
            time: self.trial_time.map(|time| time.0),
            exploring: self.exploring.map(|time| time.0),
            seed: self.seed_test,
            configuration,
        })
    }
}

/// Gives `seed-file` a value that can stand for any test, unless it has one.
fn make_seeded(configuration: &mut Configuration, space: &Space) -> Result<(), Rejection> {
    let is_open = |value: &Value| {
        matches!(
            SeedChoice::of(value),
            Some(SeedChoice::Rank(_) | SeedChoice::Random)
        )
    };
    if !is_open(
        space
            .fixed
            .get(SEED_FILE)
            .unwrap_or(configuration.get(SEED_FILE)),
    ) {
        let parameter = space.parameter(SEED_FILE).ok_or(Rejection::NoSeeds)?;
        let mut values = ["random".into()]
            .into_iter()
            .chain((1..=MOST_RANK).map(|it| Value::number(it.into())));
        let value = values.find(|it| parameter.admits(it));
        configuration.set(SEED_FILE, value.ok_or(Rejection::NoSeeds)?);
    }
    Ok(())
}
