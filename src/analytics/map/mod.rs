//! A 2-D map on which trials that covered like branches lie close.
//!
//! Drawing has two steps. [`MapLayout::fit`] arranges a sample of trials, the anchors, and is the only
//! step whose cost is quadratic, in a bounded number. [`MapLayout::draw`] places every other trial by
//! its distances to the anchors alone, so under one layout no trial ever moves.

mod neighbours;
mod placement;
mod point;
mod principal;
mod style;
#[cfg(test)]
mod tests;
mod tsne;
mod umap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use super::distance::Distance;
use super::distance::{Ruler, distinct_sample};
use super::{NoBranchSets, Snapshot};
use crate::coverage::BranchSet;
use crate::model::{FinishedTrial, TrialId};
use placement::Placer;
use point::Point;
pub use style::{MapStyle, Method};

const MOST_ANCHORS: usize = 2500;
/// Fewer anchors have no neighbourhoods to speak of, and are laid out by PCA whatever the method.
const FEWEST_ANCHORS: usize = 10;
/// A layout of fewer trials says little about those to come.
const FEWEST_SETTLED_TRIALS: u32 = 50;

/// Where the anchors lie. Saved, it gives the same map after a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapLayout {
    style: MapStyle,
    fitted_trials: u32,
    anchors: Vec<(TrialId, Point)>,
}

/// Columns with one entry for each trial that has a branch set, in the order of their ids.
///
/// The axes share a scale and have no meaning. The layout spans 0 to 1, later trials may lie
/// outside, and failed trials are all at (-0.1, -0.1). Trials that covered the same coincide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TrialMap {
    pub style: MapStyle,
    /// How many trials there were when the layout was fitted. While it stays, no trial moves.
    pub fitted_trials: u32,
    /// Whether the trials have more than doubled since, so that a new fit would show more.
    pub outgrown: bool,
    pub id: Vec<TrialId>,
    pub x: Vec<f32>,
    pub y: Vec<f32>,
}

impl MapLayout {
    pub fn fit(snapshot: &Snapshot, style: MapStyle) -> Result<Self, NoBranchSets> {
        let trials = mappable(snapshot)?;
        let (ids, sets) = distinct_sample(
            trials.iter().map(|(trial, _)| *trial),
            MOST_ANCHORS,
            snapshot.seed,
        );
        let table = Ruler::table(&sets, style.distance);
        let points = match style.method {
            Method::Umap if ids.len() >= FEWEST_ANCHORS => {
                umap::embed(&table, style.distance, snapshot.seed)
            }
            Method::Tsne if ids.len() >= FEWEST_ANCHORS => {
                tsne::embed(&table, style.distance, snapshot.seed)
            }
            _ => principal::embed(&table, snapshot.seed),
        };
        Ok(Self {
            style,
            fitted_trials: trials.len() as u32,
            anchors: ids.into_iter().zip(points).collect(),
        })
    }

    pub fn style(&self) -> MapStyle {
        self.style
    }

    pub fn fitted_trials(&self) -> u32 {
        self.fitted_trials
    }

    /// Whether the layout is too small to keep when trials are added.
    pub fn is_provisional(&self) -> bool {
        self.fitted_trials < FEWEST_SETTLED_TRIALS || self.anchors.len() < FEWEST_ANCHORS
    }

    /// Places the trials of the campaign that the layout was fitted on.
    ///
    /// An `earlier` map of this layout saves placing its trials again, and changes nothing.
    pub fn draw(
        &self,
        snapshot: &Snapshot,
        earlier: Option<&TrialMap>,
    ) -> Result<TrialMap, NoBranchSets> {
        let trials = mappable(snapshot)?;
        let earlier = earlier
            .filter(|map| (map.style, map.fitted_trials) == (self.style, self.fitted_trials));
        let anchors = self.anchors.iter().filter_map(|&(id, point)| {
            let found = trials.binary_search_by_key(&id, |(trial, _)| trial.id);
            Some((id, trials[found.ok()?].1, point))
        });
        let placer = Placer::new(self.style, anchors);
        let (x, y) = trials
            .par_iter()
            .map(|(trial, set)| {
                earlier
                    .and_then(|map| map.position(trial.id))
                    .unwrap_or_else(|| placer.place(trial.id, set))
                    .into()
            })
            .unzip::<f32, f32, _, _>();
        Ok(TrialMap {
            style: self.style,
            fitted_trials: self.fitted_trials,
            outgrown: trials.len() > 2 * self.fitted_trials as usize,
            id: trials.iter().map(|(trial, _)| trial.id).collect(),
            x,
            y,
        })
    }
}

impl TrialMap {
    /// The same map with only these trials, which are in the order of their ids.
    pub fn only(&self, trials: impl Iterator<Item = TrialId>) -> Self {
        let placed = trials.filter_map(|id| self.position(id).map(|[x, y]| (id, x, y)));
        let (id, x, y) = placed.collect();
        Self { id, x, y, ..*self }
    }

    fn position(&self, trial: TrialId) -> Option<Point> {
        let row = self.id.binary_search(&trial).ok()?;
        Some([self.x[row], self.y[row]])
    }
}

/// The trials with branch sets: an import that lacks them may have been continued.
fn mappable(snapshot: &Snapshot) -> Result<Vec<(&FinishedTrial, &BranchSet)>, NoBranchSets> {
    let trials: Vec<_> = snapshot
        .trials
        .iter()
        .filter_map(|trial| Some((&**trial, trial.branches.as_ref()?)))
        .collect();
    if trials.is_empty() && !snapshot.trials.is_empty() {
        return Err(NoBranchSets);
    }
    Ok(trials)
}
