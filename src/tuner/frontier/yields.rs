//! What each choice has brought for the time spent on it.
//!
//! Gains shrink a thousandfold as a campaign goes on, so a trial is scored against those just
//! before it: 1 is the going rate.

use super::choices::Choice;

/// What is left of the going rate's past after one more trial.
const RATE_MEMORY: f64 = 0.9;
/// And of a choice's.
const CHOICE_MEMORY: f64 = 0.997;
/// Branches are won in clumps, and one windfall must not decide a value's fate.
const HIGHEST_SCORE: f64 = 4.0;
/// Every choice starts as if it had done averagely in this many trials.
const PRIOR_TRIALS: f64 = 3.0;

#[derive(Clone, Copy, Default)]
struct YieldAccount {
    trials: f64,
    seconds: f64,
    /// Scores or gains, weighted so that dividing by `seconds` gives their mean.
    earned: f64,
}

impl YieldAccount {
    fn fade(&mut self, memory: f64) {
        self.trials *= memory;
        self.seconds *= memory;
        self.earned *= memory;
    }

    fn add(&mut self, seconds: f64, rate: f64) {
        self.trials += 1.0;
        self.seconds += seconds;
        self.earned += seconds * rate;
    }
}

pub struct Yields {
    going: YieldAccount,

    all: YieldAccount,
    choices: Vec<YieldAccount>,
}

impl Yields {
    pub fn new(choices: usize) -> Self {
        Self {
            going: YieldAccount::default(),

            all: YieldAccount::default(),
            choices: vec![YieldAccount::default(); choices],
        }
    }

    /// Returns the trial's score.
    pub fn add(&mut self, chosen: &[Choice], gain: f64, seconds: f64) -> f64 {
        let rate = gain / seconds;
        let going_rate = self.going.earned / self.going.seconds;
        let score = match going_rate > 0.0 {
            true => (rate / going_rate).min(HIGHEST_SCORE),
            false => f64::from(u8::from(gain > 0.0)),
        };
        // The first trial finds all that is easy, which says nothing of the rate to come.
        if self.all.seconds > 0.0 {
            self.going.fade(RATE_MEMORY);
            self.going.add(
                seconds,
                if going_rate > 0.0 {
                    score * going_rate
                } else {
                    rate
                },
            );
        }
        for account in self.choices.iter_mut().chain([&mut self.all]) {
            account.fade(CHOICE_MEMORY);
        }
        self.all.add(seconds, score);
        for choice in chosen {
            self.choices[choice.0].add(seconds, score);
        }
        score
    }

    /// The choice's gain for a second, where the average trial's is 1.
    pub fn of(&self, choice: Choice) -> f64 {
        if self.going.trials == 0.0 || self.all.earned == 0.0 {
            return 1.0;
        }
        let YieldAccount {
            seconds, earned, ..
        } = self.choices[choice.0];
        let average = self.all.earned / self.all.seconds;
        let prior = PRIOR_TRIALS * self.going.seconds / self.going.trials;
        (earned / average + prior) / (seconds + prior)
    }

    /// How long the choice's trials take, where the average trial takes 1.
    pub fn cost_of(&self, choice: Choice) -> f64 {
        if self.all.trials == 0.0 {
            return 1.0;
        }
        let YieldAccount {
            trials, seconds, ..
        } = self.choices[choice.0];
        let average = self.all.seconds / self.all.trials;
        (seconds / average + 1.0) / (trials + 1.0)
    }
}
