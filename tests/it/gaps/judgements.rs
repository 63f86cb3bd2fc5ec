//! What a gap's cause and the order of its actions rest on.

use kleetune::analytics::gaps::FileShare;

#[test]
fn a_file_is_mostly_a_gap_only_if_little_is_covered_and_the_gap_holds_most_of_the_rest() {
    for (covered, of_gap, expected) in [(1, 90, true), (1, 2, false), (80, 20, false)] {
        let share = FileShare {
            branches: 100,
            covered,
            of_gap,
        };
        assert_eq!(share.is_mostly_the_gap(), expected, "{share:?}");
    }
}
