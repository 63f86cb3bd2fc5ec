//! The trial process on real KLEE and gcal, whose start-up takes seconds.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use kleetune::coverage::Meter;
use kleetune::model::Outcome;

use super::Trial;

fn gcal(options: &str, seconds: u64) -> Trial {
    let build = PathBuf::from(env::var_os("KLEETUNE_TARGETS").unwrap()).join("gcal-4.1");
    let fixed = "--posix-runtime --libc=uclibc --only-output-states-covering-new";
    let mut trial = Trial::with(&format!("{fixed} {options}"));
    let replay = &mut trial.replay;
    replay.binary = build.join("obj-gcov/src/gcal");
    replay.timeout = Duration::from_secs(3);
    let meter = Meter::for_binary(&replay.binary, None).unwrap();
    meter.save(&replay.meter).unwrap();
    trial.given("--sym-arg 4").klee(|klee| {
        klee.command = vec!["klee".into()];
        klee.bitcode = build.join("obj-llvm/src/gcal.bc");
        klee.time = Duration::from_secs(seconds);
    })
}

#[test]
#[ignore = "needs KLEE and gcal"]
fn a_short_trial_covers_branches_and_names_the_lines_that_fork() {
    let trial = gcal("", 3);
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::Finished, "{}", result.log_tail);
    let tests = format!("generated tests = {}", result.measurement.replays.tests);
    assert!(result.log_tail.ends_with(&tests), "{}", result.log_tail);
    assert!(!result.measurement.coverage.is_empty());
    let meter = Meter::load(&trial.replay.meter).unwrap();
    let is_gcals = |file: &str| meter.sources().iter().any(|source| **source == *file);
    assert!(
        result
            .stats
            .unwrap()
            .forks
            .iter()
            .any(|site| is_gcals(&site.file))
    );
}

#[test]
#[ignore = "needs KLEE and gcal"]
fn a_watchdog_that_fires_during_start_up_is_named_as_the_cause() {
    let outcome = gcal("--watchdog --optimize", 1).result().outcome;
    assert!(
        matches!(&outcome, Outcome::Error { message } if message.contains("watchdog")),
        "{outcome}"
    );
}
