//! The suggestions that are safe to apply with nobody watching.

use super::price::Pricer;
use super::{OwnedBranches, Suggestion, suggestions};
use crate::analytics::Snapshot;
use crate::analytics::effects::{Objective, effects};
use crate::analytics::failures::failures;
use crate::space::{Edit, Space};

/// What to apply to `space`, in this order. `users` are all the edits that the user has made.
pub fn autopilot(snapshot: &Snapshot, space: &Space, users: &[Edit]) -> Vec<Suggestion> {
    let Ok(effects) = effects(snapshot, Objective::Coverage) else {
        return Vec::new();
    };
    // Narrowing further is in the spirit of a removal. Any other edit says what the user wants kept.
    let reserved: Vec<&str> = users
        .iter()
        .filter(|edit| !matches!(edit, Edit::Remove { .. } | Edit::Forbid { .. }))
        .flat_map(Edit::parameters)
        .map(|name| name.trim_start_matches('-'))
        .collect();
    let pricer = Pricer::new(snapshot);
    let mut refined = space.clone();
    let mut chosen = suggestions(snapshot, &effects, &failures(snapshot), space.into());
    chosen.retain(|Suggestion { edits, .. }| {
        let mut touched = edits.iter().flat_map(Edit::parameters);
        let Ok(next) = refined.refined(edits) else {
            return false;
        };
        let price = pricer.price(&refined, &next);
        let is_cheap = |OwnedBranches { owned, expected }| f64::from(owned) <= expected;
        let is_safe = !touched.any(|name| reserved.contains(&name))
            && (price.trials == 0 || price.branches.is_some_and(is_cheap))
            && pricer.spares_every_owner(&refined, &next);
        if is_safe {
            refined = next;
        }
        is_safe
    });
    chosen
}
