//! The fields of the trials file that are not parameters: numbers, coverage, outcomes and times.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::parameters::Declaration;
use super::sheet::{self, Field, Sheet};
use crate::coverage::{BranchSet, CoverageScope};
use crate::interchange::cell::{Cell, Word};
use crate::interchange::error::{FilePosition, ImportFault};
use crate::interchange::wording::quoted;
use crate::interchange::{limits, names};
use crate::model::{
    BranchOrigin, FinishedTrial, IterationNumber, Outcome, SeedOrigin, SolverStats, TestId,
    TimeSplit, TrialId,
};
use crate::space::Configuration;

/// Something that the trials file says about each trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fact {
    Trial,
    Iteration,
    Baseline,
    Outcome,
    OutcomeDetails,
    Seconds,
    Exploring,
    Startup,
    ExploringTime,
    Halting,
    Measuring,
    SolverShare,
    SolverQueries,
    States,
    FinishedAfter,
    SeedTest,
    BeyondSeed,
    Scope,
    AccumulatedBy(BranchOrigin),
    Coverage,
    Accumulated,
}

impl Fact {
    pub(super) const ALL: [Self; 23] = [
        Self::Trial,
        Self::Iteration,
        Self::Baseline,
        Self::Outcome,
        Self::OutcomeDetails,
        Self::Seconds,
        Self::Exploring,
        Self::Startup,
        Self::ExploringTime,
        Self::Halting,
        Self::Measuring,
        Self::SolverShare,
        Self::SolverQueries,
        Self::States,
        Self::FinishedAfter,
        Self::SeedTest,
        Self::BeyondSeed,
        Self::Scope,
        Self::AccumulatedBy(BranchOrigin::Klee),
        Self::AccumulatedBy(BranchOrigin::Examples),
        Self::AccumulatedBy(BranchOrigin::Mutation),
        Self::Coverage,
        Self::Accumulated,
    ];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Trial => "Trial",
            Self::Iteration => "Iteration",
            Self::Baseline => "Baseline",
            Self::Outcome => "Outcome",
            Self::OutcomeDetails => "Outcome Details",
            Self::Seconds => "Seconds",
            Self::Exploring => "Seconds To Explore",
            Self::Startup => "Start-up Seconds",
            Self::ExploringTime => "Exploring Seconds",
            Self::Halting => "Halting Seconds",
            Self::Measuring => "Measuring Seconds",
            Self::SolverShare => "Solver Share",
            Self::SolverQueries => "Solver Queries",
            Self::States => "Most States",
            Self::FinishedAfter => "Finished After",
            Self::SeedTest => "Seed Test",
            Self::BeyondSeed => "Beyond Seed",
            Self::Scope => "Coverage Scope",
            Self::AccumulatedBy(BranchOrigin::Klee) => "Accumulated By KLEE",
            Self::AccumulatedBy(BranchOrigin::Examples) => "Accumulated By Examples",
            Self::AccumulatedBy(BranchOrigin::Mutation) => "Accumulated By Mutation",
            Self::Coverage => "Coverage",
            Self::Accumulated => "Accumulated Coverage",
        }
    }

    fn named(name: &str) -> Option<Self> {
        const ACCUMULATED: [&str; 4] =
            ["acc", "accumulated", "acc-coverage", "cumulative-coverage"];
        let key = names::key(name);
        let aliases = |fact| match fact {
            Self::Trial => &sheet::TRIAL[..],
            Self::Coverage => &sheet::COVERAGE,
            Self::Accumulated => &ACCUMULATED,
            _ => &[],
        };
        let is_named =
            |fact: &Self| key == names::key(fact.title()) || aliases(*fact).contains(&key.as_str());
        Self::ALL.into_iter().find(is_named)
    }
}

/// Which fields of a sheet hold facts, and which hold parameters.
pub(super) struct Facts<'a> {
    pub sheet: &'a Sheet,
    pub parameters: Vec<Field>,
    fields: BTreeMap<Fact, Field>,
}

