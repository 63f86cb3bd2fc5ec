//! What a refinement would have cost, had it applied to the trials so far.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::Snapshot;
use crate::analytics::bins::positions;
use crate::analytics::incidence::Incidence;
use crate::space::{Space, Value};

/// The past trials that a refinement rules out, and what only they reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Price {
    pub trials: u32,
    /// How many of them failed.
    pub failed: u32,
    /// Null without branch sets.
    #[schema(required)]
    pub branches: Option<OwnedBranches>,
    /// The price in a plain sentence.
    pub summary: String,
}

/// The branches that a group of trials reached and no other trial did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OwnedBranches {
    pub owned: u32,
    /// What a random group of as many trials owns, on average.
    pub expected: f64,
}

/// The price of a draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DraftPreview {
    /// Of all its edits together.
    pub price: Price,
    /// Each narrowed parameter and each new forbidden combination, priced on its own.
    pub parts: Vec<DraftPart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DraftPart {
    /// A parameter's name, or a combination such as `optimize=true with watchdog=true`.
    pub subject: String,
    pub price: Price,
}

/// Prices the step from the `current` space to the `refined` one.
pub fn preview(snapshot: &Snapshot, current: &Space, refined: &Space) -> DraftPreview {
    let pricer = Pricer::new(snapshot);
    let parts = ruled_out(snapshot, current, refined).map(|(subject, trials)| DraftPart {
        subject,
        price: pricer.price_of_trials(&trials),
    });
    DraftPreview {
        price: pricer.price(current, refined),
        parts: parts.filter(|part| part.price.trials > 0).collect(),
    }
}

/// For each difference between the spaces, the trials that only the refined one refuses.
fn ruled_out<'a>(
    snapshot: &'a Snapshot,
    current: &'a Space,
    refined: &'a Space,
) -> impl Iterator<Item = (String, FixedBitSet)> {
    let narrowed = refined.parameters.iter().filter_map(|after| {
        let before = current
            .parameter(&after.name)
            .filter(|before| *before != after)?;
        let trials = positions(&snapshot.trials, |trial| {
            let value = trial.configuration.get(&after.name);
            before.admits(value) && !after.admits(value)
        });
        Some((after.name.clone(), trials))
    });
    let forbidden = refined
        .forbidden
        .iter()
        .filter(|rule| !current.forbidden.contains(rule))
        .map(|rule| {
            let trials = positions(&snapshot.trials, |trial| rule.matches(&trial.configuration));
            (rule.to_string(), trials)
        });
    narrowed.chain(forbidden)
}

pub(super) struct Pricer<'a> {
    snapshot: &'a Snapshot,
    incidence: Option<Incidence>,
    /// At position `n`, the number of branches that exactly `n` trials reached.
    branches_by_hits: Vec<u32>,
}

impl<'a> Pricer<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let incidence = snapshot.branch_sets().ok().map(|sets| Incidence::of(&sets));
        let mut branches_by_hits = vec![0; snapshot.trials.len() + 1];
        for hits in incidence.iter().flat_map(Incidence::hits) {
            branches_by_hits[hits as usize] += 1;
        }
        Self {
            snapshot,
            incidence,
            branches_by_hits,
        }
    }

    pub fn price(&self, current: &Space, refined: &Space) -> Price {
        let mut trials = FixedBitSet::with_capacity(self.snapshot.trials.len());
        for (_, part) in ruled_out(self.snapshot, current, refined) {
            trials.union_with(&part);
        }
        self.price_of_trials(&trials)
    }

    /// Whether none of the listed values that `refined` drops owns more than chance would give it.
    /// A price in all can hide one that does among several that own nothing.
    pub fn spares_every_owner(&self, current: &Space, refined: &Space) -> bool {
        let changed = current
            .parameters
            .iter()
            .filter_map(|before| Some((before, refined.parameter(&before.name)?)))
            .filter(|(before, after)| before != after);
        let mut dropped = changed.flat_map(|(before, after)| {
            let is_kept = |value: &Value| match after.excluded {
                Some(_) => after.baseline().uses(value),
                None => after.offers_item(value),
            };
            let values = before
                .examples()
                .into_iter()
                .filter(move |value| !is_kept(value));
            values.map(|value| (&before.name, value))
        });
        dropped.all(|(name, value)| {
            let users = positions(&self.snapshot.trials, |trial| {
                trial.configuration.get(name).uses(&value)
            });
            let owned = self.price_of_trials(&users).branches;
            owned.is_none_or(|OwnedBranches { owned, expected }| f64::from(owned) <= expected)
        })
    }

    fn price_of_trials(&self, group: &FixedBitSet) -> Price {
        let trials = group.count_ones(..);
        let failed = group
            .ones()
            .filter(|trial| self.snapshot.trials[*trial].failed());
        let branches = self.incidence.as_ref().map(|incidence| {
            let mut reached_by_others = incidence.columns.empty_row();
            for other in group.zeroes() {
                reached_by_others.union_with(&incidence.rows[other]);
            }
            OwnedBranches {
                owned: reached_by_others.count_zeroes(..) as u32,
                expected: self.owned_by_random_group(trials),
            }
        });
        let share = format!("Rules out {trials} of {} trials so far", group.len());
        let summary = match branches {
            _ if trials == 0 => "Rules out none of the trials so far.".to_owned(),
            None => format!("{share}; what only they reached is unavailable without branch sets."),
            Some(OwnedBranches { owned, expected }) => format!(
                "{share}; only they reached {owned} {}, where a random group of that size would own {expected:.1}.",
                if owned == 1 { "branch" } else { "branches" }
            ),
        };
        Price {
            trials: trials as u32,
            failed: failed.count() as u32,
            branches,
            summary,
        }
    }

    /// A group owns a branch if each of the branch's trials is drawn into it, without replacement.
    fn owned_by_random_group(&self, size: usize) -> f64 {
        let trials = self.snapshot.trials.len();
        let chances = (0..size).scan(1.0, |chance, drawn| {
            *chance *= (size - drawn) as f64 / (trials - drawn) as f64;
            Some(*chance)
        });
        let owned = chances.zip(&self.branches_by_hits[1..]);
        owned
            .map(|(chance, branches)| chance * f64::from(*branches))
            .sum1()
            .unwrap_or(0.0)
    }
}
