//! How long the campaign has gone without a gain to speak of.
//!
//! Short trials on small inputs find what is easy soonest, and then nothing. Yields cannot lead
//! away from them, since nothing is then the going rate. So the drier it gets, the further a
//! proposal reaches.

use std::ops::RangeInclusive;

/// A trial is dry if its gain is below this share of Acc.
const DRY_GAIN: f64 = 0.005;
/// What is left of the past after one more trial.
const MEMORY: f64 = 0.8;

#[derive(Default)]
pub struct Drought {
    /// The share of the latest trials that were dry.
    share: f64,
}

impl Drought {
    pub fn add(&mut self, gain: f64, acc: u32) {
        let is_dry = gain < DRY_GAIN * f64::from(acc);
        self.share = MEMORY * self.share + (1.0 - MEMORY) * f64::from(is_dry);
    }

    /// The range's start while every trial gains, and towards its end while none does.
    pub fn within(&self, range: RangeInclusive<f64>) -> f64 {
        range.start() + self.share * (range.end() - range.start())
    }
}