impl<'a> Facts<'a> {
    pub(super) fn find(
        sheet: &'a Sheet,
        declaration: Option<&Declaration>,
    ) -> Result<Self, ImportFault> {
        let mut parameters = Vec::new();
        let mut fields = BTreeMap::new();
        for field in sheet.fields() {
            let name = sheet.name(field).trim();
            if name.is_empty() && sheet.cells(field).all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let is_declared =
                declaration.is_some_and(|declared| declared.parameter(name).is_some());
            let fact =
                Fact::named(name).or_else(|| sheet.is_numbering(field).then_some(Fact::Trial));
            match fact.filter(|fact| !is_declared || *fact == Fact::Coverage) {
                None => parameters.push(field),
                Some(Fact::Trial) if name.is_empty() && fields.contains_key(&Fact::Trial) => {
                    return Err(ImportFault::UnnamedField.at(sheet.place_of_name(field)));
                }
                // pandas writes its own index ahead of the table's numbers.
                Some(Fact::Trial) => drop(fields.insert(Fact::Trial, field)),
                Some(fact) => {
                    if let Some(first) = fields.insert(fact, field) {
                        return Err(named_twice(sheet, fact.title(), first, field));
                    }
                }
            }
        }
        // SymTuner and ParaSuit call a trial an iteration.
        if let (None, Some(&field)) = (fields.get(&Fact::Trial), fields.get(&Fact::Iteration))
            && sheet.cells(field).all_unique()
        {
            fields.remove(&Fact::Iteration);
            fields.insert(Fact::Trial, field);
        }
        Ok(Self {
            sheet,
            parameters,
            fields,
        })
    }

    /// The trials in the file's order, with no configurations or branch sets yet.
    pub(super) fn read(
        &self,
        notices: &mut Vec<String>,
    ) -> Result<Vec<FinishedTrial>, ImportFault> {
        let ids = self.ids(notices);
        let mut trials: Vec<FinishedTrial> = ids
            .into_iter()
            .enumerate()
            .map(|(trial, id)| self.read_trial(trial, id))
            .try_collect()?;
        if self
            .fields
            .keys()
            .any(|fact| matches!(fact, Fact::AccumulatedBy(_)))
        {
            trials.iter_mut().for_each(|trial| trial.stated_acc = None);
            notices.push(
                "these trials ran beside examples or mutation, which the files do not hold; Acc here needs the \
                 coverage file, and counts the trials' branches with those that they had from their seeds"
                    .to_owned(),
            );
        }
        let foreign = trials.iter().enumerate().find_map(|(position, trial)| {
            let word = self.word(Fact::Outcome, position)?;
            (trial.outcome == Outcome::Unknown && names::key(&word.text) != "unknown")
                .then_some(word)
        });
        if let Some(word) = foreign {
            notices.push(format!(
                "outcomes such as {} are not kleetune's, and were read as unknown",
                quoted(&word.text)
            ));
        }
        Ok(trials)
    }

    /// The one scope that all the trials were measured in.
    pub(super) fn scope(&self) -> Result<CoverageScope, ImportFault> {
        let mut shared = None;
        for trial in 0..self.sheet.trial_count() {
            let refuse = |fault: ImportFault| fault.at(self.place(Fact::Scope, trial));
            let scope = match self.word(Fact::Scope, trial) {
                Some(word) => serde_json::from_str(&word.text)
                    .map_err(|error| refuse(ImportFault::BadScope(error)))?,
                None => CoverageScope::default(),
            };
            if *shared.get_or_insert_with(|| scope.clone()) != scope {
                return Err(refuse(ImportFault::MixedScopes));
            }
        }
        Ok(shared.unwrap_or_default())
    }

    fn ids(&self, notices: &mut Vec<String>) -> Vec<TrialId> {
        let count = self.sheet.trial_count();
        let stated: Option<Vec<u32>> = (0..count)
            .map(|trial| self.count(Fact::Trial, trial).ok().flatten())
            .collect();
        match stated {
            Some(numbers) if numbers.iter().all_unique() => {
                let first = numbers.iter().copied().min().unwrap_or(1);
                // Only an export of kleetune's, which marks baselines, has numbers worth keeping.
                let is_ours = self.fields.contains_key(&Fact::Baseline) && first > 0;
                let offset = if is_ours { 1 } else { first };
                let ids = numbers.iter().map(|number| TrialId(number - offset + 1));
                return ids.collect();
            }
            Some(_) => notices.push(
                "some trials have the same number, so all were numbered in the order of the file"
                    .to_owned(),
            ),
            None => {}
        }
        (1..).map(TrialId).take(count).collect()
    }

