//! Finds the few conditions and pairs that account for the failures.
//!
//! Testing each value on its own blames bystanders: both halves of a fatal pair, and whatever a
//! tuner tried at the same time. So the search takes the strongest pattern, sets its trials aside
//! and looks again; then it seeks each pattern anew with the trials of all the others set aside.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::suspect::Suspect;
use crate::analytics::circumstances::Circumstances;
use crate::analytics::stats::{Proportion, chi_square, fisher_greater, fisher_greater_within};

const SIGNIFICANCE: f64 = 0.05;
/// The chance that a value which fails on its own is excused by an innocent partner.
const PARTNER_SIGNIFICANCE: f64 = 0.005;
/// A circumstance that goes with failing less surely than this cannot get a value convicted.
const CIRCUMSTANCE_SIGNIFICANCE: f64 = 0.01;
const MOST_PATTERNS: usize = 12;

/// One suspect or two, and the trials that meet them all.
#[derive(Debug)]
pub(in crate::analytics) struct FoundPattern<'a> {
    pub suspects: Vec<Suspect<'a>>,
    pub trials: FixedBitSet,
    pub adjusted_p: f64,
}

pub(in crate::analytics) struct PatternSearch<'a> {
    suspects: Vec<Suspect<'a>>,
    failed: &'a FixedBitSet,
    /// The trials, divided by each circumstance that goes with failing.
    divisions: Vec<Vec<FixedBitSet>>,
}

impl<'a> PatternSearch<'a> {
    pub fn new(
        suspects: Vec<Suspect<'a>>,
        failed: &'a FixedBitSet,
        circumstances: Option<&Circumstances>,
    ) -> Self {
        let goes_with_failing = |division: &Vec<FixedBitSet>| {
            let parts = division.iter().map(|part| failing_among(part, failed));
            let counts: Vec<_> = parts.map(|it| [it.hits, it.total - it.hits]).collect();
            chi_square(&counts).is_some_and(|test| test.p <= CIRCUMSTANCE_SIGNIFICANCE)
        };
        let divisions = circumstances.into_iter().flat_map(Circumstances::divisions);
        Self {
            suspects,
            failed,
            divisions: divisions.filter(goes_with_failing).collect(),
        }
    }

    pub fn run(&self) -> Vec<FoundPattern<'a>> {
        let mut findings = Vec::new();
        while findings.len() < MOST_PATTERNS
            && let Some(finding) = SearchRound::new(self, &findings).strongest()
        {
            findings.push(finding);
        }
        // The last was already found with all the others set aside.
        for _ in 1..findings.len() {
            findings.remove(0);
            findings.extend(SearchRound::new(self, &findings).strongest());
        }
        findings
    }
}

/// One look at the trials that the findings so far leave open.
struct SearchRound<'s, 'a> {
    search: &'s PatternSearch<'a>,
    open: FixedBitSet,
    all: Proportion,
    /// For each suspect, its open trials and their failures.
    singles: Vec<(FixedBitSet, Proportion)>,
}

/// Two suspects, by position, and the open trials that meet both.
struct SuspectPair {
    members: [usize; 2],
    failing: Proportion,
    strength: f64,
}

impl<'s, 'a> SearchRound<'s, 'a> {
    fn new(search: &'s PatternSearch<'a>, findings: &[FoundPattern]) -> Self {
        let mut open = FixedBitSet::with_capacity(search.failed.len());
        open.insert_range(..);
        for finding in findings {
            open.difference_with(&finding.trials);
        }
        let singles = search.suspects.iter().map(|suspect| {
            let trials = &suspect.trials & &open;
            let failing = failing_among(&trials, search.failed);
            (trials, failing)
        });
        Self {
            search,
            all: failing_among(&open, search.failed),
            singles: singles.collect(),
            open,
        }
    }

