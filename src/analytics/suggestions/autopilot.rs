//! The suggestions that are safe to apply with nobody watching.

use super::price::{PriceLimit, Pricer};
use super::{SuggestedAction, Suggestion, suggestions};
use crate::analytics::Snapshot;
use crate::analytics::effects::{Objective, effects};
use crate::analytics::failures::failures;
use crate::model::TrialAccount;
use crate::space::{Edit, Space};

/// What to apply to `space`, in this order. `users` are all the edits that the user has made.
pub fn autopilot(
    snapshot: &Snapshot,
    accounts: &[TrialAccount],
    space: &Space,
    users: &[Edit],
) -> Vec<Suggestion> {
    let Ok(effects) = effects(snapshot, Objective::Coverage) else {
        return Vec::new();
    };
    // Narrowing further is in the spirit of a removal. Any other edit says what the user wants kept.
    let reserved: Vec<&str> = users
        .iter()
        .filter(|edit| !matches!(edit, Edit::Remove { .. } | Edit::Forbid { .. }))
        .flat_map(options_of)
        .map(|name| name.trim_start_matches('-'))
        .collect();
    let pricer = Pricer::new(snapshot);
    let mut refined = space.clone();
    let mut chosen = suggestions(
        snapshot,
        accounts,
        &effects,
        &failures(snapshot),
        space.into(),
    );
    chosen.retain(|Suggestion { action, edits, .. }| {
        let mut touched = edits.iter().flat_map(options_of);
        let Ok(next) = refined.refined(edits) else {
            return false;
        };
        // An exclusion gains little, and can wait for a lower price. A cure saves trials now.
        let limit = match action {
            SuggestedAction::Exclude => PriceLimit::Average,
            _ => PriceLimit::Chance,
        };
        let is_safe = !touched.any(|name| reserved.contains(&name))
            && pricer.is_affordable(&refined, &next, limit);
        if is_safe {
            refined = next;
        }
        is_safe
    });
    chosen
}

fn options_of(edit: &Edit) -> Vec<&str> {
    match edit {
        Edit::Fix { option, .. } => vec![option],
        _ => edit.parameters(),
    }
}
