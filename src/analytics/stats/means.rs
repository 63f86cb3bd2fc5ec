//! Whether two samples of numbers differ in their means.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A sample's size, mean and spread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    count: u32,
    mean: f64,
    squared_deviations: f64,
}

impl Moments {
    /// A sample of which only the size, the mean and the unbiased variance are known.
    pub fn from_summary(count: u32, mean: f64, variance: f64) -> Self {
        Self {
            count,
            mean,
            squared_deviations: variance * f64::from(count.saturating_sub(1)),
        }
    }

    /// Welford's update, which keeps the spread of large, close numbers.
    pub fn add(&mut self, number: f64) {
        self.count += 1;
        let deviation = number - self.mean;
        self.mean += deviation / f64::from(self.count);
        self.squared_deviations += deviation * (number - self.mean);
    }

    pub fn count(self) -> u32 {
        self.count
    }

    /// Zero for an empty sample.
    pub fn mean(self) -> f64 {
        self.mean
    }

    /// The unbiased variance, which takes two numbers or more.
    pub fn variance(self) -> Option<f64> {
        (self.count > 1).then(|| self.squared_deviations / f64::from(self.count - 1))
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(numbers: I) -> Self {
        let mut moments = Self::default();
        numbers.into_iter().for_each(|number| moments.add(number));
        moments
    }
}

/// The result of Welch's t-test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Welch {
    /// Positive if the first sample's mean is the greater.
    pub t: f64,
    pub degrees_of_freedom: f64,
    /// Two-sided.
    pub p: f64,
}

/// Welch's t-test. There is none if a sample has fewer than two numbers, or neither varies.
pub fn welch(a: Moments, b: Moments) -> Option<Welch> {
    let (count_a, count_b) = (f64::from(a.count), f64::from(b.count));
    let (error_a, error_b) = (a.variance()? / count_a, b.variance()? / count_b);
    let error = error_a + error_b;
    let t = Some((a.mean - b.mean) / error.sqrt()).filter(|t| t.is_finite())?;
    let degrees_of_freedom = ((error_a / error).powi(2) / (count_a - 1.0)
        + (error_b / error).powi(2) / (count_b - 1.0))
        .recip();
    let tail = StudentsT::new(0.0, 1.0, degrees_of_freedom)
        .ok()?
        .sf(t.abs());
    Some(Welch {
        t,
        degrees_of_freedom,
        p: (2.0 * tail).min(1.0),
    })
}

/// The ends of the 95% interval for the first mean less the second, where there is Welch's test.
pub fn welch_interval(a: Moments, b: Moments) -> Option<[f64; 2]> {
    let student = StudentsT::new(0.0, 1.0, welch(a, b)?.degrees_of_freedom).ok()?;
    let error = a.variance()? / f64::from(a.count) + b.variance()? / f64::from(b.count);
    let reach = student.inverse_cdf(0.975) * error.sqrt();
    Some([-reach, reach].map(|end| a.mean - b.mean + end))
}

/// The first mean less the second, in pooled standard deviations.
pub fn cohens_d(a: Moments, b: Moments) -> Option<f64> {
    if a.count == 0 || b.count == 0 {
        return None;
    }
    let pooled = (a.squared_deviations + b.squared_deviations) / f64::from(a.count + b.count - 2);
    Some((a.mean - b.mean) / pooled.sqrt()).filter(|d| d.is_finite())
}
