//! Measuring a single run's tests in the order in which they were written.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use itertools::Itertools;

use super::RunSpec;
use super::measure::{measure_tests, name_of};
use crate::coverage::BranchSet;
use crate::model::{BugReport, Measurement};
use crate::replay::{ReplayCounters, ReplayError, tests_in};

/// Keeps every test that was the first to cover a branch. Also returns the seconds from `start` to
/// the writing of each kept test, which are at most `limit`: KLEE writes many while it halts.
pub(super) fn measure_in_order(
    spec: &RunSpec,
    (start, limit): (SystemTime, Duration),
    folder: &Path,
    scratch: &Path,
    reports: BTreeMap<String, BugReport>,
) -> Result<(Measurement, BTreeMap<String, f64>), ReplayError> {
    let age = |test: &Path| {
        let written = test.metadata()?.modified()?;
        io::Result::Ok(written.duration_since(start).unwrap_or_default())
    };
    let tests = tests_in(folder).map_err(ReplayError::at(folder))?;
    let aged = tests.into_iter().map(|test| Ok((age(&test)?, test)));
    let aged: Vec<_> = aged.try_collect().map_err(ReplayError::at(folder))?;
    let (ages, tests): (Vec<_>, Vec<_>) = aged.into_iter().sorted().unzip();

    let mut covered = BranchSet::new();
    let measurement = measure_tests(
        &spec.replay,
        &spec.sandbox,
        &tests,
        scratch,
        reports,
        |_, replay| {
            let before = covered.len();
            if let ReplayCounters::Read(branches) = &replay.counters {
                covered |= branches;
            }
            covered.len() > before
        },
    )?;
    let ages: BTreeMap<_, _> = tests.iter().map(|it| name_of(it)).zip(ages).collect();
    let kept = measurement.kept.iter().map(|it| &it.name);
    let times = kept.map(|name| (name.clone(), ages[name].min(limit).as_secs_f64()));
    let times = times.collect();
    Ok((measurement, times))
}
