//! Principal coordinates (classical scaling): the plane that keeps most of the anchors' spread.
//!
//! Under Euclidean distance they are the principal components of the coverage vectors.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::point::Point;

pub fn embed(table: &[Vec<f32>], seed: u64) -> Vec<Point> {
    coordinates(table, seed, 300)
}

/// A rough start for another method, centred, whose first axis has the given standard deviation.
pub fn start(table: &[Vec<f32>], seed: u64, deviation: f32) -> Vec<Point> {
    let points = coordinates(table, seed, 8);
    let variance = points.iter().map(|[x, _]| x * x).sum::<f32>() / points.len() as f32;
    let scale = deviation / variance.sqrt();
    // Forces act along the lines between points, so points on one line would never leave it.
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut jitter = || deviation * rng.random_range(-1e-3..1e-3);
    points
        .into_iter()
        .map(|point| point.map(|value| value * scale + jitter()))
        .collect()
}

/// Orthogonal iteration for the two leading eigenvectors of the doubly centred table.
fn coordinates(table: &[Vec<f32>], seed: u64, most_rounds: usize) -> Vec<Point> {
    const SETTLED: f32 = 1e-5;
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut axes: [Vec<f32>; 2] = [(); 2].map(|()| table.iter().map(|_| rng.random()).collect());
    let mut eigenvalues = orthonormalise(&mut axes);
    for _ in 0..most_rounds {
        let mut next: [Vec<f32>; 2] = table
            .par_iter()
            .map(|row| (-0.5 * dot(row, &axes[0]), -0.5 * dot(row, &axes[1])))
            .unzip()
            .into();
        eigenvalues = orthonormalise(&mut next);
        let moved = next
            .iter()
            .flatten()
            .zip(axes.iter().flatten())
            .map(|(new, old)| (new - old).powi(2))
            .sum::<f32>();
        axes = next;
        if moved.sqrt() < SETTLED {
            break;
        }
    }
    // The sign of an axis is arbitrary. Fixing it keeps a small map from flipping at each refit.
    let scale = |axis: usize| eigenvalues[axis].sqrt().copysign(-axes[axis][0]);
    (0..table.len())
        .map(|anchor| [0, 1].map(|axis| axes[axis][anchor] * scale(axis)))
        .collect()
}

/// Makes the vectors centred, orthogonal and of unit length, and returns the lengths they had.
fn orthonormalise([first, second]: &mut [Vec<f32>; 2]) -> [f32; 2] {
    // What is left of the second vector below this share of the first is rounding.
    const FLAT: f32 = 1e-5;
    let first_length = standardise(first, 0.0);
    let overlap = dot(first, second);
    for (value, along) in second.iter_mut().zip(&*first) {
        *value -= overlap * along;
    }
    [first_length, standardise(second, first_length * FLAT)]
}

fn standardise(vector: &mut [f32], shortest: f32) -> f32 {
    let mean = vector.iter().sum::<f32>() / vector.len() as f32;
    vector.iter_mut().for_each(|value| *value -= mean);
    let length = dot(vector, vector).sqrt();
    let scale = if length > shortest {
        length.recip()
    } else {
        0.0
    };
    vector.iter_mut().for_each(|value| *value *= scale);
    length
}

/// Sums in lanes, since the compiler may not reorder one long sum of floats into vector steps.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

/// Gower's formula, which puts a new point on principal coordinates by its dissimilarities.
pub struct Projection {
    weights: [Vec<f32>; 2],
    origin: Point,
}

impl Projection {
    /// From the anchors' coordinates and the dissimilarities of the first anchor to them all.
    pub fn new(points: &[Point], from_first: &[f32]) -> Self {
        let weights = [0, 1].map(|axis| {
            let values: Vec<f32> = points.iter().map(|point| point[axis]).collect();
            let eigenvalue = dot(&values, &values).max(f32::MIN_POSITIVE);
            Vec::from_iter(values.iter().map(|value| -0.5 * value / eigenvalue))
        });
        let origin = [0, 1].map(|axis| points[0][axis] - dot(&weights[axis], from_first));
        Self { weights, origin }
    }

    pub fn project(&self, dissimilarities: &[f32]) -> Point {
        [0, 1].map(|axis| self.origin[axis] + dot(&self.weights[axis], dissimilarities))
    }
}
