//! A group is a rule, not a list, so that it takes in the trials that finish later.

use std::cmp::Reverse;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Population;
use super::members::Members;
use crate::analytics::NoBranchSets;
use crate::analytics::circumstances::is_inactive;
use crate::coverage::{BranchId, BranchSet};
use crate::model::{FinishedTrial, IterationNumber, TrialId};
use crate::space::{Condition, did_you_mean};

pub const MOST_CLUSTERS: usize = 20;

/// Which trials belong to a group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum GroupRule {
    All,
    /// This share of the trials, rounded up, that covered most. Earlier trials win ties.
    Top {
        percent: u32,
    },
    /// This share of the trials, rounded up, that covered least, failed ones included.
    Bottom {
        percent: u32,
    },
    /// The trials that covered nothing.
    Failed,
    /// Trials chosen by hand.
    Trials {
        trials: Vec<TrialId>,
    },
    /// The trials whose coverage lies in a range, both ends included.
    Coverage {
        min: u32,
        max: u32,
    },
    Iteration {
        number: IterationNumber,
    },
    Parameter {
        parameter: String,
        condition: Condition,
    },
    /// The trials that covered a branch.
    Branch {
        branch: BranchId,
    },
    /// The trials that are more like `exemplar` than like any other of `exemplars`.
    Cluster {
        exemplar: TrialId,
        exemplars: Vec<TrialId>,
    },
    /// The trials that any of the rules chooses, as after a merge.
    #[schema(no_recursion)]
    AnyOf {
        rules: Vec<GroupRule>,
    },
}

/// Why a rule makes no sense for a campaign.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RuleError {
    #[error("a share of {0}% is not from 1 to 100")]
    Percent(u32),
    #[error("the range {min}..{max} is empty; put its lower end first")]
    EmptyRange { min: f64, max: f64 },
    #[error("the campaign has no finished trial {0}")]
    UnknownTrial(TrialId),
    #[error("the target has no branch {}", .0.0)]
    UnknownBranch(BranchId),
    #[error("the space has no parameter {name}{hint}")]
    UnknownParameter { name: String, hint: String },
    #[error("{0}")]
    Value(crate::space::ValueError),
    #[error("a cluster takes up to {MOST_CLUSTERS} exemplars, its own among them")]
    Exemplars,
    #[error(transparent)]
    NoBranchSets(#[from] NoBranchSets),
}

impl GroupRule {
    /// Follows the trials to another branch table. No trial has covered a branch that it lacks.
    pub fn renumber_branches(&mut self, translate: &impl Fn(&BranchSet) -> BranchSet) {
        match self {
            Self::Branch { branch } => {
                *self = match translate(&[*branch].into_iter().collect()).iter().next() {
                    Some(branch) => Self::Branch { branch },
                    None => Self::Trials { trials: Vec::new() },
                };
            }
            Self::AnyOf { rules } => {
                for rule in rules {
                    rule.renumber_branches(translate);
                }
            }
            _ => {}
        }
    }

    /// The rule that chooses what any of these does.
    pub fn any_of(rules: impl IntoIterator<Item = Self>) -> Self {
        let rules = rules.into_iter().flat_map(|rule| match rule {
            Self::AnyOf { rules } => rules,
            single => vec![single],
        });
        Self::AnyOf {
            rules: rules.collect(),
        }
    }
}

impl Population {
    /// The trials within `scope` that a rule chooses.
    pub fn select(&self, rule: &GroupRule, scope: &Members) -> Members {
        let those = |is_chosen: &dyn Fn(&FinishedTrial) -> bool| {
            self.members_at(scope.positions().filter(|&at| is_chosen(self.trial(at))))
        };
        let share = |percent: &u32| (scope.count() as usize * *percent as usize).div_ceil(100);
        let by_coverage = || scope.positions().map(|at| (self.trial(at).coverage, at));
        match rule {
            GroupRule::All => scope.clone(),
            GroupRule::Top { percent } => {
                let best = by_coverage()
                    .k_smallest_relaxed_by_key(share(percent), |&(n, at)| (Reverse(n), at));
                self.members_at(best.map(|(_, at)| at))
            }
            GroupRule::Bottom { percent } => {
                let worst = by_coverage().k_smallest_relaxed(share(percent));
                self.members_at(worst.map(|(_, at)| at))
            }
            GroupRule::Failed => those(&FinishedTrial::failed),
            GroupRule::Trials { trials } => self
                .members_at(trials.iter().filter_map(|id| self.position(*id)))
                .intersection(scope),
            GroupRule::Coverage { min, max } => {
                those(&|trial| (*min..=*max).contains(&trial.coverage))
            }
            GroupRule::Iteration { number } => those(&|trial| trial.iteration == *number),
            GroupRule::Parameter {
                parameter,
                condition,
            } => {
                let known = self.snapshot().space.parameter(parameter);
                those(&|trial| {
                    condition.matches(trial.configuration.get(parameter))
                        && known.is_none_or(|it| !is_inactive(it, trial))
                })
            }
            GroupRule::Branch { branch } => self.covering([*branch]).intersection(scope),
            GroupRule::Cluster {
                exemplar,
                exemplars,
            } => self.nearest_to(*exemplar, exemplars, scope),
            GroupRule::AnyOf { rules } => rules.iter().fold(self.members_at([]), |so_far, rule| {
                so_far.union(&self.select(rule, scope))
            }),
        }
    }

