//! A trial that stands still, as in a suspended job.

use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use kleetune::model::{Outcome, RunEnd};
use rustix::process::{Pid, Signal, kill_process};

use super::{Trial, finished};
use crate::support::{Gate, wait_for};

const FREEZE: Duration = Duration::from_secs(3);

/// Freezes the trial's process while the stand-in waits, and then lets both go on to their end.
fn end_after_freeze(options: &str, time: Duration) -> RunEnd {
    let gate = Gate::closed();
    let trial = Trial::with(&format!("{options} {}", gate.option())).klee(|klee| klee.time = time);
    trial.create();
    let process = trial.spawn();
    trial.wait_until_exploring();
    freeze(&process);
    gate.open();
    trial.end_of(process)
}

fn freeze(process: &Child) {
    let pid = Pid::from_child(process);
    let entry = procfs::process::Process::new(pid.as_raw_pid()).unwrap();
    kill_process(pid, Signal::STOP).unwrap();
    wait_for("the trial to stop", || {
        (entry.stat().unwrap().state == 'T').then_some(())
    });
    thread::sleep(FREEZE);
    kill_process(pid, Signal::CONT).unwrap();
}

#[track_caller]
fn assert_runs_again(end: RunEnd) {
    assert!(
        matches!(&end, RunEnd::Interrupted { reason } if reason.contains("frozen")),
        "{end:?}"
    );
}

#[test]
fn a_trial_that_lost_part_of_its_time_to_a_freeze_runs_again() {
    assert_runs_again(end_after_freeze("", Duration::from_secs(60)));
}

#[test]
fn a_long_trial_survives_a_short_freeze_and_is_not_charged_for_it() {
    let began = Instant::now();
    let result = finished(end_after_freeze("", Duration::from_secs(36_000)));
    assert_eq!(result.outcome, Outcome::Finished);
    assert!(result.times.total() <= (began.elapsed() - FREEZE).as_secs_f64());
}

#[test]
fn a_crash_after_a_short_freeze_is_not_blamed_on_the_configuration() {
    assert_runs_again(end_after_freeze(
        "--stand-in=crash",
        Duration::from_secs(36_000),
    ));
}
