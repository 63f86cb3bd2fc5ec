//! The inputs that are worth mutating, and whose turn it is.
//!
//! A turn goes to a branch, the rarer the likelier, and then to an input that takes it. Only the
//! smallest input is held for each branch and band of counts, so the queue cannot outgrow the program.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

use itertools::{Itertools, izip};
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IteratorRandom;
use rand_pcg::Pcg64;

use super::parts::size_of_input;
use crate::coverage::{BranchId, BranchSet, greedy_cover};
use crate::model::TestInput;
use crate::replay::{BranchPass, Probe};

/// How much likelier a turn is for a branch that has just been found.
const FRESHNESS: f64 = 16.0;
/// A turn counts against a branch like so many runs that took it.
const HITS_PER_TURN: f64 = 8.0;
/// An input takes another's place if it has at most this share of its size.
const SMALLER: f64 = 0.75;
/// The gain of a new count of an old branch, where that of a new branch is 1.
const NEW_BAND: f64 = 0.1;

pub(super) struct QueuedInput {
    pub input: TestInput,
    /// What its probe took. A seed has none until its first turn.
    pub time: OnceCell<Duration>,
    size: usize,
    /// Its branches that the campaign lacks.
    added: BranchSet,
}

#[derive(Clone, Copy, Default)]
struct BranchRecord {
    hits: f64,
    /// From 0 for the oldest to 1.
    recency: f64,
}

pub(super) struct Queue<'a> {
    /// By the campaign, when this run began.
    known: &'a BranchSet,
    /// Those, and the ones found since.
    pub covered: BranchSet,
    /// By [`BranchPass::index`].
    champions: Vec<Option<Rc<QueuedInput>>>,
    records: Vec<BranchRecord>,
}

impl<'a> Queue<'a> {
    pub fn new(branches: usize, known: &'a BranchSet) -> Self {
        Self {
            known,
            covered: known.clone(),
            champions: vec![None; branches * BranchPass::PER_BRANCH],
            records: vec![BranchRecord::default(); branches],
        }
    }

    /// Seeds come oldest first. `recency` is this one's place among them, from 0 to 1.
    pub fn add_seed(&mut self, input: TestInput, branches: &BranchSet, recency: f64) {
        let seed = Rc::new(QueuedInput::of(input, BranchSet::new()));
        for branch in branches.iter() {
            let record = &mut self.records[branch.0 as usize];
            if record.hits == 0.0 {
                record.recency = recency;
            }
            record.hits += 1.0;
            let champion = &mut self.champions[BranchPass::new(branch, 1).index()];
            if champion.as_ref().is_none_or(|it| seed.size < it.size) {
                *champion = Some(Rc::clone(&seed));
            }
        }
    }

    /// Takes note of a probe, and returns what it gained.
    pub fn offer(&mut self, input: TestInput, probe: &Probe) -> f64 {
        let size = size_of_input(&input) as f64;
        let (mut won, mut gain) = (Vec::new(), 0.0_f64);
        for pass in &probe.passes {
            let record = &mut self.records[pass.branch().0 as usize];
            if record.hits == 0.0 && self.covered.insert(pass.branch()) {
                (record.recency, gain) = (1.0, 1.0);
            }
            record.hits += 1.0;
            match &self.champions[pass.index()] {
                None => gain = gain.max(NEW_BAND),
                Some(champion)
                    if size <= SMALLER * champion.size as f64
                        && champion.is_no_quicker_than(probe) => {}
                Some(_) => continue,
            }
            won.push(pass.index());
        }
        if !won.is_empty() {
            let branches = probe.passes.iter().map(|pass| pass.branch());
            let added = branches.filter(|it| !self.known.contains(*it)).collect();
            let entry = Rc::new(QueuedInput {
                time: probe.time.into(),
                ..QueuedInput::of(input, added)
            });
            for index in won {
                self.champions[index] = Some(Rc::clone(&entry));
            }
        }
        gain
    }

    /// Draws branches for turns, given the worth of each. `None` while no input has any.
    pub fn lottery(&self, worths: &[f64]) -> Option<WeightedIndex<f64>> {
        let weights = izip!(&self.records, worths).map(|(record, worth)| match record.hits > 0.0 {
            true => worth * (1.0 + FRESHNESS * record.recency.powi(8)) / record.hits,
            false => 0.0,
        });
        WeightedIndex::new(weights).ok()
    }

    pub fn draw(
        &self,
        lottery: &WeightedIndex<f64>,
        rng: &mut Pcg64,
    ) -> Option<(BranchId, Rc<QueuedInput>)> {
        let branch = lottery.sample(rng);
        let bands = &self.champions[branch * BranchPass::PER_BRANCH..][..BranchPass::PER_BRANCH];
        let entry = bands.iter().flatten().choose(rng)?;
        Some((BranchId(branch as u32), Rc::clone(entry)))
    }

    /// Counts turns against a branch. Its mutants may all have missed it.
    pub fn charge(&mut self, branch: BranchId, turns: f64) {
        self.records[branch.0 as usize].hits += HITS_PER_TURN * turns;
    }

    /// A few inputs that cover all that the campaign lacks.
    pub fn finds(&self) -> Vec<&TestInput> {
        let finders = self
            .champions
            .iter()
            .flatten()
            .filter(|it| !it.added.is_empty());
        let finders = finders
            .unique_by(|it| Rc::as_ptr(it))
            .sorted_by_key(|it| it.size)
            .collect_vec();
        let picks = greedy_cover(finders.iter().map(|it| &it.added));
        picks
            .iter()
            .map(|pick| &finders[pick.index].input)
            .collect()
    }
}

impl QueuedInput {
    pub fn of(input: TestInput, added: BranchSet) -> Self {
        Self {
            size: size_of_input(&input),
            input,
            time: OnceCell::new(),
            added,
        }
    }

    /// Times are too uneven to be compared closely.
    fn is_no_quicker_than(&self, probe: &Probe) -> bool {
        self.time.get().is_none_or(|time| probe.time <= 2 * *time)
    }
}
