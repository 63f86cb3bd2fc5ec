//! What a refinement would have cost, had it applied to the trials so far.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::index::sample;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::Snapshot;
use crate::analytics::bins::positions;
use crate::analytics::circumstances::applies;
use crate::analytics::incidence::Incidence;
use crate::space::{Edit, Space, Value};

/// With 199, a group that owns more than all of them has a p of 0.005.
const RANDOM_GROUPS: u64 = 199;
/// A price is beyond chance if no more than this share of random groups would pay as much.
const SIGNIFICANCE: f64 = 0.05;

/// The highest price that the autopilot pays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PriceLimit {
    /// That of the average random group. Half of all harmless edits cost more.
    Average,
    /// Any that chance explains.
    Chance,
}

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
    /// Null unless that price is above the mean of random groups.
    #[serde(default)]
    #[schema(required)]
    pub chance: Option<PriceChance>,
    /// Each narrowed parameter and each new forbidden combination, priced on its own.
    pub parts: Vec<DraftPart>,
    /// What each batch of edits adds to those before it. They add up to `price`.
    #[serde(default)]
    #[schema(required)]
    pub steps: Vec<PriceStep>,
}

/// Whether a price above the mean says anything of the values that are ruled out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PriceChance {
    /// The share of random groups, of as many trials, that own as many branches or more.
    pub share: f64,
    /// The same in a plain sentence.
    pub summary: String,
}

/// What some edits add to a price. It is below zero for those that allow trials again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PriceStep {
    /// As `kleetune refine` takes them.
    pub edits: String,
    pub trials: i64,
    /// Null without branch sets.
    #[schema(required)]
    pub branches: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DraftPart {
    /// A parameter's name, or a combination such as `optimize=true with watchdog=true`.
    pub subject: String,
    pub price: Price,
}

/// Prices the draft that these batches of edits make of the `current` space.
pub fn preview(snapshot: &Snapshot, current: &Space, batches: &[Vec<Edit>]) -> DraftPreview {
    let pricer = Pricer::new(snapshot);
    let (steps, refined) = pricer.steps(current, current, batches);
    let parts = ruled_out(snapshot, current, &refined).map(|(subject, trials)| DraftPart {
        subject,
        price: pricer.price_of_trials(&trials),
    });
    let price = pricer.price(current, &refined);
    DraftPreview {
        chance: pricer.chance_of(&price),
        price,
        parts: parts.filter(|part| part.price.trials > 0).collect(),
        steps,
    }
}

/// What the batches together add to the price of a draft, and what each adds in its turn.
pub fn price_of_set(
    snapshot: &Snapshot,
    Drafted { current, draft }: Drafted<'_>,
    batches: &[Vec<Edit>],
) -> (Price, Vec<PriceStep>) {
    let pricer = Pricer::new(snapshot);
    let (steps, refined) = pricer.steps(current, draft, batches);
    (pricer.added(Drafted { current, draft }, &refined), steps)
}

/// The space of the latest iteration, and what the draft makes of it.
#[derive(Clone, Copy, Debug)]
pub struct Drafted<'a> {
    pub current: &'a Space,
    pub draft: &'a Space,
}