    fn read_trial(&self, trial: usize, id: TrialId) -> Result<FinishedTrial, ImportFault> {
        let refuse = |fact, fault: ImportFault| fault.at(self.place(fact, trial));
        let coverage = self
            .count(Fact::Coverage, trial)?
            .ok_or_else(|| refuse(Fact::Coverage, ImportFault::NoCoverage))?;
        let iteration = self.count(Fact::Iteration, trial)?.unwrap_or(1);
        if !(1..=limits::ITERATIONS).contains(&iteration) {
            return Err(refuse(
                Fact::Iteration,
                ImportFault::BadIteration(iteration),
            ));
        }
        let baseline = self
            .word(Fact::Baseline, trial)
            .map_or(Some(false), |word| word.truth());
        let seed = self
            .count(Fact::SeedTest, trial)?
            .zip(self.count(Fact::BeyondSeed, trial)?);
        Ok(FinishedTrial {
            id,
            iteration: IterationNumber(iteration),
            baseline: baseline.ok_or_else(|| refuse(Fact::Baseline, ImportFault::BadBaseline))?,
            configuration: Configuration::default(),
            outcome: self.outcome(trial)?,
            coverage,
            branches: None,
            stated_acc: self.count(Fact::Accumulated, trial)?,
            inherited: Default::default(),
            time: None,
            seed: seed.map(|(test, added)| SeedOrigin {
                test: TestId(test),
                added,
            }),
            finished_after: self.number(Fact::FinishedAfter, trial, false)?,
            seconds: self.number(Fact::Seconds, trial, false)?,
            exploring: self.number(Fact::Exploring, trial, false)?,
            times: self.times(trial)?,
            solver: self.solver(trial)?,
        })
    }

    fn times(&self, trial: usize) -> Result<Option<TimeSplit>, ImportFault> {
        let [startup, exploring, halting, measuring] = [
            Fact::Startup,
            Fact::ExploringTime,
            Fact::Halting,
            Fact::Measuring,
        ]
        .map(|fact| self.number(fact, trial, false));
        let phases = startup?.zip(exploring?).zip(halting?.zip(measuring?));
        Ok(
            phases.map(|((startup, exploring), (halting, measuring))| TimeSplit {
                startup,
                exploring,
                halting,
                measuring,
            }),
        )
    }

    fn solver(&self, trial: usize) -> Result<Option<SolverStats>, ImportFault> {
        let share = self.number(Fact::SolverShare, trial, false)?;
        let queries = self.count(Fact::SolverQueries, trial)?.map(u64::from);
        let states = self.count(Fact::States, trial)?.map(u64::from);
        Ok(share.zip(states).map(|(share, states)| SolverStats {
            share,
            queries,
            states,
        }))
    }

    fn outcome(&self, trial: usize) -> Result<Outcome, ImportFault> {
        if let Some(details) = self.word(Fact::OutcomeDetails, trial) {
            return serde_json::from_str(&details.text).map_err(|error| {
                let place = self.place(Fact::OutcomeDetails, trial);
                ImportFault::BadOutcome(error).at(place)
            });
        }
        let kind = self
            .word(Fact::Outcome, trial)
            .map(|word| names::key(&word.text).replace('-', "_"));
        // Without its details an outcome is still of its kind.
        let outcome = serde_json::json!({ "kind": kind, "message": "", "signal": 0, "frames": [] });
        Ok(serde_json::from_value(outcome).unwrap_or(Outcome::Unknown))
    }