    fn strongest(&self) -> Option<FoundPattern<'a>> {
        if self.all.hits == 0 {
            return None;
        }
        let suspects = &self.search.suspects;
        // Among equals the first wins, which is a plain value rather than a range.
        let (single, single_strength) = self
            .singles
            .iter()
            .enumerate()
            .map(|(position, (_, failing))| (position, self.strength(*failing)))
            .min_by(|a, b| b.1.total_cmp(&a.1))?;
        // A value in several fatal pairs is stronger than any one of them, and still not to blame.
        let displaces_single = |pair: &&SuspectPair| {
            let narrows =
                |member: &usize| suspects[*member].shares_parameter_with(&suspects[single]);
            pair.strength > single_strength || pair.members.iter().any(narrows)
        };
        let pair_tests = suspects.len() * (suspects.len() - 1) / 2;
        let pairs = self.likely_pairs();
        pairs
            .iter()
            .filter(displaces_single)
            .filter(|pair| self.needs_both(pair.members.map(|member| &suspects[member])))
            .filter_map(|pair| self.convict(&pair.members, pair.failing, pair_tests))
            // A partner may only have made up for a badly placed cut.
            .find(|pair| self.needs_both([&pair.suspects[0], &pair.suspects[1]]))
            .or_else(|| self.convict(&[single], self.singles[single].1, suspects.len()))
    }

    /// The pairs that are worth an exact test, the strongest first.
    fn likely_pairs(&self) -> Vec<SuspectPair> {
        /// A p of about 0.001, far above what any corrected test accepts.
        const WEAKEST: f64 = 5.0;
        let suspects = &self.search.suspects;
        let pairs_from = |first: usize| {
            let (trials, _) = &self.singles[first];
            let failed = trials & self.search.failed;
            (first + 1..suspects.len())
                .filter(move |second| !suspects[first].shares_parameter_with(&suspects[*second]))
                .filter_map(move |second| {
                    let (others, _) = &self.singles[second];
                    let hits = failed.intersection_count(others) as u32;
                    let failing = Proportion::new(hits, trials.intersection_count(others) as u32);
                    let strength = self.strength(failing);
                    (strength > WEAKEST).then_some(SuspectPair {
                        members: [first, second],
                        failing,
                        strength,
                    })
                })
        };
        let firsts = (0..suspects.len()).into_par_iter();
        let mut pairs: Vec<SuspectPair> = firsts.flat_map_iter(pairs_from).collect();
        pairs.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        pairs
    }

    /// Whether each member fails less without the other.
    ///
    /// Among hundreds of partners one always seems to make a bad value worse, so the test is
    /// corrected. A rare value has too few trials to pass that, but KLEE's crashes are mostly
    /// deterministic: two values that always fail together, and not apart, need only the plain test.
    fn needs_both(&self, members: [&Suspect; 2]) -> bool {
        let failed = self.search.failed;
        let trials = members.map(|member| &member.trials & &self.open);
        let together = failing_among(&(&trials[0] & &trials[1]), failed);
        let always_fails =
            together.hits == together.total && members.iter().all(|member| member.end.is_none());
        trials.iter().all(|trials| {
            let member = failing_among(trials, failed);
            let alone = less(member, together);
            let p = fisher_greater(together, alone);
            let is_harmless_alone = || fisher_greater(alone, less(self.all, member)) > SIGNIFICANCE;
            p * self.search.suspects.len() as f64 <= PARTNER_SIGNIFICANCE
                || (always_fails && p <= SIGNIFICANCE && is_harmless_alone())
        })
    }

    fn convict(
        &self,
        members: &[usize],
        failing: Proportion,
        tests: usize,
    ) -> Option<FoundPattern<'a>> {
        // Single conditions and pairs each get half of the chance of a false finding.
        let adjusted = |p: f64| Some(p * 2.0 * tests as f64).filter(|p| *p <= SIGNIFICANCE);
        let mut adjusted_p = adjusted(fisher_greater(failing, less(self.all, failing)))?;
        let mut suspects: Vec<Suspect> = members
            .iter()
            .map(|member| self.search.suspects[*member].clone())
            .collect();
        let meeting = meeting_all(&self.open, &suspects);
        for division in &self.search.divisions {
            adjusted_p = adjusted_p.max(adjusted(self.p_within(division, &meeting))?);
        }
        for _ in members {
            suspects.rotate_left(1);
            let (suspect, partners) = suspects.split_first_mut()?;
            let candidates = meeting_all(&self.open, partners);
            suspect.sharpen(&candidates, self.search.failed, |failing| {
                self.strength(failing)
            });
        }
        Some(FoundPattern {
            trials: meeting_all(&suspects[0].trials, &suspects),
            suspects,
            adjusted_p,
        })
    }

    /// The test of some trials against only those open ones that ran in the same circumstances.
    fn p_within(&self, division: &[FixedBitSet], trials: &FixedBitSet) -> f64 {
        let among =
            |trials: &FixedBitSet, part| failing_among(&(trials & part), self.search.failed);
        let strata = division.iter().map(|part| {
            let failing = among(trials, part);
            (failing, less(among(&self.open, part), failing))
        });
        fisher_greater_within(&strata.collect::<Vec<_>>())
    }

    /// The log of the likelihood ratio for these trials failing more often than the other open ones.
    /// Patterns are ranked by it because p-values round to zero in a large campaign.
    fn strength(&self, failing: Proportion) -> f64 {
        if failing.rate() <= self.all.rate() {
            return 0.0;
        }
        log_likelihood(failing) + log_likelihood(less(self.all, failing)) - log_likelihood(self.all)
    }
}

fn meeting_all(trials: &FixedBitSet, suspects: &[Suspect]) -> FixedBitSet {
    let suspects = suspects.iter();
    suspects.fold(trials.clone(), |trials, suspect| &trials & &suspect.trials)
}

fn less(whole: Proportion, part: Proportion) -> Proportion {
    Proportion::new(whole.hits - part.hits, whole.total - part.total)
}

fn log_likelihood(failing: Proportion) -> f64 {
    let term = |count: u32| match f64::from(count) {
        0.0 => 0.0,
        count => count * (count / f64::from(failing.total)).ln(),
    };
    term(failing.hits) + term(failing.total - failing.hits)
}

pub(in crate::analytics) fn failing_among(
    trials: &FixedBitSet,
    failed: &FixedBitSet,
) -> Proportion {
    let hits = trials.intersection_count(failed);
    Proportion::new(hits as u32, trials.count_ones(..) as u32)
}
