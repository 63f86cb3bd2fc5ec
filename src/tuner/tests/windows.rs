use super::*;
use crate::space::{SEED_FILE, SEED_PART};

const EXAMPLE: TestId = TestId(9999);

fn frontier_space() -> Space {
    LoadedSpace::preset(Preset::Frontier).space
}

/// It covers the branches from 900 on.
fn with_example(kind: &str) -> Simulation {
    let mut simulation = Simulation::new(TunerChoice::named(kind), 1);
    simulation.corpus.add(TestRecord {
        id: EXAMPLE,
        trial: None,
        origin: BranchOrigin::Examples,
        branches: (900..1000).map(BranchId).collect(),
        bug: None,
        found_bug: false,
    });
    simulation
}

fn has(proposal: &Proposal, parameter: &str) -> bool {
    *proposal.configuration.get(parameter) != Value::Unset
}

fn part_of(configuration: &Configuration) -> String {
    configuration.get(SEED_PART).to_string()
}

#[test]
fn a_trial_has_either_a_window_in_a_seed_or_symbolic_inputs() {
    let proposals = with_example("frontier").iteration(&frontier_space(), 60, own_branch);

    for proposal in &proposals {
        let is_seeded = proposal.seed.is_some();
        let given = [SEED_PART, "window-adds", "sym-arg", "sym-stdin"].map(|it| has(proposal, it));
        assert_eq!(given, [is_seeded, is_seeded, !is_seeded, !is_seeded]);
    }
    assert!(proposals[..5].iter().any(|it| it.seed == Some(EXAMPLE)));
}

#[test]
fn frontier_learns_which_part_pays() {
    let reach = |id, c: &Configuration| match part_of(c).as_str() {
        "stdin" => vec![0, id],
        _ => vec![0],
    };
    let proposals = with_example("frontier").iteration(&frontier_space(), 150, reach);

    let later = &proposals[100..];
    let of_stdin = later
        .iter()
        .filter(|it| part_of(&it.configuration) == "stdin");
    // By chance it is one in ten: half are seeded, and there are five parts.
    assert!(of_stdin.count() > later.len() / 2);
}

#[test]
fn no_window_lies_in_a_kind_of_input_that_the_space_leaves_concrete() {
    let mut space = frontier_space();
    space.drop_option("sym-arg");
    for kind in ["frontier", "random"] {
        let proposals = with_example(kind).iteration(&space, 60, own_branch);

        let parts: BTreeSet<_> = proposals
            .iter()
            .map(|it| part_of(&it.configuration))
            .collect();
        assert_eq!(
            Vec::from_iter(parts),
            ["all", "file", "stdin", "unset"],
            "{kind}"
        );
    }
}

#[test]
fn a_trial_that_waits_for_a_seed_keeps_its_symbolic_inputs() {
    let mut space = frontier_space();
    space.drop_option(SEED_FILE);
    space.fixed.insert(SEED_FILE.to_owned(), "bug".into());

    let proposals = with_example("random").iteration(&space, 20, own_branch);

    assert!(
        proposals
            .iter()
            .all(|it| has(it, "sym-arg") && !has(it, SEED_PART))
    );
}

#[test]
fn a_trial_in_the_shape_of_an_example_has_no_symbolic_inputs_of_its_own() {
    let mut space = preset();
    space.drop_option(SEED_FILE);
    space.fixed.insert(SEED_FILE.to_owned(), Value::number(1.0));

    let proposals = with_example("random").iteration(&space, 5, own_branch);

    assert!(
        proposals
            .iter()
            .all(|it| it.seed == Some(EXAMPLE) && !has(it, "sym-arg"))
    );
}
