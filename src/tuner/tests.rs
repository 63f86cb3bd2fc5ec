mod frontier;
mod growth;
mod kinds;
mod paradyse;
mod windows;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::coverage::{Branch, BranchId, BranchSet};
use crate::model::{
    BranchOrigin, BugId, FinishedTrial, IterationNumber, Outcome, Proposal, SeedOrigin, TestId,
    TestRecord, TrialId,
};
use crate::settings::{LoadedSpace, Preset, TunerChoice, TunerSettings};
use crate::space::{Configuration, Edit, Space, Value};

const TRIAL_TIME: Duration = Duration::from_secs(30);

fn symtuner(growing_time: bool) -> TunerChoice {
    serde_json::from_value(json!({"kind": "symtuner", "growing_time": growing_time})).unwrap()
}

/// On a target with one branch on each of the lines 0 to 999 of `a.c`.
fn planner(settings: &TunerSettings, space: &Space) -> Planner {
    let branch = |line| Branch {
        file: "a.c".into(),
        line,
        function: format!("f{line}").into(),
        index: 0,
    };
    Planner::new(
        settings,
        Arc::new(space.clone()),
        &Arc::new((0..1000).map(branch).collect()),
        None,
    )
    .unwrap()
}

fn propose(
    planner: &mut Planner,
    id: TrialId,
    corpus: &Corpus,
    unfinished: &[&Proposal],
) -> Proposal {
    let answer = planner
        .ask(id, corpus, unfinished, TRIAL_TIME)
        .now_or_never()
        .unwrap();
    planner.enforce(id, answer.unwrap(), corpus)
}

/// A campaign without KLEE: `reach` says which branches a configuration covers.
struct Simulation {
    settings: TunerSettings,
    corpus: Corpus,
    trials: Vec<Arc<FinishedTrial>>,
    /// How every trial ends.
    outcome: Outcome,
    finds_bug: Option<TrialId>,
}

impl Simulation {
    fn new(choice: TunerChoice, seed: u64) -> Self {
        let settings = TunerSettings {
            choice,
            seed,
            fresh_iterations: false,
        };
        Self {
            settings,
            corpus: Corpus::default(),
            trials: Vec::new(),
            outcome: Outcome::Finished,
            finds_bug: None,
        }
    }

    fn iteration(
        &mut self,
        space: &Space,
        trials: u32,
        reach: impl Fn(u32, &Configuration) -> Vec<u32>,
    ) -> Vec<Proposal> {
        let mut planner = planner(&self.settings, space);
        self.trials.iter().for_each(|trial| planner.observe(trial));
        let mut proposals = Vec::new();
        for number in 0..trials {
            let id = TrialId(self.trials.len() as u32 + 1);
            let proposal = match number {
                0 => planner.baseline(id, &self.corpus, TRIAL_TIME),
                _ => propose(&mut planner, id, &self.corpus, &[]),
            };
            let branches: BranchSet = reach(id.0, &proposal.configuration)
                .into_iter()
                .map(BranchId)
                .collect();
            let exploring = proposal.exploring.map(|time| time.as_secs_f64());
            let trial = Arc::new(FinishedTrial {
                id,
                iteration: IterationNumber(1),
                baseline: number == 0,
                configuration: proposal.configuration.clone(),
                outcome: self.outcome.clone(),
                coverage: branches.len(),
                branches: Some(branches.clone()),
                stated_acc: None,
                inherited: Default::default(),
                time: None,
                seed: proposal.seed.map(|test| SeedOrigin { test, added: 0 }),
                finished_after: None,
                seconds: Some(2.0 + exploring.unwrap_or(30.0)),
                exploring,
                times: None,
                solver: None,
            });
            self.corpus.add(TestRecord {
                id: TestId(id.0),
                trial: Some(id),
                origin: BranchOrigin::Klee,
                branches,
                bug: (self.finds_bug == Some(id)).then_some(BugId(1)),
                found_bug: self.finds_bug == Some(id),
            });
            planner.observe(&trial);
            self.trials.push(trial);
            proposals.push(proposal);
        }
        proposals
    }
}

