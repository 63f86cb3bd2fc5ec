//! Where a study's runs did not have equal conditions, and which are left out.

use itertools::Itertools;

use crate::analytics::campaign_comparison::ENOUGH_TIME;
use crate::analytics::study::CountedRun;
use crate::store::{RunStanding, StudyRun};

/// A notice lists this many names, and counts the rest.
const MOST_NAMES: usize = 6;

fn why_left_out(run: &StudyRun) -> &'static str {
    match run.standing() {
        RunStanding::Failed => "failed",
        RunStanding::Halted => "were halted",
        RunStanding::Pending | RunStanding::Running | RunStanding::Done => "have yet to finish",
    }
}

pub(super) fn notices(
    counted: &[CountedRun],
    omitted: &[&StudyRun],
    programs_with_changed_space: Vec<String>,
    at: Option<f64>,
) -> Vec<String> {
    let mut notices = Vec::new();
    let omitted = omitted.iter().sorted_by_key(|run| why_left_out(run));
    for (cause, runs) in &omitted.chunk_by(|run| why_left_out(run)) {
        let cells = runs
            .map(|run| format!("{} on {}", run.slot.arm, run.slot.program))
            .collect_vec();
        let count = cells.len();
        notices.extend(naming(
            &format!("runs that {cause} are left out ({count})"),
            cells,
        ));
    }
    if at.is_none() {
        notices.push("the arms did not get equal time; set `total_time` under [budget]".to_owned());
    }
    let is_short = |run: &&CountedRun| at.is_some_and(|at| run.seconds < ENOUGH_TIME * at);
    let short = counted
        .iter()
        .filter(is_short)
        .map(|it| it.campaign.clone());
    notices.extend(naming("these ended well before their time", short));

    let programs = counted.iter().into_group_map_by(|it| &it.slot.program);
    let mut differing = |what: &str, differs: fn(&[&CountedRun]) -> bool| {
        let programs = programs.iter().filter(|(_, runs)| differs(runs));
        notices.extend(naming(
            what,
            programs.map(|(name, _)| (*name).clone()).sorted(),
        ));
    };
    differing("the runs had different numbers of cores on", |runs| {
        !runs.iter().map(|it| it.cores).all_equal()
    });
    differing("the runs were on more than one machine for", |runs| {
        !runs
            .iter()
            .flat_map(|it| &it.machines)
            .map(|it| &it.host)
            .all_equal()
    });
    differing("the runs had different processors on", |runs| {
        !runs
            .iter()
            .flat_map(|it| &it.machines)
            .map(|it| &it.processor)
            .all_equal()
    });
    differing("the runs had different versions of kleetune on", |runs| {
        !runs
            .iter()
            .flat_map(|it| &it.machines)
            .map(|it| &it.kleetune)
            .all_equal()
    });
    differing(
        "the runs had different builds of the target, so their branches may differ, on",
        |runs| {
            !runs
                .iter()
                .map(|it| (&it.binary_hash, &it.bitcode_hash))
                .all_equal()
        },
    );
    differing("the runs count different source files on", |runs| {
        !runs.iter().map(|it| &it.scope).all_equal()
    });
    differing(
        "the repeats of an arm had different builds of KLEE on",
        |runs| {
            !runs
                .iter()
                .map(|it| (&it.slot.arm, &it.klee))
                .unique()
                .map(|(arm, _)| arm)
                .all_unique()
        },
    );
    differing(
        "the arms have different numbers of runs, which favours the larger in unique branches and bugs, on",
        |runs| {
            !runs
                .iter()
                .counts_by(|it| &it.slot.arm)
                .values()
                .all_equal()
        },
    );
    notices.extend(naming(
        "the repeats of an arm started with different spaces on",
        programs_with_changed_space,
    ));
    let mixed = counted.iter().filter(|it| it.found.acc.is_mixed());
    notices.extend(naming(
        "not every branch is KLEE's in",
        mixed.map(|it| it.slot.arm.clone()),
    ));
    notices
}

/// None without names.
fn naming(what: &str, names: impl IntoIterator<Item = String>) -> Option<String> {
    let names = names.into_iter().unique().collect_vec();
    let shown = names.iter().take(MOST_NAMES).join(", ");
    match names.len() {
        0 => None,
        1..=MOST_NAMES => Some(format!("{what}: {shown}")),
        count => Some(format!("{what}: {shown} and {} more", count - MOST_NAMES)),
    }
}