    /// Puts the trials in the order they were proposed, and holds each stated Acc against them.
    pub(super) fn order_and_check(
        &self,
        trials: &mut [FinishedTrial],
        notices: &mut Vec<String>,
    ) -> Result<(), ImportFault> {
        let positions: HashMap<TrialId, usize> =
            trials.iter().map(|trial| trial.id).zip(0..).collect();
        if !trials.is_sorted_by_key(|trial| trial.id) {
            trials.sort_by_key(|trial| trial.id);
            notices.push("the trials were put in the order of their numbers".to_owned());
        }
        let mut neighbours = trials.iter().tuple_windows();
        if let Some((before, trial)) =
            neighbours.find(|(before, trial)| trial.iteration < before.iteration)
        {
            let fault = ImportFault::IterationsOutOfOrder {
                trial: trial.id,
                iteration: trial.iteration,
                before: before.iteration,
            };
            return Err(fault.at(self.place(Fact::Iteration, positions[&trial.id])));
        }
        if let Some(last) = trials.last()
            && last.branches.is_none()
            && last.stated_acc.is_some()
            && last.id.0 as usize != trials.len()
        {
            notices.push("the trials' numbers have gaps, and Accumulated Coverage may count the missing trials, \
                 so Acc is unknown; number the trials from 1 if none is missing".to_owned());
        }
        let mut union = Some(BranchSet::new());
        // What Acc can be after the trials so far.
        let (mut least, mut most) = (0_u32, 0_u32);
        for trial in trials {
            union = union
                .zip(trial.branches.as_ref())
                .map(|(mut union, branches)| {
                    union |= branches;
                    union
                });
            (least, most) = match &union {
                Some(union) => (union.len(), union.len()),
                None => (
                    least.max(trial.coverage),
                    most.saturating_add(trial.coverage),
                ),
            };
            let Some(stated) = trial.stated_acc else {
                continue;
            };
            if !(least..=most).contains(&stated) {
                let fault = ImportFault::ImpossibleAcc {
                    stated,
                    trial: trial.id,
                    least,
                    most,
                };
                return Err(fault.at(self.place(Fact::Accumulated, positions[&trial.id])));
            }
            (least, most) = (stated, stated);
            if trial.branches.is_some() {
                trial.stated_acc = None;
            }
        }
        Ok(())
    }

    fn place(&self, fact: Fact, trial: usize) -> FilePosition {
        match self.fields.get(&fact) {
            Some(field) => self.sheet.place(*field, trial),
            None => FilePosition::Trial(trial + 1),
        }
    }

    fn word(&self, fact: Fact, trial: usize) -> Option<Word<'a>> {
        let text = self.sheet.cell(*self.fields.get(&fact)?, trial);
        match Cell::parse(text) {
            Cell::Empty => None,
            Cell::One(word) => Some(word).filter(|word| !word.is_missing()),
            Cell::List(_) => Some(Word::plain(text)),
        }
    }

    fn count(&self, fact: Fact, trial: usize) -> Result<Option<u32>, ImportFault> {
        Ok(self.number(fact, trial, true)?.map(|number| number as u32))
    }

    fn number(&self, fact: Fact, trial: usize, whole: bool) -> Result<Option<f64>, ImportFault> {
        let Some(word) = self.word(fact, trial) else {
            return Ok(None);
        };
        let refuse = |fault: ImportFault| fault.at(self.place(fact, trial));
        let fits = |number: &f64| {
            (0.0..=f64::from(i32::MAX)).contains(number) && (!whole || number.fract() == 0.0)
        };
        let number = self
            .sheet
            .notation
            .read(&word.text, whole)
            .map_err(refuse)?;
        let number = number
            .map(|number| number.get())
            .filter(fits)
            .ok_or_else(|| {
                let (field, text) = (fact.title(), word.text.to_string());
                refuse(if whole {
                    ImportFault::NotACount { field, text }
                } else {
                    ImportFault::NotSeconds { field, text }
                })
            })?;
        Ok(Some(number))
    }
}

pub(super) fn named_twice(sheet: &Sheet, name: &str, first: Field, second: Field) -> ImportFault {
    let fault = ImportFault::NamedTwice {
        name: name.to_owned(),
        first: sheet.place_of_name(first),
    };
    fault.at(sheet.place_of_name(second))
}