fn preset() -> Space {
    LoadedSpace::preset(Preset::Symtuner).space
}

fn own_branch(id: u32, _: &Configuration) -> Vec<u32> {
    vec![id]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_tuner_breaks_an_edit_however_well_the_edited_values_did(
        seed: u64,
        removed in prop::sample::select(vec!["dfs", "bfs", "nurs:qc"]),
        length in 3..10_i32,
        default in prop::sample::select(vec![500, 1000, 2500]),
        held in prop::sample::select(vec![4, 20]),
    ) {
        let edits: Vec<Edit> = serde_json::from_value(json!([
            {"action": "exclude", "parameter": "sym-stdin", "value": held},
            {"action": "exclude", "parameter": "seed-file"},
            {"action": "remove", "parameter": "search", "value": removed},
            {"action": "remove", "parameter": "sym-arg", "value": length},
            {"action": "default", "parameter": "max-memory", "value": default},
            {"action": "forbid", "combination": {"optimize": {"is": true}, "switch-type": {"is": "simple"}}},
        ])).unwrap();
        let refined = preset().refined(&edits).unwrap();
        let breaks_an_edit = |c: &Configuration| {
            *c.get("search") == removed.into()
                || c.get("sym-arg").items().contains(&length.into())
                || (*c.get("optimize") == true.into() && *c.get("switch-type") == "simple".into())
        };
        for kind in [TunerChoice::named("frontier"), TunerChoice::named("random"), symtuner(false)] {
            let mut simulation = Simulation::new(kind, seed);
            simulation.iteration(&preset(), 30, |id, c| if breaks_an_edit(c) { vec![id] } else { vec![] });

            let proposals = simulation.iteration(&refined, 40, own_branch);

            prop_assert_eq!(proposals[0].configuration.get("max-memory"), &Value::from(default));
            for Proposal { configuration, seed, .. } in &proposals {
                prop_assert!(!breaks_an_edit(configuration), "{:?}: {configuration:?}", simulation.settings);
                prop_assert_eq!(configuration.get("sym-stdin"), &Value::from(held));
                prop_assert_eq!(*seed, None);
            }
            let distinct: std::collections::HashSet<_> = proposals.iter().map(|p| &p.configuration).collect();
            prop_assert!(distinct.len() > 30);
        }
    }
}

#[test]
fn symtuner_learns_the_value_that_finds_branches_and_random_does_not() {
    let share_of_bfs = |kind| {
        let reach = |id, c: &Configuration| {
            if *c.get("search") == "bfs".into() {
                vec![id]
            } else {
                vec![]
            }
        };
        let mut simulation = Simulation::new(kind, 1);
        simulation.iteration(&preset(), 40, reach);
        let later = simulation.iteration(&preset(), 200, reach);
        later
            .iter()
            .filter(|p| *p.configuration.get("search") == "bfs".into())
            .count() as f64
            / 200.0
    };
    // Exploiting, which is 70% of trials, can only draw bfs; by chance it is one value in ten.
    assert!((0.6..0.8).contains(&share_of_bfs(symtuner(false))));
    assert!((0.04..0.16).contains(&share_of_bfs(TunerChoice::named("random"))));
}

#[test]
fn symtuner_spreads_parallel_proposals_over_untried_values() {
    let mut planner = planner(&Simulation::new(symtuner(false), 1).settings, &preset());
    let mut running: Vec<Proposal> = Vec::new();
    for id in 1..=20 {
        let unfinished: Vec<&Proposal> = running.iter().collect();
        running.push(propose(
            &mut planner,
            TrialId(id),
            &Corpus::default(),
            &unfinished,
        ));
    }
    let searches: BTreeSet<_> = running
        .iter()
        .map(|proposal| proposal.configuration.get("search"))
        .collect();
    assert_eq!(searches.len(), 10);
}

