use itertools::Itertools;

use super::*;
use crate::space::Definition;

fn frontier() -> Simulation {
    Simulation::new(TunerChoice::named("frontier"), 1)
}

fn share(proposals: &[Proposal], holds: impl Fn(&Configuration) -> bool) -> f64 {
    count(proposals, holds) as f64 / proposals.len() as f64
}

fn is(configuration: &Configuration, parameter: &str, value: &str) -> bool {
    configuration.get(parameter).to_string() == value
}

#[test]
fn frontier_prefers_the_value_that_finds_new_branches_to_the_one_that_covers_most() {
    let reach = |id, c: &Configuration| match is(c, "search", "bfs") {
        true => vec![0, 500 + id],
        false => (0..400).collect(),
    };
    let proposals = frontier().iteration(&preset(), 200, reach);
    // By chance it is one value in ten.
    assert!(share(&proposals[100..], |c| is(c, "search", "bfs")) > 0.6);
}

/// The preset, with the searches `dfs`, `random-path` and `random-state`.
fn three_searches() -> Space {
    let others = "bfs nurs:covnew nurs:cpicnt nurs:depth nurs:icnt nurs:md2u nurs:qc";
    let edits = others.split(' ').map(|value| Edit::Remove {
        parameter: "search".to_owned(),
        value: value.into(),
    });
    preset().refined(&edits.collect_vec()).unwrap()
}

fn has_failing_pair(configuration: &Configuration) -> bool {
    is(configuration, "sym-stdin", "4") && is(configuration, "search", "dfs")
}

/// Every other trial does equally well.
fn unless_failing_pair(id: u32, configuration: &Configuration) -> Vec<u32> {
    Vec::from_iter((!has_failing_pair(configuration)).then_some(id))
}

fn count(proposals: &[Proposal], holds: impl Fn(&Configuration) -> bool) -> usize {
    proposals
        .iter()
        .filter(|it| holds(&it.configuration))
        .count()
}

#[test]
fn each_value_of_a_failing_pair_keeps_half_the_share_of_a_value_that_never_failed() {
    let mut later = Vec::new();
    // One run follows a few lines of descent, so even equal values get unequal shares in it.
    for seed in 1..=10 {
        let mut simulation = Simulation::new(TunerChoice::named("frontier"), seed);
        let proposals = simulation.iteration(&three_searches(), 400, unless_failing_pair);
        assert!(count(&proposals, has_failing_pair) <= 3, "seed {seed}");
        later.extend(proposals.into_iter().skip(200));
    }

    // No value here is a default, so each would get as many trials as its peer but for the pair.
    for (parameter, kept, peer, (other, partner)) in [
        ("search", "dfs", "random-state", ("sym-stdin", "4")),
        ("sym-stdin", "4", "12", ("search", "dfs")),
    ] {
        let uses = |value| {
            count(&later, |c| {
                is(c, parameter, value) && !is(c, other, partner)
            })
        };
        let (kept, peer) = (uses(kept), uses(peer));
        assert!(
            peer > 0 && 2 * kept >= peer,
            "{parameter}: {kept} against {peer}"
        );
    }
}

/// A campaign whose first two trials had both `dfs` and a `sym-stdin` of 4, and then 300 more.
fn after_two_trials_of_the_pair(
    seed: u64,
    reach: fn(u32, &Configuration) -> Vec<u32>,
) -> Vec<Proposal> {
    let edits: Vec<Edit> = serde_json::from_value(json!([
        {"action": "default", "parameter": "search", "value": "dfs"},
        {"action": "default", "parameter": "sym-stdin", "value": 4},
    ]))
    .unwrap();
    let with_the_pair = three_searches().refined(&edits).unwrap();
    let mut simulation = Simulation::new(TunerChoice::named("frontier"), seed);
    for _ in 0..2 {
        simulation.iteration(&with_the_pair, 1, reach);
    }
    simulation.iteration(&three_searches(), 300, reach)
}

#[test]
fn a_value_that_has_only_been_tried_in_a_failing_pair_is_tried_without_its_partner() {
    for seed in 1..=3 {
        let proposals = after_two_trials_of_the_pair(seed, unless_failing_pair);
        assert_eq!(count(&proposals, has_failing_pair), 0, "seed {seed}");
        assert!(
            count(&proposals, |c| is(c, "search", "dfs")) > 1,
            "seed {seed}"
        );
        assert!(
            count(&proposals, |c| is(c, "sym-stdin", "4")) > 1,
            "seed {seed}"
        );
    }
}

