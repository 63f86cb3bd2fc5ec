//! Refinements that the trials so far argue for, each with its evidence and its price.

mod autopilot;
mod failing;
mod observed;
mod price;
#[cfg(test)]
mod tests;
mod tuning;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Snapshot;
use super::effects::{Effects, FEWEST_TRIALS_TO_COMPARE};
use super::failures::{FailureRate, Failures};
use super::symptoms::{Symptom, SymptomPattern, symptoms};
use crate::model::{TrialAccount, TrialId};
use crate::space::{Combination, Condition, Edit, Space, Value};
pub use autopilot::autopilot;
use price::Pricer;
pub use price::{
    DraftPart, DraftPreview, Drafted, OwnedBranches, Price, PriceStep, preview, price_of_set,
};

/// One refinement, ready to stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Suggestion {
    pub action: SuggestedAction,
    /// For `forbid`, that of the first condition. `evidence` and `edits` hold both.
    pub parameter: String,
    /// What to remove, forbid, adopt or hold, or the range to keep. A range is the text `min..max`.
    pub value: Value,
    /// What to stage, in this order. A new default comes first where the old one must go.
    pub edits: Vec<Edit>,
    pub evidence: SuggestionEvidence,
    /// The evidence in a plain sentence.
    pub reason: String,
    /// What it adds to the price of the draft.
    pub price: Price,
}

/// A verb of `kleetune refine`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SuggestedAction {
    Remove,
    Range,
    Forbid,
    Default,
    Exclude,
    Fix,
}

/// The numbers behind a suggestion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SuggestionEvidence {
    /// Trials that meet the combination fail more often than the others.
    Fails {
        combination: Combination,
        matching: FailureRate,
        others: FailureRate,
        adjusted_p: f64,
    },
    /// KLEE's own account shows a symptom in the trials that the edits rule out.
    Observed {
        symptom: Symptom,
        /// How many of these `trials` show it.
        showing: u32,
        trials: u32,
        others_showing: u32,
        other_trials: u32,
        /// The latest that shows it.
        example_trial: TrialId,
    },
    /// The value's effect is greater than the default's by `gain`.
    BeatsDefault {
        default: Value,
        gain: f64,
        trials: u32,
        default_trials: u32,
        adjusted_p: f64,
    },
    /// The parameter's mean |SHAP| is a sliver of the objective's standard deviation.
    NoEffect {
        importance: f64,
        deviation: f64,
        trials: u32,
    },
}

/// What the snapshot's effects and failures, and KLEE's accounts of its trials, suggest beyond the draft.
///
/// Cures for failures come first, then those for symptoms, then defaults, then exclusions. The
/// space accepts the edits of any one suggestion, and those of all of them in this order.
pub fn suggestions(
    snapshot: &Snapshot,
    accounts: &[TrialAccount],
    effects: &Effects,
    failures: &Failures,
    drafted: Drafted<'_>,
) -> Vec<Suggestion> {
    let space = drafted.draft;
    let inputs = SuggestionInputs {
        snapshot,
        effects,
        failures,
        symptoms: &symptoms(snapshot, accounts),
        current: drafted.current,
        space,
    };
    let pricer = Pricer::new(snapshot);
    let mut with_all = space.clone();
    let mut suggestions = Vec::new();
    let proposals = [
        inputs.cures(),
        inputs.treatments(),
        inputs.better_defaults(),
        inputs.exclusions(),
    ];
    for proposal in proposals.into_iter().flatten() {
        let edits = &proposal.edits;
        let (Ok(alone), Ok(together)) = (space.refined(edits), with_all.refined(edits)) else {
            continue;
        };
        let price = pricer.price(space, &alone);
        // A parameter can leave each trial's count alone and still decide which branches it reaches.
        // That cannot show in the handful of trials that drew exactly the default from a range.
        let is_dear = proposal.action == SuggestedAction::Exclude
            && price.trials + FEWEST_TRIALS_TO_COMPARE <= snapshot.trials.len() as u32
            && price.branches.is_some_and(OwnedBranches::is_remarkable);
        if !is_dear
            && inputs.failing_in_baseline(&together) <= inputs.failing_in_baseline(&with_all)
        {
            with_all = together;
            suggestions.push(proposal.priced(pricer.added(drafted, &alone)));
        }
    }
    suggestions
}

/// What suggestions are made from.
struct SuggestionInputs<'a> {
    snapshot: &'a Snapshot,
    effects: &'a Effects,
    failures: &'a Failures,
    symptoms: &'a [SymptomPattern],
    /// That of the latest iteration.
    current: &'a Space,
    /// As the draft leaves it.
    space: &'a Space,
}

impl SuggestionInputs<'_> {
    /// How many causes of failures and symptoms the space's baseline trial has.
    fn failing_in_baseline(&self, space: &Space) -> usize {
        let baseline = space.baseline();
        self.blamed().filter(|it| it.matches(&baseline)).count()
    }
}

/// A suggestion before it is checked and priced.
struct UnpricedSuggestion {
    action: SuggestedAction,
    parameter: String,
    value: Value,
    edits: Vec<Edit>,
    evidence: SuggestionEvidence,
    reason: String,
}

impl UnpricedSuggestion {
    fn priced(self, price: Price) -> Suggestion {
        Suggestion {
            action: self.action,
            parameter: self.parameter,
            value: self.value,
            edits: self.edits,
            evidence: self.evidence,
            reason: self.reason,
            price,
        }
    }
}

impl OwnedBranches {
    /// Branches are won in clumps, so one lucky trial can give any group a few more than its due.
    fn is_remarkable(self) -> bool {
        f64::from(self.owned) > 1.5 * self.expected + 10.0
    }
}

/// A condition as a suggestion's `value`.
fn value_of(condition: &Condition) -> Value {
    match condition {
        Condition::Is(value) => value.clone(),
        Condition::Between { .. } => Value::Text(condition.to_string()),
    }
}
