//! Barnes-Hut t-SNE, by the `bhtsne` crate.

use bhtsne::{Neighbor, tSNE};
use rayon::ThreadPoolBuilder;

use super::point::Point;
use super::{Distance, neighbours, principal};

const PERPLEXITY: usize = 30;
const EPOCHS: usize = 750;
const THETA: f32 = 0.5;

pub fn embed(table: &[Vec<f32>], distance: Distance, seed: u64) -> Vec<Point> {
    let perplexity = PERPLEXITY.min((table.len() - 1) / 3);
    let graph: Vec<Vec<_>> = neighbours::graph(table, 3 * perplexity, distance)
        .into_iter()
        .map(|row| {
            row.into_iter()
                .map(|neighbours::Neighbour { index, distance }| Neighbor { index, distance })
                .collect()
        })
        .collect();
    // Given a start and the neighbours, the crate draws no random numbers.
    let start = principal::start(table, seed, 1e-4).into_flattened();
    let fit = || {
        tSNE::<f32, _, 2>::new(table)
            .perplexity(perplexity as f32)
            .epochs(EPOCHS)
            .initial_embedding(start)
            .barnes_hut_with_neighbors(THETA, &graph)
            .embedding()
    };
    // It sums in parallel, in an order that varies, and t-SNE magnifies the last bit into another
    // picture. On one thread the order is fixed.
    let embedding = match ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(one_thread) => one_thread.install(fit),
        Err(_) => fit(),
    };
    embedding.as_chunks().0.to_vec()
}
