//! Groups, in words and tables.

use itertools::{Itertools, izip};

use crate::analytics::groups::{Complement, GroupFigures, TestPick, TrialPick};
use crate::analytics::map::TrialMap;
use crate::cli::output::{acc_with_origins, or_dash, table};
use crate::query::GroupMatrix;
use crate::query::groups::{TrialGroup, TrialSelection};

pub fn figures(figures: &GroupFigures) -> String {
    format!(
        "{} trials, {} failed; coverage {} to {}, mean {}; Acc {}",
        figures.size,
        figures.n_failed,
        or_dash(figures.min),
        or_dash(figures.max),
        mean(figures),
        acc_with_origins(figures.acc_by_origin),
    )
}

fn mean(figures: &GroupFigures) -> String {
    or_dash(figures.mean.map(|mean| format!("{mean:.1}")))
}

pub fn group(group: &TrialGroup) -> String {
    groups(std::slice::from_ref(group))
}

pub fn groups(groups: &[TrialGroup]) -> String {
    let rows = groups.iter().map(|group| {
        [
            group.id.to_string(),
            group.name.clone(),
            group.figures.size.to_string(),
            or_dash(group.figures.min),
            mean(&group.figures),
            or_dash(group.figures.max),
            acc_with_origins(group.figures.acc_by_origin),
            group.description.clone(),
        ]
    });
    table(
        ["id", "name", "trials", "min", "mean", "max", "Acc", "rule"],
        rows,
    )
}

pub fn selection(selection: &TrialSelection) -> String {
    let trials = selection.trials.iter().format(",");
    format!("{}\n{trials}", figures(&selection.figures))
}

pub fn matrix(matrix: &GroupMatrix, groups: &[TrialGroup]) -> String {
    let name = |position: u32| {
        let id = &matrix.groups[position as usize];
        let group = groups.iter().find(|group| group.id == *id);
        group.map_or(&id.0, |group| &group.name).clone()
    };
    let rows = matrix.pairs.iter().map(|pair| {
        [
            name(pair.a),
            name(pair.b),
            or_dash(pair.merged_acc),
            or_dash(pair.complementarity),
            pair.differing_parameters.to_string(),
        ]
    });
    table(
        [
            "A",
            "B",
            "merged Acc",
            "complementarity",
            "differing parameters",
        ],
        rows,
    )
}

pub fn complements(found: &[Complement]) -> String {
    if found.is_empty() {
        return "No other trial covers a branch that the group lacks.".to_owned();
    }
    let rows = found.iter().map(|it| [it.trial.0, it.coverage, it.gain]);
    table(["trial", "coverage", "would add"], rows.map(numbers))
}

pub fn cover(trials: &[TrialPick], tests: &[TestPick]) -> String {
    let rows = trials.iter().map(|it| [it.trial.0, it.gain, it.acc]);
    let trials = table(["trial", "adds", "Acc"], rows.map(numbers));
    if tests.is_empty() {
        return format!("{trials}\n\nThe group's trials have no kept tests.");
    }
    let rows = tests
        .iter()
        .map(|it| [it.test.0, it.trial.0, it.gain, it.acc]);
    let tests = table(["test", "of trial", "adds", "Acc"], rows.map(numbers));
    format!("{trials}\n\n{tests}")
}

pub fn map(map: &TrialMap) -> String {
    let rows = izip!(&map.id, &map.x, &map.y);
    let rows = rows.map(|(id, x, y)| [id.to_string(), format!("{x:.5}"), format!("{y:.5}")]);
    table(["trial", "x", "y"], rows)
}

fn numbers<const N: usize>(row: [u32; N]) -> [String; N] {
    row.map(|number| number.to_string())
}
