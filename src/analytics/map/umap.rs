//! UMAP (McInnes, Healy and Melville, 2018), seeded, on exact neighbours.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::neighbours::{self, Neighbour};
use super::point::{Point, squared_gap};
use super::{Distance, principal};

/// The usual 15, which counts the point itself.
const NEIGHBOURS: usize = 14;
const EPOCHS: u32 = 400;
const NEGATIVE_SAMPLES: usize = 5;
/// Points at distance d are alike by 1 / (1 + A d²ᵇ). For a minimum distance of 0.2 the fitted b
/// is 1.00, which spares every step a power.
const A: f32 = 1.262;
const LARGEST_FORCE: f32 = 4.0;

struct FuzzyEdge {
    from: usize,
    to: usize,
    /// From 0 to 1: the share of epochs in which the edge pulls.
    weight: f32,
}

pub fn embed(table: &[Vec<f32>], distance: Distance, seed: u64) -> Vec<Point> {
    let edges = fuzzy_graph(&neighbours::graph(table, NEIGHBOURS, distance));
    let mut points = principal::start(table, seed, 3.0);
    // One thread: threads that share points race, and the same seed would give another map.
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut credits = vec![0.0; edges.len()];
    let mut due = Vec::new();
    for epoch in 0..EPOCHS {
        let rate = 1.0 - epoch as f32 / EPOCHS as f32;
        due.clear();
        for (edge, credit) in edges.iter().zip(&mut credits) {
            *credit += edge.weight;
            if *credit >= 1.0 {
                *credit -= 1.0;
                due.push(edge);
            }
        }
        for edge in &due {
            let strangers = [(); NEGATIVE_SAMPLES].map(|()| rng.random_range(0..points.len()));
            step(&mut points, edge, strangers, rate);
        }
    }
    points
}

/// Pulls the ends of an edge together, and pushes its start away from a few random points.
fn step(points: &mut [Point], edge: &FuzzyEdge, strangers: [usize; NEGATIVE_SAMPLES], rate: f32) {
    let (from, to) = (points[edge.from], points[edge.to]);
    let force = |other: Point, strength: f32| {
        [0, 1].map(|axis| {
            (strength * (from[axis] - other[axis])).clamp(-LARGEST_FORCE, LARGEST_FORCE)
        })
    };
    let pull = force(to, -2.0 * A / (1.0 + A * squared_gap(from, to)));
    let mut total = pull;
    for stranger in strangers {
        let gap = squared_gap(from, points[stranger]);
        let push = force(points[stranger], 2.0 / ((0.001 + gap) * (1.0 + A * gap)));
        total = [total[0] + push[0], total[1] + push[1]];
    }
    points[edge.from] = [0, 1].map(|axis| from[axis] + rate * total[axis]);
    points[edge.to] = [0, 1].map(|axis| to[axis] - rate * pull[axis]);
}

/// Both directions of each pair of which one is the other's neighbour, by fuzzy union.
fn fuzzy_graph(graph: &[Vec<Neighbour>]) -> Vec<FuzzyEdge> {
    let mut weights = BTreeMap::<(usize, usize), f32>::new();
    for (anchor, neighbours) in graph.iter().enumerate() {
        for (neighbour, membership) in neighbours.iter().zip(memberships(neighbours)) {
            for pair in [(anchor, neighbour.index), (neighbour.index, anchor)] {
                let weight = weights.entry(pair).or_default();
                *weight += membership - *weight * membership;
            }
        }
    }
    weights
        .into_iter()
        .map(|((from, to), weight)| FuzzyEdge { from, to, weight })
        .collect()
}

/// One for the nearest neighbour, decaying with distance so that they add up to log₂ k.
fn memberships(neighbours: &[Neighbour]) -> impl Iterator<Item = f32> {
    const BISECTIONS: usize = 24;
    let nearest = neighbours[0].distance;
    let with_width = move |width: f32| {
        neighbours
            .iter()
            .map(move |neighbour| ((nearest - neighbour.distance) / width).exp())
    };
    let target = (neighbours.len() as f32 + 1.0).log2();
    let farthest = neighbours[neighbours.len() - 1].distance.max(f32::EPSILON);
    let (mut narrow, mut wide) = (farthest * 1e-3, farthest * 2.0);
    for _ in 0..BISECTIONS {
        let width = f32::midpoint(narrow, wide);
        if with_width(width).sum::<f32>() > target {
            wide = width;
        } else {
            narrow = width;
        }
    }
    with_width(wide)
}
