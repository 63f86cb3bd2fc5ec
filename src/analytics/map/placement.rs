//! The position of one trial among fixed anchors.

use std::collections::HashMap;

use itertools::Itertools;

use super::neighbours::{self, Neighbour};
use super::point::{FAILED_CORNER, Point, squared_gap};
use super::principal::Projection;
use super::{MapStyle, Method};
use crate::analytics::distance::Ruler;
use crate::coverage::BranchSet;
use crate::model::TrialId;

const NEIGHBOURS: usize = 8;

pub struct Placer {
    style: MapStyle,
    anchor_of: HashMap<TrialId, usize>,
    points: Vec<Point>,
    ruler: Ruler,
    projection: Option<Projection>,
    frame: BoundingSquare,
}

impl Placer {
    pub fn new<'a>(
        style: MapStyle,
        anchors: impl Iterator<Item = (TrialId, &'a BranchSet, Point)>,
    ) -> Self {
        let (ids, sets, points): (Vec<_>, Vec<_>, Vec<_>) = anchors.multiunzip();
        let ruler = Ruler::new(&sets, style.distance);
        let projection = sets
            .first()
            .filter(|_| style.method == Method::Pca)
            .map(|first| Projection::new(&points, &ruler.measure(first)));
        Self {
            style,
            anchor_of: ids.into_iter().zip(0..).collect(),
            frame: BoundingSquare::around(&points),
            points,
            ruler,
            projection,
        }
    }

    pub fn place(&self, trial: TrialId, set: &BranchSet) -> Point {
        if set.is_empty() {
            return FAILED_CORNER;
        }
        self.frame.fit(match self.anchor_of.get(&trial) {
            Some(&anchor) => self.points[anchor],
            None => self.locate(set),
        })
    }

    fn locate(&self, set: &BranchSet) -> Point {
        let dissimilarities = self.ruler.measure(set);
        let near = neighbours::nearest(&dissimilarities, NEIGHBOURS, self.style.distance);
        match (near.first(), &self.projection) {
            (None, _) => self.frame.centre,
            (Some(twin), _) if twin.distance == 0.0 => self.points[twin.index],
            (Some(_), Some(projection)) => projection.project(&dissimilarities),
            (Some(_), None) => self.settle_among(&near),
        }
    }

    /// Starts at the nearest anchor and drifts towards the others that lie close to it on the map.
    /// Their plain mean would strand a trial between two islands.
    fn settle_among(&self, near: &[Neighbour]) -> Point {
        const ROUNDS: usize = 4;
        let reach = (0.03 * self.frame.side).powi(2);
        (0..ROUNDS).fold(self.points[near[0].index], |point, _| {
            let (mut sum, mut total) = ([0.0; 2], 0.0);
            for neighbour in near {
                let other = self.points[neighbour.index];
                let likeness = (near[0].distance / neighbour.distance).powi(4);
                let weight = likeness / (1.0 + squared_gap(point, other) / reach);
                sum = [0, 1].map(|axis| sum[axis] + weight * other[axis]);
                total += weight;
            }
            sum.map(|sum| sum / total)
        })
    }
}

/// The smallest square around the anchors.
struct BoundingSquare {
    centre: Point,
    side: f32,
}

impl BoundingSquare {
    fn around(points: &[Point]) -> Self {
        let ends = [0, 1].map(|axis| {
            let values = points.iter().map(|point| point[axis]);
            values.minmax().into_option().unwrap_or_default()
        });
        let [width, height] = ends.map(|(low, high)| high - low);
        let side = width.max(height);
        Self {
            centre: ends.map(|(low, high)| f32::midpoint(low, high)),
            side: if side > 0.0 { side } else { 1.0 },
        }
    }

    /// Scales to the unit square, and drops digits that no screen shows, to keep the JSON short.
    fn fit(&self, point: Point) -> Point {
        const STEPS: f32 = 1e5;
        [0, 1].map(|axis| {
            let unit = 0.5 + (point[axis] - self.centre[axis]) / self.side;
            (unit * STEPS).round() / STEPS
        })
    }
}
