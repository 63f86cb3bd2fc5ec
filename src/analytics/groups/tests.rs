use itertools::Itertools;

use super::*;
use crate::analytics::NoBranchSets;
use crate::analytics::comparison::compare;
use crate::analytics::fixtures::{
    configured, families, parameter, set, snapshot, trials, trials_covering,
};
use crate::analytics::progress::progress;
use crate::coverage::BranchId;
use crate::model::{IterationNumber, TestId, TrialId};
use crate::space::{Condition, Kind, Repeat, Value};

/// Five trials, the last two in a second iteration.
fn population() -> Population {
    let mut trials = trials_covering(&[&[1, 2, 3], &[], &[3, 4], &[1, 2, 3, 5], &[6, 7]]);
    for trial in &mut trials[3..] {
        trial.iteration = IterationNumber(2);
    }
    let mut sizes = parameter("sym-arg", Kind::Integer);
    sizes.repeat = Some(Repeat { min: 0, max: 2 });
    let list = |sizes: &[i32]| Value::List(sizes.iter().copied().map(Value::from).collect());
    let lists = [
        list(&[4]),
        Value::Unset,
        list(&[8, 4]),
        list(&[8]),
        list(&[2]),
    ];
    let flags = [true, false, true, false, false].map(Value::from);
    Population::new(&configured(
        trials,
        vec![
            (parameter("optimize", Kind::Boolean), flags.to_vec()),
            (sizes, lists.to_vec()),
        ],
    ))
}

fn by_hand(ids: &[u32]) -> GroupRule {
    GroupRule::Trials {
        trials: ids.iter().copied().map(TrialId).collect(),
    }
}

fn by_value(parameter: &str, value: &str) -> GroupRule {
    GroupRule::Parameter {
        parameter: parameter.into(),
        condition: Condition::Is(value.into()),
    }
}

fn chosen(population: &Population, rule: GroupRule, iteration: Option<u32>) -> Vec<u32> {
    let scope = population.scope(iteration.map(IterationNumber));
    let members = population.select(&population.normalise(rule).unwrap(), &scope);
    population.ids(&members).iter().map(|id| id.0).collect()
}

#[test]
fn each_rule_chooses_its_trials_in_the_campaign_and_in_one_iteration() {
    let population = population();
    let branch = BranchId(3);
    let number = IterationNumber(2);
    let cases: [(GroupRule, &[u32], &[u32]); 13] = [
        (GroupRule::All, &[1, 2, 3, 4, 5], &[1, 2, 3]),
        (GroupRule::Top { percent: 10 }, &[4], &[1]),
        (GroupRule::Top { percent: 60 }, &[1, 3, 4], &[1, 3]),
        (GroupRule::Bottom { percent: 30 }, &[2, 3], &[2]),
        (GroupRule::Failed, &[2], &[2]),
        (by_hand(&[5, 1, 5]), &[1, 5], &[1]),
        (GroupRule::Coverage { min: 2, max: 3 }, &[1, 3, 5], &[1, 3]),
        (GroupRule::Iteration { number }, &[4, 5], &[]),
        (by_value("optimize", "off"), &[2, 4, 5], &[2]),
        (by_value("sym-arg", "8"), &[3, 4], &[3]),
        (by_value("sym-arg", "[8, 4]"), &[3], &[3]),
        (GroupRule::Branch { branch }, &[1, 3, 4], &[1, 3]),
        (
            GroupRule::any_of([GroupRule::Failed, by_hand(&[5])]),
            &[2, 5],
            &[2],
        ),
    ];
    for (rule, in_campaign, in_first) in cases {
        assert_eq!(
            chosen(&population, rule.clone(), None),
            in_campaign,
            "{rule}"
        );
        assert_eq!(
            chosen(&population, rule.clone(), Some(1)),
            in_first,
            "{rule}"
        );
    }
}