#[test]
fn a_value_that_also_fails_without_its_partner_is_tried_so_only_once() {
    for seed in 1..=3 {
        let unless_dfs =
            |id, c: &Configuration| Vec::from_iter((!is(c, "search", "dfs")).then_some(id));
        let proposals = after_two_trials_of_the_pair(seed, unless_dfs);
        assert_eq!(
            count(&proposals, |c| is(c, "search", "dfs")),
            1,
            "seed {seed}"
        );
    }
}

/// Each seeded proposal, with the one that wrote its seed.
fn children_and_parents(proposals: &[Proposal]) -> Vec<(&Proposal, &Proposal)> {
    proposals
        .iter()
        .filter_map(|child| Some((child, &proposals[child.seed?.0 as usize - 1])))
        .collect()
}

#[test]
fn a_seeded_trial_has_its_seeds_inputs_and_every_option_gets_its_turn() {
    let mut space = preset();

    let options = (0..40)
        .map(|n| format!("--flag{n}"))
        .chain(["-m ?2".to_owned()])
        .collect_vec();
    let definition: Definition =
        serde_json::from_value(json!({"values": options, "repeat": [0, 4]})).unwrap();
    space
        .parameters
        .push(definition.into_parameter("option").unwrap());

    let proposals = frontier().iteration(&space, 60, own_branch);

    let shape = |Proposal {
                     configuration: c, ..
                 }: &Proposal| {
        let inputs =
            ["sym-arg", "sym-files", "sym-stdin", "sym-stdout"].map(|name| c.get(name).clone());
        (inputs, c.get("option").uses(&"-m ?2".into()))
    };
    let seeded = children_and_parents(&proposals);
    assert!(
        seeded.len() > 10
            && seeded
                .iter()
                .all(|(child, parent)| shape(child) == shape(parent))
    );
    let given = proposals
        .iter()
        .flat_map(|it| it.configuration.get("option").items());
    assert!(given.unique().count() >= 39);
}

#[test]
fn the_fast_solver_is_used_unless_it_crashes_klee() {
    let used = |outcome| {
        let mut simulation = frontier();
        simulation.outcome = outcome;
        let proposals = simulation.iteration(
            &LoadedSpace::preset(Preset::Frontier).space,
            100,
            own_branch,
        );
        assert!(is(
            &proposals[0].configuration,
            "use-fast-cex-solver",
            "false"
        ));
        share(&proposals, |c| is(c, "use-fast-cex-solver", "true"))
    };
    assert!(used(Outcome::Finished) > 0.75);
    assert!(
        used(Outcome::Crashed {
            signal: 6,
            frames: Vec::new()
        }) < 0.15
    );
}

#[test]
fn trials_get_longer_once_they_stop_finding_branches() {
    let mean_length = |reach: fn(u32, &Configuration) -> Vec<u32>| {
        let proposals = frontier().iteration(&preset(), 100, reach);
        let lengths = proposals[20..].iter().map(|it| it.exploring.unwrap());
        lengths.sum::<Duration>() / 80
    };

    let gaining = mean_length(|id, _| (id * 9..id * 9 + 9).collect());
    let stagnant = mean_length(|_, _| (0..9).collect());

    assert!(
        stagnant > gaining.mul_f64(1.5),
        "{stagnant:?} against {gaining:?}"
    );
}

#[test]
fn a_focus_makes_the_test_that_reaches_it_a_favourite_seed() {
    let uses_of_test_5 = |focus: &[&str]| {
        let space = Space {
            focus: focus.iter().map(ToString::to_string).collect(),
            ..preset()
        };
        let reach = |id, _: &Configuration| {
            if id == 5 {
                vec![999]
            } else {
                (id * 5..id * 5 + 5).collect()
            }
        };
        let proposals = frontier().iteration(&space, 60, reach);
        proposals
            .iter()
            .filter(|it| it.seed == Some(TestId(5)))
            .count()
    };
    assert!(uses_of_test_5(&["a.c:999"]) > uses_of_test_5(&[]) + 1);
}

#[test]
fn hundreds_of_running_trials_are_all_different() {
    let mut planner = planner(&frontier().settings, &preset());
    let mut running: Vec<Proposal> = Vec::new();
    for id in 1..=300 {
        let next = propose(
            &mut planner,
            TrialId(id),
            &Corpus::default(),
            &running.iter().collect_vec(),
        );
        running.push(next);
    }
    assert!(running.iter().map(|it| &it.configuration).all_unique());
}
