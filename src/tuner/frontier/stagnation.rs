//! How long the campaign has gone without a gain to speak of.
//!
//! Short trials on small inputs find what is easy soonest, and then nothing. Yields cannot lead
//! away from them, since nothing is then the going rate. So the longer it stagnates, the
//! further a proposal reaches.

use std::ops::RangeInclusive;

/// A trial is stagnant if its gain is below this share of Acc.
const STAGNANT_GAIN: f64 = 0.005;
/// What is left of the past after one more trial.
const MEMORY: f64 = 0.8;

#[derive(Default)]
pub struct Stagnation {
    /// The share of the latest trials that were stagnant.
    share: f64,
}

impl Stagnation {
    pub fn add(&mut self, gain: f64, acc: u32) {
        let is_stagnant = gain < STAGNANT_GAIN * f64::from(acc);
        self.share = MEMORY * self.share + (1.0 - MEMORY) * f64::from(is_stagnant);
    }

    /// The range's start while every trial gains, and towards its end while none does.
    pub fn within(&self, range: RangeInclusive<f64>) -> f64 {
        range.start() + self.share * (range.end() - range.start())
    }
}