#[test]
fn a_rule_that_makes_no_sense_says_why() {
    let population = population();
    let branch = BranchId(99);
    let cases = [
        (by_hand(&[1, 9]), "no finished trial 9"),
        (by_value("optimise", "true"), "(did you mean optimize?)"),
        (by_value("optimize", "7"), "takes true or false"),
        (GroupRule::Coverage { min: 9, max: 2 }, "9..2 is empty"),
        (GroupRule::Branch { branch }, "no branch 99"),
        (
            GroupRule::any_of([GroupRule::Top { percent: 0 }]),
            "0% is not",
        ),
    ];
    for (rule, expected) in cases {
        let message = population.normalise(rule).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn figures_sum_up_the_members() {
    let population = population();
    let all = population.scope(None);
    let figures = |ids| population.figures(&population.select(&by_hand(ids), &all));

    let expected = GroupFigures {
        size: 3,
        n_failed: 1,
        min: Some(0),
        mean: Some(2.0),
        max: Some(4),
        acc: Some(5),
        acc_by_origin: Some(crate::model::AccByOrigin::of_klee(5)),
    };
    assert_eq!(figures(&[2, 3, 4]), expected);
    assert_eq!((figures(&[]).mean, figures(&[]).acc), (None, Some(0)));
}

#[test]
fn a_member_without_a_branch_set_leaves_acc_unknown() {
    let mut trials = trials_covering(&[&[1], &[2]]);
    trials[0].branches = None;
    let population = Population::new(&snapshot(trials));
    let all = population.scope(None);
    let second = population.select(&by_hand(&[2]), &all);

    assert_eq!(population.figures(&all).acc, None);
    assert_eq!(population.fewest_trials(&all), Err(NoBranchSets));
    assert_eq!(population.figures(&second).acc, Some(1));
}

#[test]
fn a_grown_population_answers_like_a_new_one() {
    // The late trials finish out of order, and bring branches that sort before the known ones.
    let all = snapshot(families(3, 90));
    let mut early = all.clone();
    early.trials.retain(|trial| trial.id.0 % 3 == 0);

    let [grown, new] =
        [Population::new(&early).grown(&all), Population::new(&all)].map(|population| {
            let all = population.scope(None);
            let some = population.select(&by_hand(&[1, 3, 8]), &all);
            (
                compare(&population, &some, &all),
                progress(&population, None),
            )
        });

    assert_eq!(grown, new);
}

#[test]
fn complements_are_ranked_by_what_they_add() {
    let population = population();
    let all = population.scope(None);
    let group = population.select(&by_hand(&[4]), &all);

    let found = population.complements(&group, &all, 9).unwrap();

    let gains = found.iter().map(|found| (found.trial.0, found.gain));
    assert_eq!(gains.collect_vec(), [(5, 2), (3, 1)]);
}

#[test]
fn the_fewest_trials_and_tests_reach_the_groups_acc() {
    let population = population();
    let first = population.scope(Some(IterationNumber(1)));
    let tests = [(1, 1, 1..3), (2, 1, 3..4), (3, 3, 3..5)];
    let tests = tests.map(|(id, trial, branches)| (TestId(id), TrialId(trial), set(branches)));

    let trials = population.fewest_trials(&first).unwrap();
    let tests = fewest_tests(&tests);

    let trials = trials.iter().map(|pick| (pick.trial.0, pick.acc));
    assert_eq!(trials.collect_vec(), [(1, 3), (3, 4)]);
    let tests = tests.iter().map(|pick| (pick.test.0, pick.acc));
    assert_eq!(tests.collect_vec(), [(1, 2), (3, 4)]);
}

#[test]
fn clustering_finds_the_kinds_and_later_trials_join_theirs() {
    let early = Population::new(&snapshot(families(4, 40)));
    let sets = families(4, 80).into_iter().filter_map(|t| t.branches);
    let later = Population::new(&snapshot(trials(sets.chain([set([])]))));

    let rules = early.cluster(&early.scope(None), None).unwrap();

    let clusters = rules.into_iter().map(|rule| chosen(&later, rule, None));
    let kinds = (1..=4).map(|first| (first..=80).step_by(4).collect_vec());
    itertools::assert_equal(clusters.sorted(), kinds);
}

#[test]
fn clustering_takes_a_count_that_the_trials_allow() {
    let population = population();
    let cluster = |count| population.cluster(&population.scope(None), Some(count));

    assert_eq!(cluster(4).unwrap().len(), 4);
    assert_eq!(cluster(1), Err(ClusterError::Count(1)));
    let (wanted, found) = (5, 4);
    assert_eq!(
        cluster(5),
        Err(ClusterError::TooFewTrials { wanted, found })
    );
}
