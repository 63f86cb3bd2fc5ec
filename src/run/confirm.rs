//! Deciding which faults to believe, when KLEE ran a target that a model or a skip had altered.

use std::collections::BTreeMap;

use crate::model::{BugReport, Measurement};

/// Gives a crash of the real target KLEE's words for it, if KLEE reported a fault at that very line.
/// Its other reports may be the model's doing, and are dropped.
pub(super) fn confirm(measurement: &mut Measurement, doubted: &BTreeMap<String, BugReport>) {
    for crash in measurement.kept.iter_mut().filter_map(|it| it.bug.as_mut()) {
        let is_there = |it: &&BugReport| (&it.file, it.line) == (&crash.file, crash.line);
        if let Some(report) = doubted.values().find(is_there) {
            crash.kind.clone_from(&report.kind);
            crash.message.clone_from(&report.message);
        }
    }
}
