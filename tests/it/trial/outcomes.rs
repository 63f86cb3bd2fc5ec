//! Every way in which a configuration can end a trial, on the stand-in.

use std::fs;
use std::time::Duration;

use kleetune::model::{BugReport, Outcome, RunResult};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

use super::{Trial, finished};
use crate::support::{self, Gate};

const MOMENT: Duration = Duration::from_millis(100);

#[track_caller]
fn assert_tests_count(result: &RunResult) {
    assert_eq!(result.measurement.replays.tests, 4, "{}", result.log_tail);
    assert_eq!(result.measurement.replays.unreadable, 0);
    assert!(!result.measurement.coverage.is_empty());
}

#[test]
fn a_finished_trial_has_its_command_log_stats_and_coverage() {
    let trial = Trial::with("--search=bfs");
    let result = trial.result();

    assert_eq!(result.outcome, Outcome::Finished);
    assert_tests_count(&result);
    let info = fs::read_to_string(trial.output("info")).unwrap();
    assert_eq!(info.lines().next().unwrap(), result.command.join(" "));
    assert!(result.log_tail.ends_with("generated tests = 4"));
    let stats = result.stats.unwrap();
    assert_eq!((stats.solver_share, stats.states), (0.75, 12));
    assert!(stats.forks[0].file.ends_with("sample.c"));
    assert_eq!((stats.forks[0].line, stats.forks[0].forks), (95, 30));
}

#[test]
fn bulky_output_is_pruned_and_the_tests_stay() {
    let trial = Trial::with("");
    trial.result();
    let exists =
        ["assembly.ll", "run.istats", "test000001.ktest"].map(|n| trial.output(n).exists());
    assert_eq!(exists, [false, false, true]);
}

#[test]
fn coverage_depends_on_the_configuration_and_on_nothing_else() {
    let coverage = |options| Trial::with(options).result().measurement.coverage;
    assert_eq!(coverage("--search=dfs"), coverage("--search=dfs"));
    assert_ne!(coverage("--search=dfs"), coverage("--search=bfs"));
}

#[test]
fn tests_of_klee_2_cover_what_those_of_klee_3_do() {
    let coverage = |options| Trial::with(options).result().measurement.coverage;
    assert_eq!(coverage("--stand-in-version=2.3"), coverage(""));
}

#[test]
fn a_seeded_trial_covers_its_seeds_branches() {
    let inputs = "--sym-arg 5 --sym-stdin 6";
    let first = Trial::with("--search=dfs").given(inputs).result();
    let seed = &first.measurement.kept[0];
    let second = || Trial::with("--search=bfs").given(inputs);
    let missed = |trial: Trial| {
        seed.branches
            .count_beyond(&trial.result().measurement.coverage)
    };
    assert_ne!(missed(second()), 0);
    assert_eq!(missed(second().seeded(&seed.ktest)), 0);
}

#[test]
fn a_reported_fault_is_kept_as_a_bug_that_reproduces() {
    let result = Trial::with("--stand-in=bug").result();
    let kept = result.measurement.kept.into_iter();
    let bugs: Vec<BugReport> = kept.filter_map(|test| test.bug).collect();
    assert_eq!((bugs[0].kind.as_str(), bugs[0].reproduces), ("ptr", true));
    assert_eq!(bugs[0].line, support::sample_crash_line());
    assert!(bugs[0].file.ends_with("sample.c"));
}

#[test]
fn orderly_ends_and_refusals_are_told_apart() {
    for (options, expected) in [
        ("--stand-in=exhaust", "explored everything"),
        (
            "--stand-in=exhaust --max-forks=2",
            "lost paths to max-forks",
        ),
        ("--stand-in=no-tests", "no tests"),
        (
            "--stand-in=error",
            "error: error loading program: Loading file failed",
        ),
        (
            "--redzone-size=10",
            "option rejected: Unknown command line argument '--redzone-size=10'",
        ),
    ] {
        assert_eq!(Trial::with(options).result().outcome.to_string(), expected);
    }
}

#[test]
fn a_refused_symbolic_input_is_neither_a_test_nor_a_bug() {
    let result = Trial::with("").given("--sym-files 0 4").result();
    assert!(
        matches!(result.outcome, Outcome::OptionRejected { message } if message.contains("--sym-files"))
    );
    assert_eq!(result.measurement, Default::default());
}

#[test]
fn a_crash_has_its_signal_and_frames_and_keeps_its_tests_with_the_watchdog_too() {
    for options in [
        "--stand-in=crash",
        "--stand-in=crash --watchdog",
        "--stand-in=crash --watchdog --warnings-only-to-file",
    ] {
        let result = Trial::with(options).result();
        assert_tests_count(&result);
        let frames = [
            "klee::WeightedRandomSearcher::getWeight",
            "klee::Executor::run",
        ];
        let frames = frames.map(String::from).to_vec();
        assert_eq!(result.outcome, Outcome::Crashed { signal: 11, frames });
    }
}