    /// Checks a rule as a person gave it, and brings its values into the form that trials hold.
    pub fn normalise(&self, mut rule: GroupRule) -> Result<GroupRule, RuleError> {
        match &mut rule {
            GroupRule::All | GroupRule::Failed | GroupRule::Iteration { .. } => {}
            GroupRule::Top { percent } | GroupRule::Bottom { percent } => {
                if !(1..=100).contains(percent) {
                    return Err(RuleError::Percent(*percent));
                }
            }
            GroupRule::Trials { trials } => {
                trials.sort_unstable();
                trials.dedup();
                self.check_trials(trials)?;
            }
            GroupRule::Coverage { min, max } => check_range((*min).into(), (*max).into())?,
            GroupRule::Parameter {
                parameter,
                condition,
            } => self.normalise_condition(parameter, condition)?,
            GroupRule::Branch { branch } => self.check_branch(*branch)?,
            GroupRule::Cluster {
                exemplar,
                exemplars,
            } => {
                if exemplars.len() > MOST_CLUSTERS || !exemplars.contains(exemplar) {
                    return Err(RuleError::Exemplars);
                }
                self.require_sets(&self.check_trials(exemplars)?)?;
            }
            GroupRule::AnyOf { rules } => {
                let rules: Vec<_> = rules.drain(..).map(|r| self.normalise(r)).try_collect()?;
                return Ok(GroupRule::any_of(rules));
            }
        }
        Ok(rule)
    }

    fn check_trials(&self, trials: &[TrialId]) -> Result<Members, RuleError> {
        trials
            .iter()
            .map(|&id| self.position(id).ok_or(RuleError::UnknownTrial(id)))
            .process_results(|positions| self.members_at(positions))
    }

    fn check_branch(&self, branch: BranchId) -> Result<(), RuleError> {
        if self.incidence.columns.position(branch).is_some() {
            return Ok(());
        }
        self.require_sets(&self.scope(None))?;
        let known = self.snapshot().branches.get(branch);
        known.map(drop).ok_or(RuleError::UnknownBranch(branch))
    }

    fn normalise_condition(&self, name: &str, condition: &mut Condition) -> Result<(), RuleError> {
        let space = &self.snapshot().space;
        let parameter = space.parameter(name).ok_or_else(|| {
            let known = space.parameters.iter().map(|known| known.name.as_str());
            RuleError::UnknownParameter {
                name: name.to_owned(),
                hint: did_you_mean(name, known),
            }
        })?;
        match condition {
            Condition::Between { min, max } => check_range(*min, *max),
            Condition::Is(value) => {
                // One item of a repeated parameter matches every list that has it.
                let whole = parameter.normalise(value).map_err(RuleError::Value)?;
                *value = match whole.items() {
                    [item] => item.clone(),
                    _ => whole,
                };
                Ok(())
            }
        }
    }
}

fn check_range(min: f64, max: f64) -> Result<(), RuleError> {
    if min <= max {
        Ok(())
    } else {
        Err(RuleError::EmptyRange { min, max })
    }
}

impl fmt::Display for GroupRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("every trial"),
            Self::Top { percent } => write!(f, "the {percent}% that covered most"),
            Self::Bottom { percent } => write!(f, "the {percent}% that covered least"),
            Self::Failed => f.write_str("covered nothing"),
            Self::Trials { trials } => write!(f, "{} chosen by hand", trials.len()),
            Self::Coverage { min, max: u32::MAX } => write!(f, "coverage {min} or more"),
            Self::Coverage { min, max } => write!(f, "coverage {min}..{max}"),
            Self::Iteration { number } => write!(f, "iteration {number}"),
            Self::Parameter {
                parameter,
                condition,
            } => write!(f, "{parameter}={condition}"),
            Self::Branch { branch } => write!(f, "covered branch {}", branch.0),
            Self::Cluster { exemplar, .. } => write!(f, "most like trial {exemplar}"),
            Self::AnyOf { rules } => rules.iter().format(", or ").fmt(f),
        }
    }
}
