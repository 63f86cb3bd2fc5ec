//! The anchors nearest to a trial.

use rayon::prelude::*;

use super::Distance;

#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub index: usize,
    pub distance: f32,
}

/// The `count` least dissimilar, nearest first, and the earliest first among equals.
pub fn nearest(dissimilarities: &[f32], count: usize, distance: Distance) -> Vec<Neighbour> {
    let mut best: Vec<(f32, usize)> = Vec::with_capacity(count + 1);
    let mut bar = f32::INFINITY;
    for (index, &dissimilarity) in dissimilarities.iter().enumerate() {
        if dissimilarity < bar {
            let rank = best.partition_point(|(other, _)| *other <= dissimilarity);
            best.insert(rank, (dissimilarity, index));
            best.truncate(count);
            if best.len() == count {
                bar = best[count - 1].0;
            }
        }
    }
    best.into_iter()
        .map(|(dissimilarity, index)| Neighbour {
            index,
            distance: distance.of_dissimilarity(dissimilarity),
        })
        .collect()
}

/// Each anchor's `count` nearest others, or all others if there are fewer.
pub fn graph(table: &[Vec<f32>], count: usize, distance: Distance) -> Vec<Vec<Neighbour>> {
    table
        .par_iter()
        .enumerate()
        .map(|(anchor, row)| {
            nearest(row, count + 1, distance)
                .into_iter()
                .filter(|neighbour| neighbour.index != anchor)
                .take(count)
                .collect()
        })
        .collect()
}