impl<'a> From<&'a Space> for Drafted<'a> {
    /// With an empty draft.
    fn from(current: &'a Space) -> Self {
        Self {
            current,
            draft: current,
        }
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
            applies(after, trial) && before.admits(value) && !after.admits(value)
        });
        Some((after.name.clone(), trials))
    });
    let forbidden = refined
        .forbidden
        .iter()
        .filter(|rule| !current.forbidden.contains(rule))
        .map(|rule| {
            let trials = positions(&snapshot.trials, |trial| {
                refined.meets(&trial.configuration, rule)
            });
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

    /// What the price of the draft rises by if it goes on to `refined`. Trials that it rules out
    /// already cost nothing more, and a branch is lost with the last trial that reached it.
    pub fn added(&self, Drafted { current, draft }: Drafted<'_>, refined: &Space) -> Price {
        let (before, after) = (self.price(current, draft), self.price(current, refined));
        if before.trials == 0 {
            return after;
        }
        let trials = after.trials.saturating_sub(before.trials);
        let sides = before.branches.zip(after.branches);
        let branches = sides.map(|(before, after)| OwnedBranches {
            owned: after.owned.saturating_sub(before.owned),
            expected: (after.expected - before.expected).max(0.0),
        });
        let share = format!(
            "Rules out {trials} of {} trials so far, beyond the draft's {}",
            self.snapshot.trials.len(),
            before.trials
        );
        let summary = match branches {
            _ if trials == 0 => "Rules out no trial so far that the draft does not.".to_owned(),
            None => format!("{share}; what only they reached is unavailable without branch sets."),
            Some(OwnedBranches { owned, expected }) => format!(
                "{share}; that loses {owned} more {}, where as many random trials would lose {expected:.1}.",
                branch_noun(owned)
            ),
        };
        Price {
            trials,
            failed: after.failed.saturating_sub(before.failed),
            branches,
            summary,
        }
    }

    /// What each batch adds to the price, from the space `start` on, and the space that they come to.
    fn steps(
        &self,
        current: &Space,
        start: &Space,
        batches: &[Vec<Edit>],
    ) -> (Vec<PriceStep>, Space) {
        let (mut space, mut before) = (start.clone(), self.price(current, start));
        let step = |edits: &Vec<Edit>| {
            // The draft and the suggestions hold only edits that apply in this order.
            for edit in edits {
                space.refine_unchecked(edit).ok();
            }
            let after = self.price(current, &space);
            let sides = before.branches.zip(after.branches);
            let step = PriceStep {
                edits: edits.iter().join("; "),
                trials: i64::from(after.trials) - i64::from(before.trials),
                branches: sides.map(|(was, is)| i64::from(is.owned) - i64::from(was.owned)),
            };
            before = after;
            step
        };
        (batches.iter().map(step).collect(), space)
    }

    /// Whether the price of going on to `refined` is known to be within the limit.
    pub fn is_affordable(&self, current: &Space, refined: &Space, limit: PriceLimit) -> bool {
        let price = self.price(current, refined);
        (price.trials == 0 || price.branches.is_some())
            && self.is_within(&price, limit)
            && self.spares_every_owner(current, refined, limit)
    }

    fn is_within(&self, price: &Price, limit: PriceLimit) -> bool {
        price
            .branches
            .is_none_or(|OwnedBranches { owned, expected }| match limit {
                PriceLimit::Average => f64::from(owned) <= expected,
                PriceLimit::Chance => self
                    .chance_of(price)
                    .is_none_or(|it| it.share > SIGNIFICANCE),
            })
    }

    fn chance_of(&self, price: &Price) -> Option<PriceChance> {
        let branches = price
            .branches
            .filter(|it| f64::from(it.owned) > it.expected)?;
        let share = self.chance_of_owning(price.trials as usize, branches.owned);
        let summary = match share > SIGNIFICANCE {
            true => format!(
                "Chance explains that: {:.0}% of random groups own as many.",
                100.0 * share
            ),
            false => {
                "That is more than chance explains: these values reach code that others do not."
                    .to_owned()
            }
        };
        Some(PriceChance { share, summary })
    }

    /// How often a random group of that size owns as many branches or more. Branches are won in
    /// clumps, so groups differ far more than their mean suggests.
    fn chance_of_owning(&self, size: usize, owned: u32) -> f64 {
        let trials = self.snapshot.trials.len();
        let owns_as_many = |draw: &u64| {
            let mut rng = Pcg64::seed_from_u64(self.snapshot.seed.rotate_left(32) ^ draw);
            let mut group = FixedBitSet::with_capacity(trials);
            group.extend(sample(&mut rng, trials, size));
            self.owned_by(&group) >= Some(owned)
        };
        let equals = (0..RANDOM_GROUPS)
            .into_par_iter()
            .filter(owns_as_many)
            .count();
        (equals + 1) as f64 / (RANDOM_GROUPS + 1) as f64
    }

    fn owned_by(&self, group: &FixedBitSet) -> Option<u32> {
        let incidence = self.incidence.as_ref()?;
        let mut reached_by_others = incidence.columns.empty_row();
        for other in group.zeroes() {
            reached_by_others.union_with(&incidence.rows[other]);
        }
        Some(reached_by_others.count_zeroes(..) as u32)
    }

    /// Whether each of the listed values that `refined` drops is within the limit by itself. A price
    /// in all can hide one that is not among several that own nothing.
    fn spares_every_owner(&self, current: &Space, refined: &Space, limit: PriceLimit) -> bool {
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
            values.map(move |value| (before, value))
        });
        dropped.all(|(parameter, value)| {
            let users = positions(&self.snapshot.trials, |trial| {
                applies(parameter, trial) && trial.configuration.get(&parameter.name).uses(&value)
            });
            self.is_within(&self.price_of_trials(&users), limit)
        })
    }

    fn price_of_trials(&self, group: &FixedBitSet) -> Price {
        let trials = group.count_ones(..);
        let failed = group
            .ones()
            .filter(|trial| self.snapshot.trials[*trial].failed());
        let branches = self.owned_by(group).map(|owned| OwnedBranches {
            owned,
            expected: self.owned_by_random_group(trials),
        });
        let share = format!("Rules out {trials} of {} trials so far", group.len());
        let summary = match branches {
            _ if trials == 0 => "Rules out none of the trials so far.".to_owned(),
            None => format!("{share}; what only they reached is unavailable without branch sets."),
            Some(OwnedBranches { owned, expected }) => format!(
                "{share}; only they reached {owned} {}, where a random group of that size would own {expected:.1}.",
                branch_noun(owned)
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

fn branch_noun(count: u32) -> &'static str {
    if count == 1 { "branch" } else { "branches" }
}