#[test]
fn with_hundreds_of_trials_in_flight_no_tuner_repeats_itself() {
    let space = LoadedSpace::preset(Preset::Frontier).space;
    for choice in [
        TunerChoice::named("frontier"),
        symtuner(false),
        TunerChoice::named("random"),
    ] {
        let mut planner = planner(&Simulation::new(choice.clone(), 1).settings, &space);
        let mut proposals = Vec::new();
        for id in 1..=500 {
            let unfinished: Vec<_> = proposals.iter().collect();
            proposals.push(propose(
                &mut planner,
                TrialId(id),
                &Corpus::default(),
                &unfinished,
            ));
        }
        let distinct: HashSet<_> = proposals.iter().map(|it| &it.configuration).collect();
        assert!(distinct.len() >= 495, "{choice:?}: {}", distinct.len());
    }
}

#[test]
fn a_seed_is_the_test_at_that_rank_of_the_greedy_cover() {
    // Test 2 covers most, test 3 adds most to it, and test 1 adds nothing.
    let reach = |id, _: &Configuration| match id {
        1 => vec![1, 2, 3],
        2 => vec![1, 2, 3, 4],
        3 => vec![5, 6],
        _ => vec![],
    };
    for kind in [TunerChoice::named("random"), symtuner(false)] {
        let proposals = Simulation::new(kind, 1).iteration(&preset(), 60, reach);
        let seeds: BTreeSet<_> = proposals[3..]
            .iter()
            .filter_map(|p| Some((p.configuration.get("seed-file").to_string(), p.seed?.0)))
            .collect();
        assert_eq!(seeds, [("1".to_owned(), 2), ("2".to_owned(), 3)].into());
        assert!(
            proposals
                .iter()
                .all(|p| p.seed.is_some() == (*p.configuration.get("seed-file") != Value::Unset))
        );
    }
}

#[test]
fn a_growing_time_doubles_every_twenty_trials() {
    let mut simulation = Simulation::new(symtuner(true), 1);
    let proposals = simulation.iteration(&preset(), 41, own_branch);
    let seconds = [19, 20, 39, 40].map(|index| proposals[index].time.unwrap().as_secs());
    assert_eq!(seconds, [30, 60, 60, 120]);
}

#[test]
fn a_tuner_rebuilt_from_stored_trials_proposes_what_it_would_have() {
    for kind in [TunerChoice::named("frontier"), symtuner(false)] {
        let unbroken = Simulation::new(kind.clone(), 7).iteration(&preset(), 31, own_branch);
        let mut stored = Simulation::new(kind, 7);
        stored.iteration(&preset(), 30, own_branch);

        let mut planner = planner(&stored.settings, &preset());
        stored
            .trials
            .iter()
            .for_each(|trial| planner.observe(trial));

        assert_eq!(
            propose(&mut planner, TrialId(31), &stored.corpus, &[]),
            unbroken[30]
        );
    }
}

#[test]
fn a_large_corpus_keeps_every_branch_and_bug_in_bounded_room() {
    let mut corpus = Corpus::default();
    for id in 0..5000 {
        let branches = [BranchId(id % 50)].into_iter().collect();
        corpus.add(TestRecord {
            id: TestId(id),
            trial: Some(TrialId(id)),
            origin: BranchOrigin::Klee,
            branches,
            bug: [77, 99].contains(&id).then_some(BugId(1)),
            found_bug: id == 77,
        });
    }
    assert_eq!(
        BranchSet::union_of(corpus.core().map(|test| &test.branches)).len(),
        50
    );
    assert_eq!(corpus.seeds(crate::space::SeedChoice::Bug), [TestId(99)]);
    assert!(corpus.seeds(crate::space::SeedChoice::Random).len() < 2100);
}