#[test]
fn a_klee_past_its_time_gets_one_sigint_even_behind_a_wrapper() {
    let wrapper = ["sh", "-c", r#""$@"; exit $?"#, "sh"].map(String::from);
    let trial = Trial::with("--stand-in=overrun").klee(|klee| {
        klee.time = MOMENT;
        klee.command.splice(..0, wrapper);
    });
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::Finished);
    assert_eq!(result.log_tail.matches("ctrl-c").count(), 1);
    assert_tests_count(&result);
}

#[test]
fn a_klee_that_would_abort_on_sigint_in_a_query_halts_in_order() {
    let trial = Trial::with("--stand-in=in-query --stand-in-version=2.1")
        .klee(|klee| (klee.time, klee.version) = (MOMENT, "2.1".to_owned()));
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::Finished);
    assert_tests_count(&result);
}

#[test]
fn a_klee_that_never_hears_of_its_sigint_gets_sigterm() {
    let trial = Trial::with("--stand-in=in-query")
        .klee(|klee| (klee.time, klee.grace) = (MOMENT, Duration::from_secs(30)));
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::Finished);
    assert_tests_count(&result);
}

#[test]
fn a_short_trial_is_not_killed_while_it_is_still_writing_tests() {
    let trial = Trial::with("--stand-in=slow-halt").given("--sym-arg 5");
    let result = trial.klee(|klee| klee.exploring = Some(MOMENT)).result();
    assert_eq!(result.outcome, Outcome::Finished);
    assert_tests_count(&result);
}

#[test]
fn a_klee_that_hangs_is_killed_and_its_tests_count() {
    let trial = Trial::with("--stand-in=hang --watchdog")
        .klee(|klee| (klee.time, klee.grace) = (MOMENT, Duration::from_secs(2)));
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::KilledAtDeadline);
    assert!(
        !result.log_tail.contains("ctrl-c"),
        "the watchdog is the one to signal"
    );
    assert_tests_count(&result);
}

#[test]
fn a_klee_that_never_starts_exploring_is_killed() {
    let trial = Trial::with("--stand-in=stall").klee(|klee| klee.startup_limit = MOMENT);
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::KilledAtDeadline);
    assert_eq!((result.times.exploring, result.times.halting), (0.0, 0.0));
}

#[test]
fn a_klee_over_the_memory_cap_is_killed_and_its_tests_count() {
    let trial =
        Trial::with("--stand-in=eat-memory --watchdog").klee(|klee| klee.memory_bytes = 200 << 20);
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::OutOfMemory);
    assert_tests_count(&result);
}

#[test]
fn memory_shared_with_a_forked_solver_counts_once() {
    let trial = Trial::with("--stand-in=share-memory").klee(|klee| klee.memory_bytes = 300 << 20);
    assert_eq!(trial.result().outcome, Outcome::Finished);
}

#[test]
fn klee_gets_the_deepest_stack_allowed_and_no_cap_on_addresses() {
    let result = Trial::with("")
        .klee(|klee| klee.memory_bytes = 1 << 30)
        .result();
    let (_, stack) = getrlimit(Resource::RLIMIT_STACK).unwrap();
    let limits = format!("stack {stack}, addresses {RLIM_INFINITY}");
    assert!(result.log_tail.contains(&limits), "{}", result.log_tail);
}

#[test]
fn a_flood_of_output_leaves_a_small_log_with_its_end() {
    let trial = Trial::with("--stand-in=flood");
    let result = trial.result();
    assert_eq!(result.outcome, Outcome::Finished);
    assert!(result.log_tail.ends_with("generated tests = 4"));
    assert!(
        fs::metadata(trial.folder.path().join("klee.log"))
            .unwrap()
            .len()
            < 1 << 20
    );
}

#[test]
fn children_that_klee_leaves_behind_do_not_outlive_the_trial() {
    let trial = Trial::with("--stand-in=leave-children");
    assert_eq!(trial.result().outcome, Outcome::Finished);
    assert_eq!(support::processes_naming(trial.folder.path()), 0);
}

#[test]
fn there_is_no_result_until_the_trial_is_over() {
    let gate = Gate::closed();
    let trial = Trial::with(&gate.option());
    trial.create();
    let process = trial.spawn();
    trial.wait_until_exploring();
    assert_eq!(trial.folder.read_end().unwrap(), None);
    gate.open();
    assert_tests_count(&finished(trial.end_of(process)));
}
