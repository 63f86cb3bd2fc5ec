//! How `frontier` reaches beyond its preset: to larger inputs, and to other seeds.

use super::*;

fn frontier(seed: u64, outcome: Outcome) -> Simulation {
    Simulation {
        outcome,
        ..Simulation::new(TunerChoice::named("frontier"), seed)
    }
}

fn default_space() -> Space {
    LoadedSpace::preset(Preset::Frontier).space
}

fn lengths(configuration: &Configuration, input: &str) -> Vec<f64> {
    let items = configuration.get(input).items();
    items.iter().filter_map(Value::as_f64).collect()
}

#[test]
fn inputs_grow_to_what_the_target_needs_within_eight_trials() {
    for (input, count, bytes) in [
        ("sym-arg", 1, 14.0),
        ("sym-arg", 1, 200.0),
        ("sym-arg", 2, 40.0),
        ("sym-stdin", 1, 100.0),
    ] {
        let suffices = |configuration: &Configuration| {
            let lengths = lengths(configuration, input);
            lengths.len() == count && lengths.iter().all(|length| *length >= bytes)
        };
        let reach = |_, configuration: &Configuration| vec![0, u32::from(suffices(configuration))];

        let proposals =
            frontier(1, Outcome::ExploredEverything).iteration(&default_space(), 8, reach);

        let is_reached = proposals.iter().any(|it| suffices(&it.configuration));
        assert!(is_reached, "{count} × {input} of {bytes}");
    }
}

#[test]
fn a_second_argument_is_tried_as_soon_as_a_longer_one() {
    let proposals =
        frontier(1, Outcome::ExploredEverything).iteration(&default_space(), 3, |_, _| vec![0]);

    let arguments = proposals
        .iter()
        .map(|it| lengths(&it.configuration, "sym-arg"));
    assert_eq!(
        arguments.collect::<Vec<_>>(),
        [&[4.0][..], &[16.0], &[16.0, 16.0]]
    );
}

#[test]
fn after_lost_paths_inputs_grow_only_once_trials_stop_finding_branches() {
    let longest = |reach: fn(u32, &Configuration) -> Vec<u32>| {
        let outcome = Outcome::LostPaths { causes: Vec::new() };
        let proposals = frontier(1, outcome).iteration(&default_space(), 16, reach);
        let all = proposals
            .iter()
            .flat_map(|it| lengths(&it.configuration, "sym-arg"));
        all.fold(0.0, f64::max)
    };
    assert!(longest(own_branch) <= 32.0);
    assert!(longest(|_, _| vec![0]) >= 64.0);
}

#[test]
fn growth_ends_and_leaves_most_trials_to_other_changes() {
    let proposals =
        frontier(1, Outcome::ExploredEverything).iteration(&default_space(), 60, |_, _| vec![0]);

    let distinct: HashSet<_> = proposals.iter().map(|it| &it.configuration).collect();
    assert!(distinct.len() > 50, "{}", distinct.len());
}

#[test]
fn large_inputs_stay_in_reserve_while_klee_has_paths_left() {
    let proposals = frontier(1, Outcome::Finished).iteration(&default_space(), 200, own_branch);

    let longest = |input| {
        let all = proposals
            .iter()
            .flat_map(|it| lengths(&it.configuration, input));
        all.fold(0.0, f64::max)
    };
    assert_eq!([longest("sym-arg"), longest("sym-stdin")], [12.0, 16.0]);
}

#[test]
fn the_seeds_bug_and_random_can_be_added_and_are_then_used() {
    let mut ranks_only = default_space();
    // As the first release stored it.
    let mut parameters = ranks_only.parameters.iter_mut();
    let seeds = parameters.find(|it| it.name == "seed-file").unwrap();
    seeds.kind = crate::space::Kind::Integer;
    let edits = ["bug", "random"].map(|word| Edit::Add {
        parameter: "seed-file".to_owned(),
        value: word.into(),
    });
    for space in [default_space(), ranks_only] {
        let mut simulation = Simulation {
            finds_bug: Some(TrialId(3)),
            ..frontier(1, Outcome::Finished)
        };

        let proposals = simulation.iteration(&space.refined(&edits).unwrap(), 200, own_branch);

        let seeds_of = |word: &str| -> HashSet<_> {
            let asking = proposals.iter();
            let asking = asking.filter(|it| *it.configuration.get("seed-file") == word.into());
            asking.map(|it| it.seed).collect()
        };
        assert_eq!(seeds_of("bug"), HashSet::from([Some(TestId(3))]));
        assert!(seeds_of("random").len() > 2 && !seeds_of("random").contains(&None));
    }
}
